// Taking changes back: those of a transaction, or all since an earlier tick.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "common/refusals.h"
#include "engine/base/floating_point.h"
#include "engine/commands.h"
#include "engine/hosting.h"
#include "engine/world/tracking.h"
#include "engine/world/undo.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

void EndTransaction(WorldImpl& world) {
  constexpr std::size_t kSpareRecords = 16;
  world.transactions.pop_back();
  if (!world.transactions.empty() || !world.past.empty()) return;
  world.undo_log.Truncate({});
  world.undo_log.Shrink(kSpareRecords);
}

Status CheckRewind(const WorldImpl& world, std::uint64_t tick) {
  const auto refuse = [&](const std::string& why) {
    return Refusal(StatusCode::kFailedPrecondition, "tick: {} is out of reach, since {}", tick,
                   why);
  };
  if (tick > world.tick)
    return refuse(fmt::format("the world is at tick {}; give that or an earlier one", world.tick));
  if (world.config.rewind_ticks == 0)
    return refuse("the config's `rewind_ticks` is 0; set it to how far you need to go back");
  if (world.past.empty())
    return refuse("no frame has run since the last UpdateConfig; run one first");
  if (tick >= world.past.front().tick) return {};
  return refuse(
      fmt::format("the earliest is {}; a rewind goes back `rewind_ticks`, which is {}, or to the "
                  "last UpdateConfig",
                  world.past.front().tick, world.config.rewind_ticks));
}

// Entities go back while the time still stands, since a route cannot be read before it began.
void UndoTicks(WorldImpl& world, std::uint64_t tick) {
  Undo(world, world.undo_log, world.past.back().savepoint);
  while (world.past.back().tick > tick) {
    world.past.pop_back();
    PastTick& earlier = world.past.back();
    Undo(world, earlier.log, earlier.savepoint);
    world.bytes_of_past -= earlier.log.end().bytes;
    world.spare_logs.push_back(std::exchange(earlier.log, {}));
  }
  world.undo_log.Truncate({});
  world.past.back().savepoint.count_when_compacted = 0;
}

void SetClocks(WorldImpl& world, const PastTick& past) {
  world.tick = past.tick;
  world.time = past.time;
  for (Cohort& cohort : world.entities.cohorts())
    cohort.updated_at = past.cohorts_updated_at[cohort.index];
}

}  // namespace

Transaction::Transaction(World& world) : world_(&world) {
  WorldImpl& impl = world.impl();
  CompactUndoLogIfLong(impl);
  impl.transactions.push_back({impl.undo_log.end(), impl.entities.next_id(), world.paused});
}

Transaction::~Transaction() {
  if (world_ == nullptr) return;
  WorldImpl& world = world_->impl();
  const Savepoint& savepoint = world.transactions.back();
  Undo(world, world.undo_log, savepoint);
  MoveFollowers(world);
  world_->paused = savepoint.paused;
  world.events.clear();
  world.undo_log.Truncate(savepoint.mark);
  EndTransaction(world);
}

void Transaction::Commit() {
  if (world_ != nullptr) EndTransaction(std::exchange(world_, nullptr)->impl());
}

bool IsInTransaction(const World& world) { return !world.impl().transactions.empty(); }
void NoteLastCommand(World& world) { world.impl().transactions.back().saves_entities = false; }

std::optional<std::uint64_t> EarliestRewindTick(const World& world) {
  const auto& past = world.impl().past;
  return past.empty() ? std::nullopt : std::optional(past.front().tick);
}

Status Rewind(World& world, std::uint64_t tick) {
  WorldImpl& impl = world.impl();
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  TICKWELL_RETURN_IF_ERROR(impl.CheckNoTransaction("a rewind"));
  TICKWELL_RETURN_IF_ERROR(CheckRewind(impl, tick));
  const std::size_t walkers = CountWalkers(world);
  const Micros time = impl.time;
  impl.entities.hash().Drop();
  UndoTicks(impl, tick);
  const PastTick& past = impl.past.back();
  SetClocks(impl, past);
  impl.entities.hash() = past.hash;
  world.paused = past.savepoint.paused;
  impl.DropCheckpoints();
  // What the indexes know of a walker holds only from the time when they filed it.
  if (impl.time != time && walkers + CountWalkers(world) > 0) {
    const auto exists = [](const std::optional<Octree>& octree) { return octree.has_value(); };
    if (std::ranges::any_of(impl.octrees, exists)) RetrackAllWalkers(impl);
    impl.auras.NoteChangeOfAll();
  }
  MoveFollowers(impl);
  impl.events = {{.type = EventType::kRewound, .time = impl.time, .tick = tick, .by_call = true}};
  return {};
}

}  // namespace tickwell
