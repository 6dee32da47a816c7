// One update can take minutes, such as that of a producer which is owed a month of pulses, and a
// frame or a command cannot stop half way. So a long update is first made on a copy, a slice at a
// time, and the copy is kept as a checkpoint. A call whose slice runs out has changed nothing, and
// is simply made again: each try goes on from the checkpoints, until all its updates are quick.
//
// A checkpoint stands at a cut, so going on from it gives the same bits as starting afresh. It also
// holds the state that it started from, and counts only while its entity still has that state. So
// nothing needs to tell it of a change, and other calls and frames can run between two tries.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/entity/advance.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/work_budget.h"
#include "engine/status.h"
#include "engine/storage/entity_store.h"

namespace tickwell {

// The most pulses and ends that an update until `time` can have. It counts dormant instances too.
std::size_t EstimateInstants(const EntityView& state, std::span<const Instance> instances,
                             Micros time);

bool MayTakeLong(const EntityView& state, std::span<const Instance> instances, Micros time);

// Threads may prepare and advance different entities at once.
class Checkpoints {
 public:
  struct SliceLimits {
    Micros now = 0;
    Cost cost = 0;
    std::size_t max_bytes = 0;  // For all checkpoints.
    Micros first_try_at = kNever;
    bool is_largest = false;
  };

  // Outside a slice, nothing is prepared and every update runs to its end.
  void BeginSlice(const SliceLimits& slice);
  void EndSlice(const EntityStore& entities);
  bool is_in_slice() const { return slice_.has_value(); }

  // Runs a long update until `time` ahead on a checkpoint. Returns false if the slice ran out
  // first. Events are kept whole if `events_left` is above 0, and each flip counts that down.
  bool Prepare(const MutableEntity& entity, Micros time, std::size_t& events_left,
               Goal goal = Goal::kWholeTime);
  bool Prepare(const ConstEntity& entity, Micros time, std::size_t& events_left,
               Goal goal = Goal::kWholeTime);

  // OK unless Prepare has returned false in this slice. Then IsUnfinished, or a refusal if the
  // checkpoints do not fit in memory, or if even the largest slice has lost ground.
  Status status() const;
  // For other work that shares the slice. Spend returns false, as Prepare does, once that has run
  // out.
  void Lengthen(Cost cost) { budget_ = WorkBudget(budget_.left() + cost); }
  bool Spend(Cost cost);
  std::size_t max_bytes() const { return slice_->max_bytes; }
  bool is_full() const { return is_full_; }
  // Whether more tries of this size may never finish: unfinished work had to be thrown away, or
  // most of the slice went on time that has passed since the first try.
  bool has_lost_ground() const { return has_lost_work_ || spent_on_new_time_ > slice_->cost / 2; }

  // The entity's update, as far on as a checkpoint allows.
  Update Resume(MutableEntity& entity, Micros time, std::vector<Event>& events,
                Goal goal = Goal::kWholeTime) const;

  // Does what the plain Advance does.
  void Advance(MutableEntity& entity, Micros time, std::vector<Event>& events) const {
    Resume(entity, time, events).Finish();
  }

  std::size_t bytes() const { return bytes_; }
  void Clear();

 private:
  struct Checkpoint {
    EntityRecord record;
    bool is_despawned = false;
    bool must_retrack = false;
    double top_pace = 0;
    std::uint32_t events_raised = 0;
    std::vector<Event> events;
    Update::Progress progress;
  };

  struct Entry {
    Checkpoint origin;
    // Reads need a checkpoint at or before the world's time, and a frame needs one past it.
    std::optional<Checkpoint> behind;
    std::optional<Checkpoint> ahead;
    Cost cost = 0;  // Of all work on it so far.
    bool is_done = true;
    // Never lowered, or a selection and its write would keep discarding each other's checkpoints.
    std::size_t max_whole_events = 0;

    const Checkpoint& LatestBy(Micros time, Goal goal) const;
    std::size_t CountBytes() const;
  };

  Entry Take(const MutableEntity& entity);
  void Keep(Entry entry);
  bool RunToward(Micros time, Goal goal, Entry& entry);
  bool Pay(Cost cost, Micros reached);

  mutable std::mutex mutex_;
  std::unordered_map<EntityId, Entry> entries_;
  std::atomic<std::size_t> bytes_ = 0;
  std::size_t uses_since_sweep_ = 0;

  std::optional<SliceLimits> slice_;
  WorkBudget budget_;
  std::atomic<bool> is_unfinished_ = false;
  bool is_full_ = false;
  std::atomic<bool> has_lost_work_ = false;
  Cost spent_on_new_time_ = 0;
};

}  // namespace tickwell
