#include "api/admission.h"

namespace tickwell::api {

Status Admission::CheckOpen() const {
  const Phase phase = phase_;
  if (phase == Phase::kOpen) return {};
  return Refusal(StatusCode::kUnavailable, "the server is {}; try again later",
                 phase == Phase::kStarting ? "starting" : "stopping");
}

void Admission::Drain(std::chrono::nanoseconds at_most) {
  std::unique_lock lock(mutex_);
  left_.wait_for(lock, at_most, [this] { return calls_by_world_.empty() && streams_ == watches_; });
}

// Calls are counted by world, so that one that is swamped does not shut out the others.
Status Admission::Enter(Shape shape, const std::string& world) {
  if (shape == Shape::kBidirectional) return {};
  const std::scoped_lock lock(mutex_);
  if (shape == Shape::kUnary) {
    std::uint64_t& calls = calls_by_world_[world];
    TICKWELL_RETURN_IF_ERROR(
        setup_.limits.Check(&calls::Limits::queued_requests, calls + 1, "world"));
    ++calls;
    return {};
  }
  TICKWELL_RETURN_IF_ERROR(setup_.limits.Check(&calls::Limits::watchers, streams_ + 1, "stream"));
  ++streams_;
  if (shape == Shape::kWatch) ++watches_;
  return {};
}

void Admission::Leave(Shape shape, const std::string& world) {
  if (shape == Shape::kBidirectional) return;
  const std::scoped_lock lock(mutex_);
  if (shape != Shape::kUnary) --streams_;
  if (shape == Shape::kWatch) --watches_;
  if (shape == Shape::kUnary && --calls_by_world_[world] == 0) calls_by_world_.erase(world);
  left_.notify_all();
}

}  // namespace tickwell::api
