#include "host/pacer.h"

#include <chrono>

#include "engine/step.h"

namespace tickwell::host {

using std::chrono::microseconds;

Pacer::Pacer(WallTime origin, std::uint32_t tick_rate, std::uint64_t tick)
    : slot_zero_(origin - microseconds(DurationOfFrames(tick_rate, 0, tick % tick_rate))),
      tick_rate_(tick_rate),
      slot_(tick % tick_rate) {}

WallTime Pacer::NextDeadline() const {
  return slot_zero_ + microseconds(DurationOfFrames(tick_rate_, 0, slot_ + 1));
}

std::optional<Pacer::Frame> Pacer::TakeFrame(WallTime now, double time_scale) {
  if (now < NextDeadline()) return std::nullopt;
  // The inverse of DurationOfFrames: how many slots have ended.
  const auto elapsed = static_cast<std::uint64_t>((now - slot_zero_) / microseconds(1));
  const std::uint64_t slots = ((elapsed + 1) * tick_rate_ - 1) / kSecond - slot_;

  const double scaled =
      static_cast<double>(DurationOfFrames(tick_rate_, slot_, slots)) * time_scale + carry_;
  const auto delta = static_cast<Micros>(scaled);
  carry_ = scaled - static_cast<double>(delta);
  slot_ += slots;
  return Frame{.delta = delta, .is_overrun = slots > 1};
}

}  // namespace tickwell::host
