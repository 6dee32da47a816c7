// The update of one entity, in plain scalar code. It serves wakes, catch-up, tier changes and
// projection alike, and the column kernels must agree with it to the bit.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "engine/base/event_list.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/work_budget.h"
#include "engine/event.h"
#include "engine/types.h"

namespace tickwell {

// The earliest pulse and ends among an entity's instances.
struct NextInstants {
  Micros pulse = kNever;
  Micros end = kNever;
  Micros end_with_stats = kNever;
};

// Consumes the entity's pending time up to `time`, or until a threshold despawns it. The update is
// cut at each pulse, at an arrival and wherever a rate changes, so that its result does not depend
// on how long it is.
void Advance(MutableEntity& entity, Micros time, std::vector<Event>& events);

// Each frame takes a prompt entity through its cuts, even if its tier is not due. It then goes only
// as far as its last cut, or the one at which it stops being prompt.
enum class Goal : std::uint8_t { kWholeTime, kPromptCuts };

// Advance, one part at a time, for an update that may take long. A part runs from cut to cut.
class Update {
 public:
  // Tests can flip millions of times in one update. Past this many events, one of each type stands
  // for the rest, as under a frame's limit on events.
  static constexpr std::size_t kMaxWholeEvents = 16'384;

  // What an update carries from one part to the next, beside its entity and its events.
  struct Progress {
    Micros cuts_counted_from = 0;  // Its start, or its last pulse.
    // For the cut limit, a prompt entity's cuts are one update and the rest of its time another.
    bool is_prompt = false;
    Micros prompt_until = kNever;  // Once it is not.
    std::size_t cuts = 0;
    std::size_t pulses = 0;  // That were made one by one.
    bool has_reached_limit = false;
    std::size_t max_whole_events = kMaxWholeEvents;
    // The index among the update's events of each that stands for others, or 0.
    std::array<std::size_t, kFoldedTypes.size()> folded_events{};

    bool has_folded() const { return folded_events != decltype(folded_events){}; }
  };

  Update(MutableEntity& entity, Micros time, std::vector<Event>& events)
      : Update(entity, time, events, events.size(), {entity.updated_at, entity.is_prompt()}) {}
  // Goes on with one that has come this far, and whose events start at `first_event`.
  Update(MutableEntity& entity, Micros time, std::vector<Event>& events, std::size_t first_event,
         const Progress& progress)
      : entity_(entity),
        time_(time),
        events_(events),
        first_event_(first_event),
        progress_(progress) {}

  bool is_done() const { return entity_.updated_at >= time_ || entity_.is_despawned; }
  const Progress& progress() const { return progress_; }

  // Each runs one part and returns its cost. RunPartBeforeEnd returns 0 instead of running the last
  // part, so the state that it leaves is also a valid start for any longer update.
  Cost RunPart();
  Cost RunPartBeforeEnd(Goal goal);
  void Finish();
  void FinishPromptCuts();

 private:
  struct Part;
  class DuePulses;

  Part FindPart() const;
  Part NextPart();
  void EndPromptCuts();
  Cost Run(const Part& part);
  Cost TrySeries();
  void MarkDuePulses(Micros to, DuePulses& due);
  void MakePulses(const DuePulses& due);
  std::size_t FinishActions();
  void ReportLimit();
  void FoldEventsFrom(std::size_t first);

  MutableEntity& entity_;
  Micros time_;
  std::vector<Event>& events_;
  std::size_t first_event_;
  Progress progress_;
  std::size_t next_series_at_ = progress_.pulses + 4;  // A short update never tries one.
};

// When a threshold or a condition on one of its runs will next flip, an instance pulse or end, or
// its route end. Until then, Advance has nothing to do but for chained rules.
Micros NextChange(const MutableEntity& entity);

// When a frame must next run Advance on the entity, because the column kernels are not enough.
Micros NextWake(const MutableEntity& entity);

// Its next cut if it is prompt, and otherwise kNever.
Micros NextPromptCut(const MutableEntity& entity);

// Ends the route of an entity that has covered it. `now` is the time of the event.
void Arrive(MutableEntity& entity, Micros now, std::vector<Event>& events);

// Fills in the stamp, the wake time and the next cut, which follow from the rest of a row.
void SetDerivedCells(const MutableEntity& entity);

// Discards the entity's pending time up to `time`, as if it had never passed.
void SkipTime(MutableEntity& entity, Micros time);
// Like SkipTime, but `time` is on another world's clock, and so may be earlier.
void ChangeClock(MutableEntity& entity, Micros time);

}  // namespace tickwell
