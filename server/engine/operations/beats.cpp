#include "engine/operations/beats.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>

#include "common/buffers.h"
#include "common/refusals.h"
#include "engine/commands.h"
#include "engine/world/catch_up.h"
#include "engine/world/records.h"
#include "engine/world/targets.h"
#include "engine/world/tracking.h"
#include "engine/world/undo.h"

namespace tickwell {
namespace {

// Measured nanoseconds.
constexpr Cost kCostOfBeat = 500;
constexpr Cost kCostOfAuraCheck = 100;
constexpr Cost kCostOfChange = 500;
constexpr Cost kCostOfRollback = 4'000;  // For each entity, there and back.

Micros FirstBeatFrom(const WorldImpl& world, Micros time) {
  const Micros interval = *world.config.aura_interval;
  return (time + interval - 1) / interval * interval;
}

// Beats over no more time than this run in one go, and need no transaction.
Micros ShortSpan(const WorldImpl& world) {
  return std::min(16 * *world.config.aura_interval, 2 * kSecond);
}

template <typename Visit>
void ForEachChunkInTime(const EntityStore& entities, const Visit& visit) {
  for (const Cohort& cohort : entities.cohorts()) {
    if (IsFrozen(cohort)) continue;
    for (const Chunk& chunk : cohort.chunks) visit(cohort, chunk);
  }
}

// Calls `visit(id, cut)` for the prompt entities that have a cut by `time`, which it may lower.
template <typename Visit>
void ForEachPromptCut(const EntityStore& entities, const Micros& time, const Visit& visit) {
  ForEachChunkInTime(entities, [&](const Cohort& cohort, const Chunk& chunk) {
    chunk.cuts.ForEachDueRow(static_cast<double>(time), chunk.rows.size(), [&](std::size_t row) {
      const Micros cut = chunk.rows[row].time(*cohort.archetype->cut_column);
      if (cut <= time) visit(chunk.rows[row].id(), cut);
    });
  });
}

// The first beat from `time` on at which anything may happen.
Micros NextBusyBeat(const WorldImpl& world, Micros time) {
  auto next = static_cast<double>(world.auras.NextCheck(world.entities));
  ForEachChunkInTime(world.entities, [&](const Cohort& /*cohort*/, const Chunk& chunk) {
    next = std::min(next, chunk.cuts.earliest());
  });
  return FirstBeatFrom(world, std::max(time, static_cast<Micros>(next)));
}

class BeatRunner {
 public:
  BeatRunner(World& world, FrameSpan frame, FrameStats& stats)
      : owner_(world),
        world_(world.impl()),
        frame_(frame),
        stats_(stats),
        next_beat_(frame.start) {}

  Result<std::vector<Event>> Run() && {
    const Status outcome = MayTakeLong() ? RunInSlice() : RunInOneGo();
    world_.time = frame_.start;
    TICKWELL_RETURN_IF_ERROR(outcome);
    gathered_.Finish();
    return std::move(events_);
  }

 private:
  bool MayTakeLong() const {
    const Micros short_span = ShortSpan(world_);
    if (!world_.checkpoints->is_in_slice() || frame_.end - frame_.start <= short_span) return false;
    const Micros first =
        world_.lod.FreezesAndThaws().empty() ? NextBusyBeat(world_, frame_.start) : frame_.start;
    return first < frame_.end &&
           (frame_.end - first > short_span || !FindBusyEntities(world_.entities, frame_).empty());
  }

  Status RunInOneGo() {
    TICKWELL_RETURN_IF_ERROR(PrepareFrame());
    TICKWELL_RETURN_IF_ERROR(FreezeAndThaw());
    return RunEach();
  }

  Status RunInSlice() {
    const std::uint64_t hash = HashWithoutConfig(owner_);
    std::optional<BeatCheckpoint> earlier = std::exchange(world_.beat_checkpoint, std::nullopt);
    if (earlier && (earlier->hash != hash || earlier->frame_end != frame_.end)) earlier.reset();
    if (!earlier)
      world_.lod.PrepareChanges(world_.entities, {frame_.start, frame_.start}, *world_.checkpoints,
                                world_.event_limit);
    TICKWELL_RETURN_IF_ERROR(world_.checkpoints->status());
    // So that stopping and going on is a small part of each try.
    world_.checkpoints->Lengthen(4 * (world_.entities.size() * kCostOfAuraCheck +
                                      CountWalkers(owner_) * kCostOfChange +
                                      (earlier ? earlier->changed.size() * kCostOfRollback : 0)));

    std::optional<Transaction> transaction(owner_);
    is_in_slice_ = true;
    Status outcome = earlier ? GoOnFrom(*std::move(earlier)) : FreezeAndThaw();
    if (outcome.ok()) outcome = RunEach();
    world_.time = frame_.start;
    if (outcome.ok()) outcome = PrepareFrame();
    if (outcome.ok()) {
      transaction->Commit();
      return {};
    }
    if (IsUnfinished(outcome)) world_.beat_checkpoint = MakeCheckpoint(hash);
    transaction.reset();
    RetrackAllWalkers(world_);
    world_.auras.NoteChangeOfAll();
    return outcome;
  }

  Status PrepareFrame() {
    TICKWELL_RETURN_IF_ERROR(PrepareDueUpdates(world_, frame_));
    return PrepareOtherUpdates(world_, frame_);
  }

  bool saves() const { return SavepointInUse(world_) != nullptr; }

  Status FreezeAndThaw() {
    if (saves()) TICKWELL_RETURN_IF_ERROR(Save(world_.lod.FreezesAndThaws()));
    Gather([&](FrameEvents& events) {
      world_.lod.FreezeAndThaw(world_.entities, frame_.start, *world_.checkpoints, world_.workers,
                               events, world_.notices);
    });
    ServeNotices(world_);
    return {};
  }

  Status RunEach() {
    for (Cost cost = 0; (next_beat_ = NextBusyBeat(world_, next_beat_)) < frame_.end;
         ++next_beat_) {
      if (is_in_slice_ && !world_.checkpoints->Spend(cost)) return world_.checkpoints->status();
      TICKWELL_ASSIGN_OR_RETURN(cost, RunBeat(next_beat_));
    }
    return {};
  }

  // If it fails, the beat can be run again.
  Result<Cost> RunBeat(Micros time) {
    world_.time = time;
    if (saves()) {
      std::vector<EntityId> prompt;
      ForEachPromptCut(world_.entities, time,
                       [&](EntityId id, Micros /*cut*/) { prompt.push_back(id); });
      TICKWELL_RETURN_IF_ERROR(PrepareAndSave(prompt, Goal::kPromptCuts));
    }
    std::size_t changes = 0;
    Gather([&](FrameEvents& events) {
      changes += world_.regeneration.RunPromptCuts(world_.entities, time, *world_.checkpoints,
                                                   world_.workers, events, world_.notices);
    });
    TrackWalkers(world_);

    const Beat beat{
        world_.entities, world_.config.archetypes, time, world_.workers,
        [&](const Archetype& archetype) -> const Octree& { return world_.OctreeOf(archetype); }};
    const std::size_t checks = world_.auras.Decide(beat);
    if (saves())
      TICKWELL_RETURN_IF_ERROR(PrepareAndSave(world_.auras.ThoseThatDiffer(), Goal::kWholeTime));
    Gather([&](FrameEvents& events) {
      changes += world_.auras.Write(beat, *world_.checkpoints, events, world_.notices);
    });
    ServeNotices(world_);
    ++stats_.beats;
    stats_.aura_checks += checks;
    return kCostOfBeat + checks * kCostOfAuraCheck + changes * kCostOfChange;
  }

  // Finishes the events of some updates or writes at once, so that the despawned are gone.
  template <typename Change>
  void Gather(const Change& change) {
    world_.events.clear();
    FrameEvents events(world_.events, world_.event_limit);
    change(events);
    if (world_.events.empty()) return;
    events.Finish();
    FinishEvents(world_, 0, RaisedBy::kFrame);
    gathered_.Add(world_.events);
  }

  Status PrepareAndSave(std::span<const EntityId> ids, Goal goal) {
    if (is_in_slice_) TICKWELL_RETURN_IF_ERROR(PrepareUpdates(world_, ids, world_.time, goal));
    return Save(ids);
  }

  Status Save(std::span<const EntityId> ids) {
    constexpr std::size_t kOverhead = 48;
    for (const EntityId id : ids) {
      if (!saved_.insert(id).second) continue;
      const ConstEntity entity = world_.entities[id];
      saved_bytes_ += UndoLog::kBytesOfRecord + kOverhead +
                      entity.archetype().column_count * sizeof(double) +
                      InstanceList::BytesFor(entity.instances().size() + 1);
      if (IsOutOfMemory()) break;
      SaveForUndo(world_, {&id, 1});
    }
    if (!IsOutOfMemory()) return {};
    return ResourceExhausted(
        "delta: the beats of this frame change more than there is memory to take back "
        "(--max-memory); use shorter frames, or fast-forward");
  }

  // A checkpoint takes as much as the undo log.
  bool IsOutOfMemory() const {
    return is_in_slice_ &&
           2 * saved_bytes_ + BytesOfBuffers(events_) > world_.checkpoints->max_bytes();
  }

  BeatCheckpoint MakeCheckpoint(std::uint64_t hash) {
    BeatCheckpoint checkpoint{hash, frame_.end, std::min(next_beat_, frame_.end)};
    for (const EntityId id : saved_) {
      if (world_.entities.Contains(id)) {
        checkpoint.changed.push_back(RecordOf(world_, id));
      } else {
        checkpoint.despawned.push_back(id);
      }
    }
    checkpoint.bytes = saved_bytes_ + BytesOfBuffers(events_);
    checkpoint.events = std::move(events_);
    return checkpoint;
  }

  Status GoOnFrom(BeatCheckpoint checkpoint) {
    world_.time = next_beat_ = checkpoint.next_beat;
    events_ = std::move(checkpoint.events);
    TICKWELL_RETURN_IF_ERROR(Save(checkpoint.despawned));
    for (const EntityId id : checkpoint.despawned) RemoveWithFollowers(world_, id);
    for (const EntityRecord& record : checkpoint.changed) {
      const EntityId id = record.row().id();
      TICKWELL_RETURN_IF_ERROR(Save({&id, 1}));
      RemoveEntity(world_, id);
      InsertEntity(world_, record);
      NoteTouched(world_, {&id, 1});
    }
    return {};
  }

  World& owner_;
  WorldImpl& world_;
  FrameSpan frame_;
  FrameStats& stats_;
  Micros next_beat_;  // Those before this time are done.
  std::vector<Event> events_;
  FrameEvents gathered_{events_, world_.event_limit};
  bool is_in_slice_ = false;
  std::unordered_set<EntityId> saved_;
  std::size_t saved_bytes_ = 0;
};

}  // namespace

bool HasBeats(const WorldImpl& world, FrameSpan frame) {
  return world.config.aura_interval && FirstBeatFrom(world, frame.start) < frame.end;
}

Result<std::vector<Event>> RunBeats(World& world, FrameSpan frame, FrameStats& stats) {
  return BeatRunner(world, frame, stats).Run();
}

Micros LengthWithFewBeats(const WorldImpl& world, Micros wanted) {
  constexpr double kChecksInFrame = 200'000;
  if (!world.config.aura_interval) return wanted;
  // Until someone walks or has a cut, only the first beat can change anything.
  Micros quiet_until = world.time;
  if (world.entities.directory().Count().routes == 0) {
    quiet_until += wanted;
    ForEachPromptCut(world.entities, quiet_until,
                     [&](EntityId /*id*/, Micros cut) { quiet_until = cut; });
  }
  const double beats = kChecksInFrame / static_cast<double>(world.entities.size() + 1);
  const double busy_span =
      std::min<double>(beats * static_cast<double>(*world.config.aura_interval), kMaxTime);
  const Micros span = beats > 16 ? static_cast<Micros>(busy_span) : ShortSpan(world);
  return std::min(wanted, FirstBeatFrom(world, quiet_until) - world.time + span);
}

}  // namespace tickwell
