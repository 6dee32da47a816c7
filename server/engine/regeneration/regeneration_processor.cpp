#include "engine/regeneration/regeneration_processor.h"

#include <algorithm>
#include <array>
#include <span>

#include "engine/buffers.h"
#include "engine/limits.h"
#include "engine/regeneration/tile_update.h"
#include "engine/regeneration/update.h"
#include "engine/simd/kernels.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosPerChainedRow = 1;
constexpr std::size_t kNanosPerWokenChunk = 1'000;

// Grows the buffer ahead of an entity loop, so that the loop itself allocates nothing.
void MakeRoom(std::vector<Event>& events, std::size_t more) {
  const std::size_t needed = events.size() + more;
  if (needed > events.capacity()) events.reserve(std::max(needed, 2 * events.capacity()));
}

void WakeEntities(Cohort& cohort, Chunk& chunk, Micros now, std::vector<std::uint16_t>& woken_rows,
                  std::vector<Event>& events) {
  const EntityTemplate& kind = *cohort.kind;
  chunk.wakes.TakeDue({&chunk.rows[0][*kind.wake_column], chunk.rows.size()}, now, woken_rows);
  MakeRoom(events, woken_rows.size() * kind.thresholds.size());
  for (const std::size_t row : woken_rows) UpdateEntity({cohort, chunk, row}, now, events);
}

bool WatchesChainedRule(const EntityTemplate& kind, const Threshold& threshold) {
  const Rule* rule = kind.RuleFor(threshold.attribute);
  return rule != nullptr && rule->chained;
}

void UpdateChainedTile(const Cohort& cohort, Row rows, std::size_t count, Micros now,
                       std::span<simd::RowSet> held_before, std::vector<Event>& events) {
  const EntityTemplate& kind = *cohort.kind;
  const auto rows_inside = [&](const Threshold& threshold) {
    return simd::Compare(threshold.test, &rows.attribute(threshold.attribute), count);
  };
  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    if (WatchesChainedRule(kind, kind.thresholds[i]))
      held_before[i] = rows_inside(kind.thresholds[i]);
  }

  ApplyRulesToTile(kind, rows, count, UpdateTimes(kind, rows, cohort.updated_at), now);

  for (std::size_t i = 0; i < kind.thresholds.size(); ++i) {
    const Threshold& threshold = kind.thresholds[i];
    if (!WatchesChainedRule(kind, threshold)) continue;
    simd::RowSet flipped = rows_inside(threshold);
    flipped ^= held_before[i];
    if (flipped.empty()) continue;
    MakeRoom(events, flipped.size());
    flipped.ForEach([&](std::size_t row) {
      events.push_back({.id = (rows + row).id(),
                        .threshold = &threshold,
                        .entered = !held_before[i].Contains(row),
                        .value = (rows + row).attribute(threshold.attribute),
                        .time = now});
    });
  }
}

void UpdateChainedRules(const Cohort& cohort, Chunk& chunk, Micros now,
                        std::vector<Event>& events) {
  std::array<simd::RowSet, kMaxThresholds> held_before;
  for (std::size_t first = 0; first < chunk.rows.size(); first += simd::kTileRows) {
    const std::size_t count = std::min(simd::kTileRows, chunk.rows.size() - first);
    UpdateChainedTile(cohort, chunk.rows[first], count, now, held_before, events);
  }
}

}  // namespace

// A woken entity gets its whole update and a stamp, so the kernels then find no time left for it.
void RegenerationProcessor::Task::Run(Micros now) {
  woken_rows.clear();
  Recycle(events);
  if (chunk->wakes.AnyDue(now)) WakeEntities(*cohort, *chunk, now, woken_rows, events);
  if (cohort->kind->has_chained_rules) UpdateChainedRules(*cohort, *chunk, now, events);
}

void RegenerationProcessor::Run(EntityStore& entities, FrameSpan frame, const Workers& workers,
                                std::vector<Event>& events, FrameStats& stats) {
  task_count_ = 0;
  estimated_nanos_ = 0;
  due_cohorts_.clear();
  for (Cohort& cohort : entities.cohorts()) {
    if (!IsDue(cohort, frame)) {
      stats.chunks_skipped += cohort.chunks.size();
      continue;
    }
    stats.chunks_due += cohort.chunks.size();
    due_cohorts_.push_back(&cohort);
    if (frame.end > cohort.updated_at) AddTasks(cohort, frame.end);
  }

  workers.Run(task_count_, estimated_nanos_, [&](std::size_t i) { tasks_[i].Run(frame.end); });

  for (Cohort* cohort : due_cohorts_) cohort->updated_at = frame.end;
  for (const Task& task : std::span(tasks_).first(task_count_)) {
    events.insert(events.end(), task.events.begin(), task.events.end());
    stats.entities_woken += task.woken_rows.size();
  }
}

void RegenerationProcessor::AddTasks(Cohort& cohort, Micros now) {
  const bool chained = cohort.kind->has_chained_rules;
  for (Chunk& chunk : cohort.chunks) {
    if (!chained && !chunk.wakes.AnyDue(now)) continue;
    if (task_count_ == tasks_.size()) tasks_.emplace_back();
    Task& task = tasks_[task_count_++];
    task.cohort = &cohort;
    task.chunk = &chunk;
    estimated_nanos_ += chained ? chunk.rows.size() * kNanosPerChainedRow : kNanosPerWokenChunk;
  }
}

}  // namespace tickwell
