#include "engine/processors/regeneration/regeneration_processor.h"

#include <span>

#include "engine/base/buffers.h"
#include "engine/base/parallel.h"
#include "engine/storage/hash_terms.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosPerChainedRow = 1;
constexpr std::size_t kNanosPerWokenChunk = 1'000;
constexpr std::size_t kWokenChunksInTask = 16;

}  // namespace

void RegenerationProcessor::Run(EntityStore& entities, FrameSpan frame,
                                const PreparedUpdates* prepared, const Workers& workers,
                                FrameEvents& events, FrameStats& stats) {
  KeptHash& hash = entities.hash();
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
    if (frame.end == cohort.updated_at) continue;
    if (cohort.kind->has_chained_rules) hash.ForgetChainedTerms(cohort);
    AddTasks(cohort, frame.end);
  }

  RunTasks(workers, task_count_, estimated_nanos_,
           [&](std::size_t i) { RunTask(tasks_[i], hash, prepared, frame.end, events); });

  for (const Task& task : std::span(tasks_).first(task_count_)) {
    events.Add(task.events);
    hash.Add(*task.cohort, task.hash_change, task.entities_woken);
    stats.entities_woken += task.entities_woken;
  }
  const std::uint64_t hash_of_time = HashOfTime(frame.end);
  for (Cohort* cohort : due_cohorts_) {
    cohort->updated_at = frame.end;
    hash.SetAllUpdatedAt(*cohort, hash_of_time);
  }
}

std::size_t RegenerationProcessor::BufferBytes() const {
  std::size_t bytes = 0;
  for (const Task& task : tasks_) bytes += BytesOfBuffers(task.events);
  return bytes;
}

void RegenerationProcessor::AddTasks(Cohort& cohort, Micros now) {
  const bool chained = cohort.kind->has_chained_rules;
  Task* task = nullptr;
  for (Chunk& chunk : cohort.chunks) {
    if (!chained && !chunk.wakes.AnyDue(static_cast<double>(now))) continue;
    if (task == nullptr || task->chunks.size() == (chained ? 1 : kWokenChunksInTask)) {
      if (task_count_ == tasks_.size()) tasks_.emplace_back();
      task = &tasks_[task_count_++];
      task->cohort = &cohort;
      task->chunks.clear();
    }
    task->chunks.push_back(&chunk);
    estimated_nanos_ += chained ? chunk.rows.size() * kNanosPerChainedRow : kNanosPerWokenChunk;
  }
}

void RegenerationProcessor::RunTask(Task& task, const KeptHash& hash,
                                    const PreparedUpdates* prepared, Micros now,
                                    FrameEvents& events) const {
  Recycle(task.events);
  task.entities_woken = 0;
  task.hash_change = {};
  const std::size_t most_events = events.limit() / (2 * task_count_);
  const auto due = [&](std::size_t i) {
    return DueChunk{*task.cohort, *task.chunks[i], prepared, now, task.events, most_events, events,
                    hash,         task.hash_change};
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
