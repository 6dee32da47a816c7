#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "engine/event.h"

namespace tickwell {

// Orders by entity id, then time, then type, then the index in the config.
bool ComesBefore(const Event& a, const Event& b);
void SortEvents(std::span<Event> events);

// The types of which one entity can have any number in a frame.
inline constexpr std::array kFoldedTypes = {EventType::kThreshold, EventType::kEffectEnded,
                                            EventType::kEffectApplied, EventType::kOutOfCuts};

// One long update can flip an entity's thresholds thousands of times, so a frame's events can take
// far more memory than its world. A limit keeps the first ones whole. After that, each entity's
// events of one of those types are folded into one that counts them. The other types are always
// kept. No state depends on the limit.
//
// This applies a limit to events that come in their final order.
class EventFolder {
 public:
  // The limit is for each type.
  explicit EventFolder(std::size_t limit) { left_.fill(limit); }

  // Folds the events from index `first` on. An entity's events must all come in one call.
  void Fold(std::vector<Event>& events, std::size_t first);

 private:
  std::array<std::size_t, kFoldedTypes.size()> left_;
};

// Gathers a frame's events, which come in any order, in memory that follows the limit. The result
// does not depend on that order.
class FrameEvents {
 public:
  FrameEvents(std::vector<Event>& events, std::size_t limit)
      : events_(events), limit_(limit), fold_at_(limit) {}

  std::size_t limit() const { return limit_; }

  // Threads may call it at once.
  void Add(const std::vector<Event>& batch);
  // Comes last.
  void Finish() {
    if (events_.size() > limit_ || sorted_ > 0) Fold();
  }

 private:
  void Fold();

  std::vector<Event>& events_;
  const std::size_t limit_;
  std::size_t fold_at_;
  std::size_t sorted_ = 0;  // How many the last fold left.
  std::mutex mutex_;
};

}  // namespace tickwell
