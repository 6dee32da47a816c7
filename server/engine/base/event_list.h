#pragma once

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

// One long update can flip an entity's thresholds thousands of times, so a frame's events can take
// far more memory than its world. A limit keeps the first ones whole. After that, each entity's
// threshold events are folded into one that counts them, and so are the ends of its effects. The
// other types come at most once for each entity, and are always kept. No state depends on the
// limit.
//
// This applies a limit to events that come in their final order.
class EventFolder {
 public:
  // The limit is for each of the two types.
  explicit EventFolder(std::size_t limit) : thresholds_left_(limit), effect_ends_left_(limit) {}

  // Folds the events from index `first` on. An entity's events must all come in one call.
  void Fold(std::vector<Event>& events, std::size_t first);

 private:
  std::size_t thresholds_left_;
  std::size_t effect_ends_left_;
};

// Gathers a frame's events, which come in any order, in memory that follows the limit. The result
// does not depend on that order.
class FrameEvents {
 public:
  FrameEvents(std::vector<Event>& events, std::size_t limit)
      : events_(events), limit_(limit), fold_at_(limit) {}

  std::size_t limit() const { return limit_; }

  // Appends all the events of some entities. Threads may call it at once.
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
