#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/hosting.h"
#include "host/subscription_list.h"

namespace tickwell::host {

// Tells subscribers which of their entities may have changed, at a cost that follows the changes,
// and not how many entities are watched. An entity changes when a command names it, when it raises
// an event, or when its cohort is updated while one of its values is on the move. For the last,
// each entity is filed under its cohort, by the time of its next change.
//
// It belongs to the world's strand, as do its subscriptions.
class ChangeIndex {
 public:
  class Subscription;

 private:
  struct Entry;
  using Schedule = std::multimap<Micros, Entry*>;

  // One entity of one subscription.
  struct Entry {
    Subscription* subscription = nullptr;
    EntityId id{};
    std::string key;  // If there is no id.
    bool is_changed = false;
    Schedule* schedule = nullptr;  // Null unless it is filed in one.
    Schedule::iterator filed_at;
  };

 public:
  class Subscription {
   public:
    struct Change {
      std::size_t index = 0;  // Among its ids, and then its keys.
      EntityId id{};
    };

    Subscription(ChangeIndex& index, std::function<void()> on_news)
        : index_(index), on_news_(std::move(on_news)) {}

    std::size_t size() const { return entries_.size(); }

    // Takes the oldest unseen change to an entity that exists, which then counts as seen.
    std::optional<Change> TakeChange(const World& world);
    // A log position at or before the first event about its entities since the last call, if any.
    std::optional<std::uint64_t> TakeFirstEvent() {
      return std::exchange(first_event_, std::nullopt);
    }

   private:
    friend class ChangeIndex;

    ChangeIndex& index_;
    std::function<void()> on_news_;
    std::vector<Entry> entries_;
    std::size_t id_count_ = 0;
    std::deque<Entry*> changed_;
    std::optional<std::uint64_t> first_event_;
  };

  // It may be dropped on any thread, which ends the subscription.
  using Handle = std::shared_ptr<Subscription>;

  // All the entities start as changed. `on_news` is called in the middle of a change, so it must
  // only arrange for later work.
  Handle Subscribe(const std::vector<EntityId>& ids, std::vector<std::string> keys,
                   std::function<void()> on_news);

  // `position` is that of the first of them in the log.
  void NoteEvents(std::span<const Event> events, std::uint64_t position);
  // To be called after each turn of the world, with what that has touched.
  void NoteChanges(const World& world, const Touched& touched);
  bool empty() const { return subscriptions_.empty(); }
  // For a world that has been replaced.
  void MarkAll(std::optional<std::uint64_t> event_position = std::nullopt);

 private:
  static void Unschedule(Entry& entry);
  static void Mark(Entry& entry, std::optional<std::uint64_t> event_position = {});
  void MarkEntity(EntityId id, const Name& key, std::optional<std::uint64_t> event_position = {});
  void MarkThoseDue(const World& world);
  void RemoveEnded();

  SubscriptionList<Subscription> subscriptions_;
  std::unordered_multimap<EntityId, Entry*> by_id_;
  std::unordered_multimap<std::string_view, Entry*> by_key_;
  std::map<std::size_t, Schedule> schedules_;  // By cohort.
};

}  // namespace tickwell::host
