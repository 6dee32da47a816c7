#include "engine/base/event_list.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/base/prefetch.h"
#include "engine/base/sort_ids.h"

namespace tickwell {
namespace {

constexpr std::size_t kMaxEventsInCache = 4'096;

// Moves the event at `sources[i]` to index i, a cycle of the permutation at a time.
void Permute(std::span<Event> events, std::vector<std::uint32_t> sources) {
  std::vector<std::uint32_t> cycle;
  for (std::uint32_t start = 0; start < sources.size(); ++start) {
    cycle.clear();
    for (std::uint32_t index = start; sources[index] != index;
         index = std::exchange(sources[index], index))
      cycle.push_back(index);
    if (cycle.empty()) continue;
    Event first = std::move(events[start]);
    const auto prefetch = [&](std::size_t i) {
      const Event& event = events[cycle[i]];
      Prefetch(event);
      Prefetch(event.cause_source);
      Prefetch(event.serial);
    };
    Pipeline(1, cycle.size(), prefetch,
             [&](std::size_t i) { events[cycle[i - 1]] = std::move(events[cycle[i]]); });
    events[cycle.back()] = std::move(first);
  }
}

// An event is large, so this sorts keys made of an id and an index, and then moves each event once.
// It does nothing, and returns false, if the two do not fit in 64 bits.
bool GroupByEntity(std::span<Event> events) {
  const auto index_bits = static_cast<int>(std::bit_width(events.size()));
  std::vector<EntityId> keys(events.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (std::countl_zero(ToNumber(events[i].id)) < index_bits) return false;
    keys[i] = EntityId{ToNumber(events[i].id) << index_bits | i};
  }
  SortIds(keys);
  std::vector<std::uint32_t> sources(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i)
    sources[i] =
        static_cast<std::uint32_t>(ToNumber(keys[i]) & ((std::uint64_t{1} << index_bits) - 1));
  Permute(events, std::move(sources));
  return true;
}

// Keeps one entity's events of a type whole if `left` is above 0. Otherwise adds their counts to
// the first event, and leaves the others with a count of 0.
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

bool ComesBefore(const Event& a, const Event& b) {
  return std::tie(a.id, a.time, a.type, a.config_index, a.serial) <
         std::tie(b.id, b.time, b.type, b.config_index, b.serial);
}

void SortEvents(std::span<Event> events) {
  const auto order = [](const Event& a, const Event& b) { return ComesBefore(a, b); };
  // Entities that have never moved between chunks raise theirs in order.
  if (std::ranges::is_sorted(events, order)) return;
  if (events.size() <= kMaxEventsInCache || !GroupByEntity(events)) {
    std::ranges::sort(events, order);
    return;
  }
  for (auto begin = events.begin(), end = begin; begin != events.end(); begin = end) {
    while (end != events.end() && end->id == begin->id) ++end;
    if (end - begin > 1) std::sort(begin, end, order);
  }
}

std::vector<Event> ThresholdEventsIn(std::span<const Event> events) {
  std::vector<Event> chosen;
  std::ranges::copy_if(events, std::back_inserter(chosen),
                       [](const Event& event) { return event.type == EventType::kThreshold; });
  return chosen;
}

void EventFolder::Fold(std::vector<Event>& events, std::size_t first) {
  const auto start = events.begin() + static_cast<std::ptrdiff_t>(first);
  for (auto begin = start, end = start; begin != events.end(); begin = end) {
    while (end != events.end() && end->id == begin->id) ++end;
    for (std::size_t i = 0; i < left_.size(); ++i)
      FoldType({begin, end}, kFoldedTypes[i], left_[i]);
  }
  const auto is_taken_away = [](const Event& event) { return event.count == 0; };
  events.erase(std::remove_if(start, events.end(), is_taken_away), events.end());
}

void FrameEvents::Add(const std::vector<Event>& batch) {
  const std::scoped_lock lock(mutex_);
  events_.insert(events_.end(), batch.begin(), batch.end());
  if (events_.size() > fold_at_) Fold();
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
