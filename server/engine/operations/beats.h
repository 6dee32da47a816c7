// The part of a frame in which auras act. The world's time goes from beat to beat, and skips those
// at which nothing can happen.
//
// Beats change entities in place, and there may be millions in a frame. So in a Slice, a frame that
// may take long runs them inside a transaction. When the slice runs out, it copies what they have
// changed to a checkpoint and rolls the world back. The next try goes on from that.
#pragma once

#include <vector>

#include "engine/event.h"
#include "engine/hosting.h"
#include "engine/status.h"
#include "engine/storage/cohort.h"
#include "engine/types.h"
#include "engine/world/world_impl.h"

namespace tickwell {

bool HasBeats(const WorldImpl& world, FrameSpan frame);

// For a frame that has been classified. It runs the beats, prepares the long updates that come
// after them, and returns the beats' events. If that fails, the world is as it was.
Result<std::vector<Event>> RunBeats(World& world, FrameSpan frame, FrameStats& stats);

// The longest frame, up to `wanted`, whose beats are sure to be few or to be over soon. It depends
// only on the world's state.
Micros LengthWithFewBeats(const WorldImpl& world, Micros wanted);

}  // namespace tickwell
