#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "calls/world_state.h"
#include "engine/snapshot.h"
#include "host/calendar.h"
#include "host/context.h"
#include "journal/store/world_store.h"

namespace tickwell::host {

// What a restart would have to replay.
struct Backlog {
  std::uint64_t bytes = 0;
  std::chrono::nanoseconds work{};
};

// Decides when one stored world is synced, and when it gets a snapshot. It belongs to that world's
// strand.
class StorageScheduler : public std::enable_shared_from_this<StorageScheduler> {
 public:
  // `on_due` is called on any thread when a sync or a snapshot may have come due.
  StorageScheduler(const Context& context, std::shared_ptr<journal::WorldStore> store,
                   Backlog backlog, Executor on_strand, std::function<void()> on_due);

  // `work` is how long the changes took.
  void Append(std::span<v1::ChangeRecord> records, std::chrono::nanoseconds work);

  // Calls `done` when all records so far may be shown.
  void AwaitSafe(Done done);
  // Records that nobody has waited for are synced after a second.
  bool IsSyncDue() const;
  void Sync(Done done);

  // Takes a snapshot if one is due, and sets the timer for what comes due next.
  void RunDueWork(calls::WorldState& state, Calendar& calendar);

  // Syncs, and calls `on_idle` on the strand when no task will touch the files any more.
  void Close(std::function<void()> on_idle);

 private:
  bool IsSnapshotDue(const calls::WorldState& state) const;
  void AllocateImageRoom(std::size_t cells);
  void TakeSnapshot(calls::WorldState& state, const google::protobuf::Timestamp& date);
  void EndSnapshot(const std::string& world, const Result<std::uint64_t>& size);
  void SetTimer();

  const Context context_;
  const StoragePolicy& policy_;
  std::shared_ptr<journal::WorldStore> store_;
  Executor on_strand_;
  std::function<void()> on_due_;

  Backlog backlog_;
  std::uint64_t last_snapshot_bytes_ = 0;
  bool has_begun_snapshot_ = false;
  std::optional<ImageRoom> room_;  // From when it is ready until the image is taken.
  bool is_writing_snapshot_ = false;
  std::vector<std::function<void()>> awaiting_snapshot_;

  static constexpr WallTime kNotDue = WallTime::max();
  WallTime sync_due_ = kNotDue;
  WallTime snapshot_due_ = kNotDue;
  WallTime timer_due_ = kNotDue;
  std::unique_ptr<Timer> timer_;  // Until it is closed.
};

}  // namespace tickwell::host
