#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "engine/commands.h"
#include "engine/event.h"
#include "engine/frame_stats.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

// Runs the command's frames, and returns their threshold events, or all of their events if it asks
// for that. It is refused while a Transaction is open.
Result<std::vector<Event>> Step(World& world, const StepCommand& command);

// The parts of Step, for a caller that wants control between the frames.

// Whether all of the command's frames may run.
Status CheckStep(const World& world, const StepCommand& command);

// How long `frames` frames without a given delta last, after `tick` earlier ones. They differ by up
// to a microsecond, so that a second's worth lasts exactly a second.
Micros DurationOfFrames(std::uint32_t tick_rate, std::uint64_t tick, std::uint64_t frames);

enum class Processor : std::uint8_t { kLod, kRegeneration };

// Is told when each processor has finished. The engine has no clock, so this is how to time them.
using ProcessorListener = std::function<void(Processor)>;

// Runs one frame that CheckStep has allowed, and leaves its events in the world. It throws
// std::logic_error while a Transaction is open.
FrameStats RunFrame(World& world, std::optional<Micros> delta,
                    const ProcessorListener& on_finished = {});

}  // namespace tickwell
