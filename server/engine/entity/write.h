// The kinds of write: a command's, a pulse's, an action's, an aura's, and the one that removes
// ended instances at the instant of a pulse. Each is made as of the entity's last update.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "engine/base/row.h"
#include "engine/entity/instance.h"
#include "engine/entity/mutable_entity.h"
#include "engine/entity/stacking.h"
#include "engine/event.h"
#include "engine/rules/archetype.h"
#include "engine/rules/attribute_catalog.h"
#include "engine/rules/effect.h"
#include "engine/types.h"

namespace tickwell {

// Clamps the stat's base, and sets its value from that and the instances that count.
void WorkOutStat(const Stat& stat, const Archetype& archetype, std::span<const Instance> instances,
                 Row row);

// Reads a column that holds one value for all rows, or one per row.
inline double ValueInRow(std::span<const double> column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

struct SlotColumn {
  Slot slot = 0;
  Column column = 0;  // Where the values go: the attribute's own, or a stat's base.
  std::span<const double> values;
};

// What a command writes to each of its entities, with its names resolved.
struct Writes {
  std::vector<SlotColumn> set;
  std::vector<SlotColumn> add;
  WrittenSlots written;  // By `set` and `add`.

  std::vector<EffectIndex> remove_effects;
  std::span<const std::string> remove_sources;
  std::vector<EffectToReduce> reduce_effects;
  std::vector<EffectToApply> apply_effects;
  Name source;

  bool ChangesEffects() const {
    return !remove_effects.empty() || !remove_sources.empty() || !reduce_effects.empty() ||
           !apply_effects.empty();
  }
};

// Gives a walker the pace that its speed and its cells now make. Returns whether that is another.
bool FollowSpeed(MutableEntity& entity);

// In all of these, `now` is the time of the events.

// Writes row `index` of the columns, and runs the actions that this sets off. Returns whether the
// entity's next wake may have moved.
bool Write(MutableEntity& entity, const Writes& writes, std::size_t index, Micros now,
           std::vector<Event>& events);

// One effect that an aura gives.
struct Grant {
  const Effect* effect = nullptr;
  double strength = 1;
  Name source;
  bool is_reported = true;

  bool Matches(const Instance& instance) const {
    return instance.effect == effect->index && instance.strength == strength &&
           instance.source == source;
  }
};

// Leaves the entity with just these granted effects, and runs the actions that this sets off.
// Returns as Write does.
bool WriteGrants(MutableEntity& entity, std::span<const Grant* const> grants, Micros now,
                 std::vector<Event>& events);

// These two only queue their actions, since those wait for all else at their instant.
void WritePulse(MutableEntity& entity, const Instance& instance, std::vector<Event>& events);
void WriteEnds(MutableEntity& entity, std::vector<Event>& events);

// Queues the actions of the instances whose time has run out.
void QueueEnds(MutableEntity& entity);

struct ActionsRun {
  std::size_t count = 0;
  bool has_dropped = false;  // Some, for kMaxFurtherActions.
};

// Works off the entity's queue of actions.
ActionsRun RunActions(MutableEntity& entity, Micros now, std::vector<Event>& events);
// The same outside an update, with an event if it drops any.
void RunActionsAndReport(MutableEntity& entity, Micros now, std::vector<Event>& events);

// A threshold check alone, for an entity whose truths were `before` under other semantics, or that
// has just gone offline or come back.
void CheckAgain(MutableEntity& entity, ThresholdSet before, std::vector<Event>& events);

}  // namespace tickwell
