#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/compiled_config.h"
#include "engine/event.h"
#include "engine/status.h"

namespace tickwell::host {

// A world's latest events. Watchers read it at their own pace, each with only a position, so a slow
// one costs no memory. A position counts the events before it since the world was made.
class EventLog {
 public:
  static constexpr std::size_t kLeastKept = 65'536;

  EventLog();

  std::uint64_t begin() const { return batches_.empty() ? end_ : batches_.front().first; }
  std::uint64_t end() const { return end_; }

  // Adds the events of one frame or call. They are kept until kLeastKept newer ones have come, plus
  // as many as the greatest `entity_count` so far. The frames of one step count as one, up to four
  // times that many events, since a step makes them faster than anyone can read.
  void Append(std::uint64_t sequence, std::vector<Event> events, std::size_t entity_count);

  // Keeps a config that is no longer in force for as long as events may point into it. The events
  // of the change that replaced it must have been added.
  void Retire(std::uint64_t sequence, CompiledConfig config);

  // Some of the events from a position on, and at least one unless that is the end.
  Result<std::span<const Event>> Read(std::uint64_t position) const;

  std::string CursorAt(std::uint64_t position) const;
  Result<std::uint64_t> PositionOf(std::string_view cursor) const;
  Result<std::uint64_t> PositionAfter(std::uint64_t sequence) const;

 private:
  struct Batch {
    std::uint64_t sequence = 0;
    std::uint64_t first = 0;
    std::vector<Event> events;
    std::vector<CompiledConfig> retired_configs;  // That no later batch points into.
  };

  void DropOldBatches();
  Status TooOld() const;

  // Tells this world's cursors from those of an earlier world with the same name.
  std::string cursor_prefix_;
  std::deque<Batch> batches_;
  std::uint64_t end_ = 0;
  std::uint64_t last_dropped_sequence_ = 0;
  std::size_t capacity_ = kLeastKept;
  std::uint64_t last_retiring_sequence_ = 0;
};

}  // namespace tickwell::host
