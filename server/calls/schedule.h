#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <utility>

#include "engine/status.h"
#include "engine/world.h"
#include "tickwell/v1/apply.pb.h"

namespace tickwell::calls {

// A world's scheduled transactions. Those that have run stay for as long as a rewind can reach
// them, so they wait again as soon as the world's tick is below theirs.
class Schedule {
 public:
  using Key = std::pair<std::uint64_t, std::string>;  // A tick, and the caller's key.
  using Entry = std::shared_ptr<const std::string>;   // The bytes of a ScheduleRequest.

  static constexpr std::size_t kMaxBytesOfEntry = std::size_t{2} << 20;
  // Of an entry beside its bytes.
  static constexpr std::size_t kOverhead = 320;

  // Null if there is none.
  Entry Find(const Key& key) const;
  // Refuses an entry that would add to what is waiting, and take that past a limit.
  Status CheckRoom(const Key& key, const Entry& entry) const;
  // Null removes.
  void Put(const Key& key, Entry entry);

  // In the order in which they run.
  auto From(const Key& key) const {
    return std::ranges::subrange(entries_.lower_bound(key), entries_.end());
  }
  auto Between(std::uint64_t after, std::uint64_t until) const {
    return std::ranges::subrange(From({after + 1, ""}).begin(), From({until + 1, ""}).begin());
  }
  std::deque<Entry> Entries() const;

  // To be called whenever the world's tick has changed.
  void Follow(const World& world);

  std::size_t waiting_count() const { return waiting_.count; }
  std::size_t bytes() const { return bytes_ + entries_.size() * kOverhead; }

 private:
  struct Totals {
    std::size_t count = 0;
    std::size_t bytes = 0;

    void Replace(const Entry& before, const Entry& after);
  };

  std::map<Key, Entry> entries_;
  std::size_t bytes_ = 0;
  std::uint64_t tick_ = 0;
  Totals waiting_;  // For ticks after that.
};

// Checks all of a request that does not depend on the world.
Status CheckScheduled(const v1::ScheduleRequest& request);

}  // namespace tickwell::calls
