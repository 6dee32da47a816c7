// A long frame over fast pulses can take minutes, and a frame cannot stop half way. So its long
// updates can be made ahead of it, on copies, a slice at a time. The world does not change
// meanwhile, so other work can go on in between, and giving up needs no undoing. The frame then
// only takes the results over. They are the same as without any of this.
#pragma once

#include <cstddef>
#include <optional>
#include <unordered_map>
#include <vector>

#include "engine/base/event_limit.h"
#include "engine/entity/advance.h"
#include "engine/entity/entity_record.h"
#include "engine/entity/mutable_entity.h"
#include "engine/event.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/schedule.h"
#include "engine/units.h"

namespace tickwell {

class PreparedUpdates {
 public:
  struct Options {
    Micros shortest_pulse_period = kNever;
    std::size_t event_limit = kNoEventLimit;
    std::size_t most_bytes = 0;  // Updates that do not fit are left to the frame.
  };

  // Chooses the updates. Nothing may change the entities until the frame has run.
  PreparedUpdates(const EntityStore& entities, FrameSpan frame, const Options& options);

  // Does up to about a millisecond of the work. Returns whether all is done.
  bool Continue(const EntityStore& entities);

  // Does what Advance would, if this has that update. Threads may call it at once.
  bool TakeOver(MutableEntity& entity, Micros time, std::vector<Event>& events) const;

  std::size_t bytes() const { return bytes_; }

 private:
  // Its members refer to each other, so it stays where it is made.
  struct Prepared {
    Prepared(const ConstEntity& original, Micros time);

    EntityRecord record;
    MutableEntity entity;
    std::vector<Event> events;
    Update update;
  };

  void Finish(Prepared& prepared);

  Micros time_;
  std::vector<EntityId> waiting_;  // Descending, since events are folded in the order of ids.
  std::unordered_map<EntityId, Prepared> updates_;
  EventFolder folder_;
  std::size_t bytes_ = 0;
};

// Advance, for a frame that may have been prepared.
inline void AdvanceInFrame(const PreparedUpdates* prepared, MutableEntity& entity, Micros time,
                           std::vector<Event>& events) {
  if (prepared == nullptr || !prepared->TakeOver(entity, time, events))
    Advance(entity, time, events);
}

}  // namespace tickwell
