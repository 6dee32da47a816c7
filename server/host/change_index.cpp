#include "host/change_index.h"

#include <algorithm>
#include <ranges>

#include "engine/hosting.h"

namespace tickwell::host {
namespace {

template <typename Map, typename Name>
auto EntriesNamed(const Map& map, const Name& name) {
  const auto [first, last] = map.equal_range(name);
  return std::ranges::subrange(first, last);
}

template <typename Map, typename Name, typename Entry>
void EraseEntry(Map& map, const Name& name, const Entry* entry) {
  map.erase(std::ranges::find(EntriesNamed(map, name), entry, &Map::value_type::second));
}

}  // namespace

ChangeIndex::Handle ChangeIndex::Subscribe(const std::vector<EntityId>& ids,
                                           std::vector<std::string> keys,
                                           std::function<void()> on_news) {
  RemoveEnded();
  Handle subscription = subscriptions_.Add(*this, std::move(on_news));
  std::vector<Entry>& entries = subscription->entries_;
  subscription->id_count_ = ids.size();
  entries.reserve(ids.size() + keys.size());
  for (const EntityId id : ids)
    by_id_.emplace(id, &entries.emplace_back(Entry{subscription.get(), id}));
  for (std::string& key : keys) {
    Entry& entry = entries.emplace_back(Entry{subscription.get(), EntityId(), std::move(key)});
    by_key_.emplace(entry.key, &entry);
  }
  for (Entry& entry : entries) Mark(entry);
  return subscription;
}

void ChangeIndex::NoteEvents(std::span<const Event> events, std::uint64_t position) {
  if (subscriptions_.empty()) return;
  if (std::ranges::count(events, EventType::kRefused, &Event::type) > 0) {
    for (const auto& subscription : subscriptions_) Mark(subscription->entries_.front(), position);
  }
  for (const Event& event : events) {
    const std::uint32_t entities = event.type == EventType::kSpawned ? event.count : 1;
    for (std::uint32_t i = 0; i < entities; ++i) MarkEntity(event.id + i, event.key, position);
  }
}

void ChangeIndex::NoteChanges(const World& world, const Touched& touched) {
  RemoveEnded();
  if (empty()) return;
  for (const EntityId id : touched.ids())
    MarkEntity(id, by_key_.empty() ? Name() : world.KeyOf(id));
  MarkThoseDue(world);
}

void ChangeIndex::MarkAll(std::optional<std::uint64_t> event_position) {
  for (const auto& subscription : subscriptions_) {
    for (Entry& entry : subscription->entries_) Mark(entry, event_position);
  }
  schedules_.clear();
}

void ChangeIndex::Unschedule(Entry& entry) {
  if (Schedule* schedule = std::exchange(entry.schedule, nullptr)) schedule->erase(entry.filed_at);
}

void ChangeIndex::Mark(Entry& entry, std::optional<std::uint64_t> event_position) {
  Subscription& subscription = *entry.subscription;
  if (!subscription.first_event_) subscription.first_event_ = event_position;
  if (std::exchange(entry.is_changed, true)) return;
  Unschedule(entry);
  subscription.changed_.push_back(&entry);
  // Notify only for the first: otherwise the subscriber already knows that changes are waiting.
  if (subscription.changed_.size() == 1) subscription.on_news_();
}

void ChangeIndex::MarkEntity(EntityId id, const Name& key,
                             std::optional<std::uint64_t> event_position) {
  for (const auto& [same, entry] : EntriesNamed(by_id_, id)) Mark(*entry, event_position);
  if (key.empty()) return;
  for (const auto& [same, entry] : EntriesNamed(by_key_, key.text())) Mark(*entry, event_position);
}

void ChangeIndex::MarkThoseDue(const World& world) {
  for (auto& [cohort, schedule] : schedules_) {
    while (!schedule.empty() && schedule.begin()->first <= LastUpdateOfCohort(world, cohort))
      Mark(*schedule.begin()->second);
  }
  std::erase_if(schedules_, [](const auto& of_cohort) { return of_cohort.second.empty(); });
}

void ChangeIndex::RemoveEnded() {
  subscriptions_.RemoveEnded([this](Subscription& subscription) {
    const std::span<Entry> entries = subscription.entries_;
    for (Entry& entry : entries) Unschedule(entry);
    for (const Entry& entry : entries.first(subscription.id_count_))
      EraseEntry(by_id_, entry.id, &entry);
    for (const Entry& entry : entries.subspan(subscription.id_count_))
      EraseEntry(by_key_, entry.key, &entry);
  });
}

std::optional<ChangeIndex::Subscription::Change> ChangeIndex::Subscription::TakeChange(
    const World& world) {
  while (!changed_.empty()) {
    Entry& entry = *changed_.front();
    changed_.pop_front();
    entry.is_changed = false;
    const EntityId id = world.FindKey(entry.key).value_or(entry.id);
    if (!world.Contains(id)) continue;
    if (const auto [cohort, time] = NextChangeOfValues(world, id); time != kNever) {
      entry.schedule = &index_.schedules_[cohort];
      entry.filed_at = entry.schedule->emplace(time, &entry);
    }
    return Change{static_cast<std::size_t>(&entry - entries_.data()), id};
  }
  return std::nullopt;
}

}  // namespace tickwell::host
