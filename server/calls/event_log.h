#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/event.h"
#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"
#include "wire/events.h"

namespace tickwell::calls {

struct LoggedEvent {
  std::uint64_t position = 0;  // How many events the world had raised before it.
  Event event;

  // The position after it. A folded event takes up the positions of all that it stands for.
  std::uint64_t end() const { return position + (event.is_folded() ? event.count : 1); }
};

// The latest events of one type, in order. A copy shares them, and can be read on another
// thread.
class EventQueue {
 public:
  // The events of one frame or call, which are kept or dropped together.
  struct Batch {
    std::uint64_t sequence = 0;
    std::uint64_t index = 0;  // How many events this queue had taken before.
    std::vector<LoggedEvent> events;
  };
  // Of the last event that is no longer kept.
  struct Dropped {
    std::uint64_t end = 0;
    std::uint64_t sequence = 0;
  };

  explicit EventQueue(Dropped dropped) : dropped_(dropped) {}

  const Dropped& dropped() const { return dropped_; }
  // The position after the last event that is folded.
  std::uint64_t folded_until() const { return folded_end_; }
  std::size_t bytes() const;

  void Add(std::uint64_t sequence, std::vector<LoggedEvent> events);
  // Drops a batch once `least` events of later changes have come, or `most` of any. So a step,
  // which makes events faster than anyone can read, is kept whole up to `most`.
  void Trim(std::size_t least, std::size_t most);

  // The batch that holds the first kept event to end after `position`. Null if there is none.
  const Batch* BatchAt(std::uint64_t position) const;
  // Likewise of the last kept event to end by `position`.
  const Batch* BatchBefore(std::uint64_t position) const;
  // The position of the first kept event of a later change.
  std::optional<std::uint64_t> PositionAfter(std::uint64_t sequence) const;

 private:
  using Batches = std::deque<std::shared_ptr<const Batch>>;

  Batches::const_iterator FirstAfter(std::uint64_t sequence) const;
  std::uint64_t CountFrom(const Batches::const_iterator& batch) const;

  Batches batches_;
  std::uint64_t taken_ = 0;
  Dropped dropped_;
  std::uint64_t folded_end_ = 0;
};

// A world's latest events. Watchers read it at their own pace, each with only a position, so a slow
// one costs no memory. Each type of event has a queue of its own, so that a flood of one type
// pushes out no other.
//
// A copy shares the events, and can be read on another thread.
class EventLog {
 public:
  static constexpr std::size_t kDefaultKeptEvents = 65'536;
  static constexpr wire::EventTypes kAllTypes{~0ULL};

  // Gives the kept events of some types: those from a position on, or else those before it, newest
  // first. The log must not change meanwhile.
  class Reader {
   public:
    enum class Direction : std::uint8_t { kForward, kBackward };

    Reader(const EventLog& log, std::uint64_t position, wire::EventTypes types = kAllTypes,
           Direction direction = Direction::kForward);

    // Null at the end.
    const LoggedEvent* Next();
    // That of the event that was given last.
    const EventQueue::Batch& batch() const { return *batch_; }

   private:
    struct QueueCursor {
      const EventQueue* queue = nullptr;
      const EventQueue::Batch* batch = nullptr;
      std::span<const LoggedEvent> rest;  // What it has yet to read of the batch.
    };

    void Seek(QueueCursor& cursor, std::uint64_t position) const;
    const LoggedEvent& NextOf(const QueueCursor& cursor) const {
      return is_forward_ ? cursor.rest.front() : cursor.rest.back();
    }

    bool is_forward_;
    std::vector<QueueCursor> cursors_;  // Of the queues that have events left.
    const EventQueue::Batch* batch_ = nullptr;
  };

  // A new log, with cursors of its own, for a world that is at this sequence.
  EventLog() : EventLog(0) {}
  explicit EventLog(std::uint64_t sequence);

  std::uint64_t identity() const { return identity_; }
  std::uint64_t end() const { return end_; }
  // The position after the last event of these types that is no longer kept.
  std::uint64_t KeptFrom(wire::EventTypes types = kAllTypes) const;
  // The position after the last folded event.
  std::uint64_t FoldedUntil() const;
  std::size_t bytes() const;

  void set_kept_events(std::size_t count) { kept_events_ = count; }
  // The fewest events that each queue keeps: `kept_events_`, plus one for each entity that the
  // world had at its fullest.
  std::size_t capacity() const { return kept_events_ + max_entities_; }
  void NoteEntityCount(std::size_t count) { max_entities_ = std::max(max_entities_, count); }

  // Adds the events of one frame or call. Those of one step are kept up to `max_of_step`.
  void Append(std::uint64_t sequence, std::span<const Event> events, std::size_t max_of_step);

  std::string CursorAt(std::uint64_t position) const;
  Result<std::uint64_t> PositionOf(std::string_view cursor) const;
  // Nothing if some events of later changes have been dropped.
  std::optional<std::uint64_t> PositionAfter(std::uint64_t sequence, wire::EventTypes types) const;

  // For snapshots. A saved log comes back without events, and is then given them in their order.
  v1::SavedEventQueues Save() const;
  explicit EventLog(const v1::SavedEventQueues& saved);
  // Takes one batch, which is not empty. False if its events are out of order.
  bool AddSaved(std::uint64_t sequence, std::span<const LoggedEvent> events);

 private:
  static constexpr std::size_t kQueues = v1::EventType_MAX;
  using Batches = std::array<std::vector<LoggedEvent>, kQueues>;

  std::vector<const EventQueue*> Select(wire::EventTypes types) const;
  void Add(std::uint64_t sequence, Batches batches);
  std::string CursorPrefix() const;

  // Tells this world's cursors from those of an earlier world with the same name.
  std::uint64_t identity_;
  std::vector<EventQueue> queues_;  // By type.
  std::uint64_t end_ = 0;
  std::uint64_t loaded_end_ = 0;  // Of the last saved event.
  std::size_t kept_events_ = kDefaultKeptEvents;
  std::size_t max_entities_ = 0;
};

}  // namespace tickwell::calls
