#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/base/event_list.h"
#include "engine/hosting.h"
#include "engine/processors/checkpoints.h"
#include "engine/processors/notices.h"
#include "engine/storage/cohort.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/kept_hash.h"

namespace tickwell {

// A chunk that is due, before its cohort's clock is moved on to `now`. Or else one that only has
// prompt entities with cuts to make.
struct DueChunk {
  Cohort& cohort;
  Chunk& chunk;
  const Checkpoints& checkpoints;
  Micros now;
  Goal goal;
  // This thread's buffer, which is flushed to `frame_events` once it holds over `max_events`.
  std::vector<Event>& events;
  std::size_t max_events;
  FrameEvents& frame_events;
  // Threads share `hash`, so each adds up its changes in its own `hash_change`.
  const KeptHash& hash;
  HashSums& hash_change;
  Notices& notices;
};

// Comes first. It finds where entities wake, and starts to load them.
void PrepareChunk(const DueChunk& due, DueBuffers& buffers);

// The entity loop. It updates the entities whose wake time has come, and applies chained rules to
// the rest. It leaves the woken rows in the buffers. Threads may run it on different chunks.
void UpdateChunk(const DueChunk& due, DueBuffers& buffers);

// Updates the entities that are due in a frame. For most that means advancing their cohort's clock.
// It touches only the entities whose wake time has come, and the columns of chained rules. In the
// other cohorts, it takes the prompt entities through their cuts.
class RegenerationProcessor {
 public:
  // Appends the frame's events in no particular order.
  void Run(EntityStore& entities, FrameSpan frame, const Checkpoints& checkpoints,
           const Workers& workers, FrameEvents& events, Notices& notices, FrameStats& stats);

  // Only takes the prompt entities through their cuts up to a beat. Returns how many had any.
  std::size_t RunPromptCuts(EntityStore& entities, Micros beat, const Checkpoints& checkpoints,
                            const Workers& workers, FrameEvents& events, Notices& notices);

  // Likewise for every entity that is not frozen, whether or not it is due.
  void CatchUpAll(EntityStore& entities, Micros now, const Checkpoints& checkpoints,
                  const Workers& workers, FrameEvents& events, Notices& notices);

  // The memory that it keeps from frame to frame for events.
  std::size_t BufferBytes() const;

 private:
  // The work on some chunks of one cohort. Tasks are kept from frame to frame for the sake of their
  // buffers. Each has cache lines of its own, since threads work on neighbours.
  struct alignas(64) Task {
    Cohort* cohort = nullptr;
    Goal goal = Goal::kWholeTime;
    std::vector<Chunk*> chunks;
    std::array<DueBuffers, 2> buffers;
    std::vector<Event> events;
    std::size_t entities_woken = 0;
    HashSums hash_change;
    Notices notices;
  };

  std::size_t UpdateDueCohorts(KeptHash& hash, Micros now, const Checkpoints& checkpoints,
                               const Workers& workers, FrameEvents& events, Notices& notices);
  void AddTasks(Cohort& cohort, Micros now, Goal goal);
  void RunTask(Task& task, const KeptHash& hash, const Checkpoints& checkpoints, Micros now,
               FrameEvents& events) const;

  std::vector<Task> tasks_;
  std::size_t task_count_ = 0;
  std::size_t estimated_nanos_ = 0;
  std::vector<Cohort*> due_cohorts_;
  std::vector<Cohort*> cohorts_with_cuts_;
};

}  // namespace tickwell
