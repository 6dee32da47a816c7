#include "engine/base/event_limit.h"

#include "engine/base/event_order.h"

#include <algorithm>
#include <span>
#include <utility>

namespace tickwell {
namespace {

// Keeps one entity's events of a type whole if any room is `left`. Otherwise it gives their count
// to the first, and leaves the others with a count of 0.
void FoldType(std::span<Event> of_entity, EventType type, std::size_t& left) {
  const bool has_room = left > 0;
  Event* first = nullptr;
  for (Event& event : of_entity) {
    if (event.type != type) continue;
    left -= std::min<std::size_t>(left, event.count);
    if (first == nullptr) {
      first = &event;
    } else if (!has_room) {
      first->count += std::exchange(event.count, 0);
    }
  }
}

}  // namespace

void EventFolder::Fold(std::vector<Event>& events, std::size_t first) {
  const auto start = events.begin() + static_cast<std::ptrdiff_t>(first);
  for (auto begin = start, end = start; begin != events.end(); begin = end) {
    while (end != events.end() && end->id == begin->id) ++end;
    FoldType({begin, end}, EventType::kThreshold, thresholds_left_);
    FoldType({begin, end}, EventType::kEffectEnded, effect_ends_left_);
  }
  const auto is_taken_away = [](const Event& event) { return event.count == 0; };
  events.erase(std::remove_if(start, events.end(), is_taken_away), events.end());
}

void FrameEvents::Add(const std::vector<Event>& batch) {
  const std::scoped_lock lock(mutex_);
  events_.insert(events_.end(), batch.begin(), batch.end());
  FoldIfLarge();
}

// An entity that is past the limit now stays past it, since more events can only come before it.
void FrameEvents::Fold() {
  const std::span<Event> added = std::span(events_).subspan(sorted_);
  SortEvents(added);
  std::vector<Event> merged(events_.size());
  std::ranges::merge(std::span(events_).first(sorted_), added, merged.begin(), ComesBefore);
  events_ = std::move(merged);
  EventFolder(limit_).Fold(events_, 0);
  sorted_ = events_.size();
  fold_at_ = std::max(limit_, sorted_ + sorted_ / 4);
}

}  // namespace tickwell
