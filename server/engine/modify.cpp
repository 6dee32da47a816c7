#include "engine/modify.h"

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <span>

#include "engine/limits.h"
#include "engine/lod/schedule.h"
#include "engine/names.h"
#include "engine/regeneration/entity_state.h"
#include "engine/regeneration/update.h"
#include "engine/request_checks.h"

namespace tickwell {
namespace {

// What a command writes to each of its entities.
struct Writes {
  std::vector<SlotColumn> set;
  std::vector<SlotColumn> add;
  std::bitset<kMaxAttributes> slots;

  bool BeginNewRunOf(const Rule& rule) const {
    return slots[rule.target] || (rule.rate_attribute && slots[*rule.rate_attribute]);
  }
};

Result<Writes> ResolveWrites(const CompiledConfig& config, const ModifyCommand& command) {
  Problems problems;
  const std::size_t rows = command.ids.size();
  Writes writes{.set = ResolveColumns(config, command.set, rows, FieldPath("set"), problems),
                .add = ResolveColumns(config, command.add, rows, FieldPath("add"), problems)};
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  for (const SlotColumn& column : writes.set) writes.slots.set(column.slot);
  for (const SlotColumn& column : writes.add) writes.slots.set(column.slot);
  return writes;
}

Status CheckHaveAttributes(const EntityStore& entities, std::span<const EntityId> ids) {
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const EntityTemplate& kind = entities[ids[i]].kind();
    if (kind.has_attributes) continue;
    return InvalidArgument(
        "ids[{}]: entity {} is a {}, which has no attributes trait; leave it out", i,
        ToNumber(ids[i]), Quoted(kind.name));
  }
  return {};
}

// So that time the entity was owed can't heal the hit that follows.
void CatchUp(const Entity& entity, Micros now, std::vector<Event>& events) {
  const auto& lod = entity.kind().lod;
  if (!lod || !lod->catch_up_on_write || IsFrozen(entity.cohort)) return;
  const std::size_t first_event = events.size();
  UpdateEntity(entity, now, events);
  SortEvents(std::span(events).subspan(first_event));
}

// Afterwards the target's cell holds its present value, ready to be written.
void BeginNewRun(const Rule& rule, const EntityState& state, Row row) {
  const double value = state.Value(rule.target);
  row.set_time(*rule.anchor_column, state.updated_at - state.Remainder(rule));
  row.attribute(rule.target) = value;
}

void WriteCells(const Writes& writes, std::size_t index, const AttributeCatalog& attributes,
                Row row) {
  for (const auto& [slot, values] : writes.set) row.attribute(slot) = ValueInRow(values, index);
  for (const auto& [slot, values] : writes.add) row.attribute(slot) += ValueInRow(values, index);
  for (const auto* columns : {&writes.set, &writes.add}) {
    for (const auto& [slot, values] : *columns) {
      row.attribute(slot) = attributes[slot].bounds.Clamp(row.attribute(slot));
    }
  }
}

void Write(const World& world, const Entity& entity, const Writes& writes, std::size_t index,
           std::vector<Event>& events) {
  const EntityTemplate& kind = entity.kind();
  const EntityState state{kind, entity.row(), entity.updated_at()};
  const auto is_affected = [&](const Threshold& threshold) {
    const Rule* rule = kind.RunFor(threshold.attribute);
    return writes.slots[threshold.attribute] || (rule != nullptr && writes.BeginNewRunOf(*rule));
  };
  // Most writes can move no threshold, and need not load the cells that thresholds watch.
  const bool checks_thresholds = std::ranges::any_of(kind.thresholds, is_affected);
  const Truths before = checks_thresholds ? state.ThresholdTruths() : Truths();

  for (const Rule& rule : kind.rules) {
    if (!rule.chained && writes.BeginNewRunOf(rule)) BeginNewRun(rule, state, entity.row());
  }
  WriteCells(writes, index, world.config.attributes, entity.row());

  if (!checks_thresholds) return;
  ReportFlips(state, before, [&](const Threshold&) { return world.time; }, events);
  ScheduleWake(entity, state.updated_at);
}

}  // namespace

Result<std::vector<Event>> Modify(World& world, const ModifyCommand& command) {
  TICKWELL_ASSIGN_OR_RETURN(const Writes writes, ResolveWrites(world.config, command));
  TICKWELL_RETURN_IF_ERROR(CheckEntitiesExist(world.entities, command.ids));
  if (writes.slots.any())
    TICKWELL_RETURN_IF_ERROR(CheckHaveAttributes(world.entities, command.ids));

  std::vector<Event> events;
  for (std::size_t i = 0; i < command.ids.size(); ++i) {
    const Entity entity = world.entities[command.ids[i]];
    CatchUp(entity, world.time, events);
    Write(world, entity, writes, i, events);
  }
  for (Event& event : events) event.tick = world.tick;
  return events;
}

}  // namespace tickwell
