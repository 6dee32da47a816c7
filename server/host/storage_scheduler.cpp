#include "host/storage_scheduler.h"

#include <algorithm>
#include <utility>

#include "host/log.h"
#include "journal/snapshot.h"

namespace tickwell::host {
namespace {

constexpr std::chrono::seconds kSyncDelay(1);

// A restart replays for at most half a second, or for about as long as it takes to load a large
// world.
std::chrono::nanoseconds MaxWorkToReplay(const World& world) {
  constexpr std::chrono::nanoseconds kPerEntity(500);
  return kPerEntity * std::max<std::size_t>(world.entity_count(), 1'000'000);
}

}  // namespace

StorageScheduler::StorageScheduler(const Context& context,
                                   std::shared_ptr<journal::WorldStore> store, Backlog backlog,
                                   Executor on_strand, std::function<void()> on_due)
    : context_(context),
      policy_(context_.storage->policy),
      store_(std::move(store)),
      on_strand_(std::move(on_strand)),
      on_due_(std::move(on_due)),
      backlog_(backlog),
      timer_(context.clock.MakeTimer()) {
  if (backlog.bytes > 0) snapshot_due_ = context.clock.Now() + policy_.snapshot_interval;
}

void StorageScheduler::Append(std::span<v1::ChangeRecord> records, std::chrono::nanoseconds work) {
  backlog_.bytes += store_->journal().Append(records);
  backlog_.work += work;
  const WallTime now = context_.clock.Now();
  sync_due_ = std::min(sync_due_, now + kSyncDelay);
  snapshot_due_ = std::min(snapshot_due_, now + policy_.snapshot_interval);
}

void StorageScheduler::AwaitSafe(Done done) {
  if (policy_.syncs_before_replies) {
    Sync(std::move(done));
  } else {
    store_->journal().Await(journal::Safety::kWritten, std::move(done));
  }
}

bool StorageScheduler::IsSyncDue() const { return context_.clock.Now() >= sync_due_; }

void StorageScheduler::Sync(Done done) {
  sync_due_ = kNotDue;
  store_->journal().Await(journal::Safety::kSynced, std::move(done));
}

void StorageScheduler::RunDueWork(calls::WorldState& state, Calendar& calendar) {
  if (!timer_) return;
  if (room_ && !state.step) TakeSnapshot(state, calendar.Stamp(state.lag - calendar.owed()));
  if (IsSnapshotDue(state)) AllocateImageRoom(CellsForImage(state.world));
  SetTimer();
}

void StorageScheduler::Close(std::function<void()> on_idle) {
  timer_.reset();
  store_->GiveUpSnapshots();
  Sync([self = shared_from_this(), on_idle = std::move(on_idle)](const Status& /*outcome*/) {
    self->on_strand_([self, on_idle] {
      if (self->is_writing_snapshot_) {
        self->awaiting_snapshot_.push_back(on_idle);
      } else {
        on_idle();
      }
    });
  });
}

bool StorageScheduler::IsSnapshotDue(const calls::WorldState& state) const {
  if (has_begun_snapshot_ || state.step || backlog_.bytes == 0) return false;
  // So that a large world does not write far more in snapshots than in changes.
  return backlog_.bytes >= std::max(policy_.snapshot_bytes, last_snapshot_bytes_) ||
         backlog_.work >= MaxWorkToReplay(state.world) || context_.clock.Now() >= snapshot_due_;
}

void StorageScheduler::AllocateImageRoom(std::size_t cells) {
  has_begun_snapshot_ = true;
  context_.storage->for_snapshots([self = shared_from_this(), cells] {
    self->on_strand_([self, room = std::make_shared<ImageRoom>(cells)] {
      self->room_ = std::move(*room);
      self->on_due_();
    });
  });
}

void StorageScheduler::TakeSnapshot(calls::WorldState& state,
                                    const google::protobuf::Timestamp& date) {
  backlog_ = {};
  snapshot_due_ = kNotDue;
  is_writing_snapshot_ = true;
  store_->SaveSnapshot(
      journal::TakeImage(state, journal::Scope::kWithEventsAndRequests, date,
                         *std::exchange(room_, std::nullopt)),
      [self = shared_from_this(), world = state.name](const Result<std::uint64_t>& size) {
        self->on_strand_([=] { self->EndSnapshot(world, size); });
      });
}

void StorageScheduler::EndSnapshot(const std::string& world, const Result<std::uint64_t>& size) {
  has_begun_snapshot_ = is_writing_snapshot_ = false;
  if (size.ok()) {
    last_snapshot_bytes_ = *size;
  } else if (timer_) {
    Log().error("world {}: a snapshot failed, so its journal goes on growing: {}", world,
                size.status().message());
  }
  for (const auto& on_idle : std::exchange(awaiting_snapshot_, {})) on_idle();
  on_due_();
}

// Setting a timer costs a system call, so one that is set too early is left as it is.
void StorageScheduler::SetTimer() {
  const WallTime now = context_.clock.Now();
  if (timer_due_ <= now) timer_due_ = kNotDue;
  // A snapshot that is overdue waits for a step or another snapshot to end, and not for the timer.
  const WallTime due = std::min(sync_due_, snapshot_due_ > now ? snapshot_due_ : kNotDue);
  if (due >= timer_due_) return;
  timer_due_ = due;
  timer_->FireAt(due, on_due_);
}

}  // namespace tickwell::host
