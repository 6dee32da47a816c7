#include "engine/processors/regeneration_processor.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>

#include "common/buffers.h"
#include "engine/base/parallel.h"
#include "engine/base/prefetch.h"
#include "engine/entity/flips.h"
#include "engine/entity/write.h"
#include "engine/hosting.h"
#include "engine/simd/kernels.h"
#include "engine/simd/tile_update.h"
#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

using RowsByThreshold = std::array<simd::RowSet, kMaxThresholds>;

// Grows the buffer ahead of an entity loop, so that the loop itself allocates nothing unless a
// threshold flips more than once in an update. Beside those of thresholds, an entity has events for
// the end of an effect and for its despawning.
void MakeRoom(const DueChunk& due, std::size_t entities) {
  std::vector<Event>& events = due.events;
  const std::size_t needed = std::min(
      due.max_events, events.size() + entities * (due.cohort.archetype->thresholds.size() + 2));
  if (needed > events.capacity()) events.reserve(std::max(needed, 2 * events.capacity()));
}

// Flushes a full event buffer to the frame's. Call it only between two entities.
void PassOnIfFull(const DueChunk& due) {
  if (due.events.size() <= due.max_events) return;
  due.frame_events.Add(due.events);
  due.events.clear();
}

void PrefetchValue(const Archetype& archetype, ConstRow row, Slot slot) {
  Prefetch(row.attribute(slot));
  const Rule* rule = archetype.RunFor(slot);
  if (rule == nullptr) return;
  Prefetch(row[*rule->anchor_column]);
  if (rule->rate_column) Prefetch(row[*rule->rate_column]);
  if (rule->rate_attribute) Prefetch(row.attribute(*rule->rate_attribute));
  if (rule->bounds.max_attribute) Prefetch(row.attribute(*rule->bounds.max_attribute));
}

// The columns that a wake is sure to read.
void PrefetchForWake(const Archetype& archetype, ConstRow row) {
  Prefetch(row[*archetype.wake_column]);
  if (archetype.stamp_column) Prefetch(row[*archetype.stamp_column]);
  if (archetype.rules.empty()) return;
  for (const Threshold& threshold : archetype.thresholds) {
    PrefetchValue(archetype, row, threshold.attribute);
    if (threshold.of) Prefetch(row.attribute(*threshold.of));
  }
}

// Prefetches in three passes, since each needs addresses that the one before has loaded.
void PrefetchInstances(const DueChunk& due, const std::vector<std::uint16_t>& woken_rows) {
  const Archetype& archetype = *due.cohort.archetype;
  const InstanceColumn& instances = due.chunk.instances;
  for (const std::size_t row : woken_rows) instances.PrefetchGroup(row);
  for (const std::size_t row : woken_rows) instances.PrefetchList(row);
  for (const std::size_t row : woken_rows) {
    for (const Instance& instance : instances[row]) {
      const Effect& effect = archetype.effects[instance.effect];
      if (instance.NextPulse(effect) > due.now) continue;
      for (const Slot slot : effect.slots_read) PrefetchValue(archetype, due.chunk.rows[row], slot);
    }
  }
}

void PrefetchWalkers(const DueChunk& due, const std::vector<std::uint16_t>& woken_rows) {
  const auto find = [&](std::size_t i) {
    const ConstEntity entity{due.cohort, due.chunk, woken_rows[i]};
    if (const auto cut = entity.archetype().cut_column) Prefetch(entity.row()[*cut]);
    entity.chunk.wakes.PrefetchForNote(entity.index);
    entity.chunk.cuts.PrefetchForNote(entity.index);
    return entity.place();
  };
  ForEachPlace(woken_rows.size(), find, [](std::size_t /*i*/, Place /*place*/) {});
}

void WakeEntities(const DueChunk& due, const std::vector<std::uint16_t>& woken_rows) {
  for (const std::size_t row : woken_rows) Prefetch(due.chunk.rows[row][kIdColumn]);
  if (due.cohort.archetype->movement) PrefetchWalkers(due, woken_rows);
  if (!due.chunk.instances.empty() && due.cohort.archetype->has_attributes)
    PrefetchInstances(due, woken_rows);
  MakeRoom(due, woken_rows.size());
  for (const std::size_t row : woken_rows) {
    const Entity entity{due.cohort, due.chunk, row};
    MutableEntity state = Open(entity);
    HashedChange hashed(due.hash, state.row.id(), entity, state);
    if (due.goal == Goal::kWholeTime) {
      due.checkpoints.Advance(state, due.now, due.events);
      Close(entity, state, due.now);
    } else {
      due.checkpoints.Resume(state, due.now, due.events, due.goal).FinishPromptCuts();
      Close(entity, state, state.updated_at);
      due.notices.out_of_turn.push_back(state.row.id());
    }
    due.notices.NoteIfItMustBeRetracked(state);
    due.hash_change += hashed.Finish(entity);
    PassOnIfFull(due);
  }
}

// Toggles each row that is inside a threshold on a chained rule, so that calls before and after an
// update leave the rows that flipped.
void ToggleRowsInside(const Archetype& archetype, ConstRow rows, std::size_t count,
                      RowsByThreshold& toggled) {
  for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
    const Threshold& threshold = archetype.thresholds[i];
    const Rule* rule = archetype.RuleFor(threshold.attribute);
    if (rule == nullptr || !rule->chained) continue;
    toggled[i] ^= simd::Compare(threshold, &rows.attribute(threshold.attribute), rows, count,
                                archetype.semantics);
  }
}

// The threshold check of an entity that the kernels have just updated.
void CheckChainedFlips(const DueChunk& due, std::size_t row, ThresholdSet flipped) {
  const Entity entity{due.cohort, due.chunk, row};
  MutableEntity state = Open(entity);
  state.updated_at = due.now;
  for (std::size_t i = 0; i < state.archetype.thresholds.size(); ++i) {
    if (flipped[i]) ReportFlipByRule(state, state.archetype.thresholds[i], due.now, due.events);
  }
  const RuleSet restarted = RulesModifiedBy(state.archetype, flipped);
  if (restarted.none() && state.actions.empty()) return;
  HashedChange hashed(due.hash, state.row.id(), entity, state);
  EndRuns(state, restarted);
  BeginRuns(state, restarted);
  RunActionsAndReport(state, due.now, due.events);
  Close(entity, state, due.now);
  due.notices.NoteIfItMustBeRetracked(state);
  due.hash_change += hashed.Finish(entity);
}

void UpdateChainedTile(const DueChunk& due, std::size_t first, bool has_stamps,
                       RowsByThreshold& flipped) {
  const Archetype& archetype = *due.cohort.archetype;
  const Row rows = due.chunk.rows[first];
  const std::size_t count = std::min(simd::kTileRows, due.chunk.rows.size() - first);
  std::fill_n(flipped.begin(), archetype.thresholds.size(), simd::RowSet());
  ToggleRowsInside(archetype, rows, count, flipped);
  const Micros clock = due.cohort.updated_at;
  ApplyRulesToTile(archetype, rows, count,
                   has_stamps ? UpdateTimes(archetype, rows, clock) : simd::RowTimes{clock},
                   due.now);
  ToggleRowsInside(archetype, rows, count, flipped);

  simd::RowSet any_flipped;
  for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) any_flipped |= flipped[i];
  if (any_flipped.empty()) return;
  MakeRoom(due, any_flipped.size());
  any_flipped.ForEach([&](std::size_t row) {
    ThresholdSet of_row;
    for (std::size_t i = 0; i < archetype.thresholds.size(); ++i)
      of_row[i] = flipped[i].Contains(row);
    CheckChainedFlips(due, first + row, of_row);
    PassOnIfFull(due);
  });
}

constexpr std::size_t kNanosPerChainedRow = 1;
constexpr std::size_t kNanosPerWokenChunk = 1'000;
constexpr std::size_t kWokenChunksInTask = 8;

}  // namespace

void PrepareChunk(const DueChunk& due, DueBuffers& buffers) {
  const Columns& rows = due.chunk.rows;
  DeadlineIndex& index = due.goal == Goal::kWholeTime ? due.chunk.wakes : due.chunk.cuts;
  index.TakeDueLines(static_cast<double>(due.now), rows.size(), buffers);
  for (const std::size_t line : buffers.lines)
    PrefetchForWake(*due.cohort.archetype, rows[line * kRowsPerCacheLine]);
}

// A woken entity gets its whole update and a stamp, so the kernels then find no time left for it.
void UpdateChunk(const DueChunk& due, DueBuffers& buffers) {
  if (due.goal == Goal::kPromptCuts) {
    due.chunk.cuts.TakeDueRows(static_cast<double>(due.now),
                               due.chunk.rows.column(*due.cohort.archetype->cut_column), buffers);
    WakeEntities(due, buffers.rows);
    return;
  }
  buffers.rows.clear();
  if (const auto wake = due.cohort.archetype->wake_column)
    due.chunk.wakes.TakeDueRows(static_cast<double>(due.now), due.chunk.rows.column(*wake),
                                buffers);
  WakeEntities(due, buffers.rows);
  if (!due.cohort.archetype->has_chained_rules) return;
  const auto& lod = due.cohort.archetype->lod;
  RowsByThreshold flipped;
  auto woken = buffers.rows.begin();
  for (std::size_t first = 0; first < due.chunk.rows.size(); first += simd::kTileRows) {
    while (woken != buffers.rows.end() && *woken < first) ++woken;
    // Without variable ticking, only a wake or a beat puts an entity ahead of its cohort.
    const bool has_stamps = (lod && lod->variable_ticking) || due.cohort.archetype->has_auras ||
                            (woken != buffers.rows.end() && *woken < first + simd::kTileRows);
    UpdateChainedTile(due, first, has_stamps, flipped);
  }
}

void RegenerationProcessor::Run(EntityStore& entities, FrameSpan frame,
                                const Checkpoints& checkpoints, const Workers& workers,
                                FrameEvents& events, Notices& notices, FrameStats& stats) {
  due_cohorts_.clear();
  cohorts_with_cuts_.clear();
  for (Cohort& cohort : entities.cohorts()) {
    const bool is_due = IsDue(cohort, frame);
    (is_due ? stats.chunks_due : stats.chunks_skipped) += cohort.chunks.size();
    if (is_due) {
      due_cohorts_.push_back(&cohort);
    } else if (cohort.archetype->cut_column && !IsFrozen(cohort)) {
      cohorts_with_cuts_.push_back(&cohort);
    }
  }
  stats.entities_woken +=
      UpdateDueCohorts(entities.hash(), frame.end, checkpoints, workers, events, notices);
}

std::size_t RegenerationProcessor::RunPromptCuts(EntityStore& entities, Micros beat,
                                                 const Checkpoints& checkpoints,
                                                 const Workers& workers, FrameEvents& events,
                                                 Notices& notices) {
  due_cohorts_.clear();
  cohorts_with_cuts_.clear();
  for (Cohort& cohort : entities.cohorts()) {
    if (cohort.size > 0 && !IsFrozen(cohort)) cohorts_with_cuts_.push_back(&cohort);
  }
  return UpdateDueCohorts(entities.hash(), beat, checkpoints, workers, events, notices);
}

void RegenerationProcessor::CatchUpAll(EntityStore& entities, Micros now,
                                       const Checkpoints& checkpoints, const Workers& workers,
                                       FrameEvents& events, Notices& notices) {
  due_cohorts_.clear();
  cohorts_with_cuts_.clear();
  for (Cohort& cohort : entities.cohorts()) {
    if (!IsFrozen(cohort)) due_cohorts_.push_back(&cohort);
  }
  UpdateDueCohorts(entities.hash(), now, checkpoints, workers, events, notices);
}

// Returns how many entities woke.
std::size_t RegenerationProcessor::UpdateDueCohorts(KeptHash& hash, Micros now,
                                                    const Checkpoints& checkpoints,
                                                    const Workers& workers, FrameEvents& events,
                                                    Notices& notices) {
  task_count_ = 0;
  estimated_nanos_ = 0;
  for (Cohort* cohort : due_cohorts_) {
    if (cohort->updated_at == now) continue;
    if (cohort->archetype->has_chained_rules) hash.ForgetChainedTerms(*cohort);
    AddTasks(*cohort, now, Goal::kWholeTime);
  }
  for (Cohort* cohort : cohorts_with_cuts_) AddTasks(*cohort, now, Goal::kPromptCuts);

  RunTasks(workers, task_count_, estimated_nanos_,
           [&](std::size_t i) { RunTask(tasks_[i], hash, checkpoints, now, events); });

  std::size_t woken = 0;
  for (Task& task : std::span(tasks_).first(task_count_)) {
    events.Add(task.events);
    notices.TakeFrom(task.notices);
    hash.Add(*task.cohort, task.hash_change, task.entities_woken);
    woken += task.entities_woken;
  }
  const std::uint64_t hash_of_time = HashOfTime(now);
  for (Cohort* cohort : due_cohorts_) {
    cohort->updated_at = now;
    hash.SetAllUpdatedAt(*cohort, hash_of_time);
  }
  return woken;
}

std::size_t RegenerationProcessor::BufferBytes() const {
  std::size_t bytes = 0;
  for (const Task& task : tasks_) bytes += BytesOfBuffers(task.events) + task.notices.bytes();
  return bytes;
}

void RegenerationProcessor::AddTasks(Cohort& cohort, Micros now, Goal goal) {
  const bool chained = cohort.archetype->has_chained_rules && goal == Goal::kWholeTime;
  Task* task = nullptr;
  for (Chunk& chunk : cohort.chunks) {
    const DeadlineIndex& index = goal == Goal::kWholeTime ? chunk.wakes : chunk.cuts;
    if (!chained && !index.AnyDue(static_cast<double>(now))) continue;
    if (task == nullptr || task->chunks.size() == (chained ? 1 : kWokenChunksInTask)) {
      if (task_count_ == tasks_.size()) tasks_.emplace_back();
      task = &tasks_[task_count_++];
      task->cohort = &cohort;
      task->goal = goal;
      task->chunks.clear();
    }
    task->chunks.push_back(&chunk);
    estimated_nanos_ += chained ? chunk.rows.size() * kNanosPerChainedRow : kNanosPerWokenChunk;
  }
}

void RegenerationProcessor::RunTask(Task& task, const KeptHash& hash,
                                    const Checkpoints& checkpoints, Micros now,
                                    FrameEvents& events) const {
  Recycle(task.events, /*kept_bytes=*/std::min(2 * task.cohort->size, kHugePageBytes));
  task.entities_woken = 0;
  task.hash_change = {};
  const std::size_t max_events = events.limit() / (2 * task_count_);
  const auto due = [&](std::size_t i) {
    return DueChunk{*task.cohort, *task.chunks[i],  checkpoints, now,
                    task.goal,    task.events,      max_events,  events,
                    hash,         task.hash_change, task.notices};
  };
  // One chunk ahead, so that its cells arrive during the work on this one.
  PrepareChunk(due(0), task.buffers[0]);
  for (std::size_t i = 0; i < task.chunks.size(); ++i) {
    if (i + 1 < task.chunks.size()) PrepareChunk(due(i + 1), task.buffers[(i + 1) % 2]);
    UpdateChunk(due(i), task.buffers[i % 2]);
    task.entities_woken += task.buffers[i % 2].rows.size();
  }
}

}  // namespace tickwell
