#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "calls/event_names.h"
#include "engine/event.h"
#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::calls {

// A world's latest events. Watchers read it at their own pace, each with only a position, so a slow
// one costs no memory. A position counts the events before it since the world was made.
//
// A copy shares the events. One that is made between two changes can be read on another thread.
class EventLog {
 public:
  static constexpr std::size_t kLeastKept = 65'536;

  // Events that are kept or dropped together.
  struct Batch {
    std::uint64_t sequence = 0;
    std::uint64_t first = 0;
    std::vector<Event> events;
  };

  // A new log, with cursors of its own, for a world that is at this sequence.
  EventLog() : EventLog(0) {}
  explicit EventLog(std::uint64_t sequence);

  std::uint64_t begin() const { return batches_.empty() ? end_ : batches_.front()->first; }
  std::uint64_t end() const { return end_; }

  // Adds the events of one frame or call. They are kept until kLeastKept newer ones have come, plus
  // as many as the greatest `entity_count` so far. The frames of one step count as one, up to four
  // times that many events, since a step makes them faster than anyone can read.
  void Append(std::uint64_t sequence, std::vector<Event> events, std::size_t entity_count);

  // Some of the events from a position on, and at least one unless that is the end.
  Result<std::span<const Event>> Read(std::uint64_t position) const;

  std::string CursorAt(std::uint64_t position) const;
  Result<std::uint64_t> PositionOf(std::string_view cursor) const;
  Result<std::uint64_t> PositionAfter(std::uint64_t sequence) const;

  // For snapshots. A saved log comes back without events, and is then given them in their order.
  v1::SavedEventLog Save() const;
  const std::deque<std::shared_ptr<Batch>>& batches() const { return batches_; }
  explicit EventLog(const v1::SavedEventLog& saved);
  EventNames& names() { return *names_; }
  void AddSaved(Event event, std::uint64_t sequence, bool starts_batch);

 private:
  std::string CursorPrefix() const;
  void DropOldBatches();
  Status TooOld() const;

  // Tells this world's cursors from those of an earlier world with the same name.
  std::uint64_t identity_;
  std::shared_ptr<EventNames> names_ = std::make_shared<EventNames>();
  std::deque<std::shared_ptr<Batch>> batches_;
  std::uint64_t end_ = 0;
  std::uint64_t last_dropped_sequence_;
  std::size_t capacity_ = kLeastKept;
};

}  // namespace tickwell::calls
