#include "engine/plans/spawn_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/entity/stacking.h"
#include "engine/entity/write.h"
#include "engine/plans/request_checks.h"
#include "engine/types.h"

namespace tickwell {
namespace {

void CheckRange(const Range& range, const FieldPath& path, Problems& problems) {
  const bool min_is_usable = CheckNumber(problems, path / "min", range.min);
  const bool max_is_usable = CheckNumber(problems, path / "max", range.max);
  if (min_is_usable && max_is_usable && range.min > range.max) {
    AddError(problems, path / "min", "{} is above the max of {}; swap them", range.min, range.max);
  }
}

void CheckScatteredPositions(const SpawnCommand& command, const FieldPath& path,
                             Problems& problems) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const std::optional<Range>& range = command.scatter.position[axis];
    if (!range) continue;
    CheckRange(*range, path / kAxisNames[axis], problems);
    if (!command.positions[axis].empty()) {
      AddError(problems, path / kAxisNames[axis], "is in `positions` too; remove one of the two");
    }
  }
}

void ResolveRanges(const CompiledConfig& config, const std::vector<AttributeRange>& ranges,
                   const FieldPath& path, SpawnPlan& plan, Problems& problems) {
  if (!CheckCount(problems, path, ranges.size(), kMaxColumnsInRequest)) return;
  std::bitset<kMaxAttributes> given;
  for (const SlotColumn& column : plan.columns) given.set(column.slot);
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto& [name, range] = ranges[i];
    CheckRange(range, path[i], problems);
    const auto slot = config.attributes.Find(name, path[i] / "attribute", problems);
    if (!slot) continue;
    if (given[*slot]) {
      AddError(problems, path[i] / "attribute", "{} has values already; give it once",
               Quoted(name));
    }
    given.set(*slot);
    plan.ranges.emplace_back(*slot, range);
  }
}

void CheckKeys(const SpawnCommand& command, const FieldPath& path, Problems& problems) {
  const std::vector<std::string>& keys = command.keys;
  if (!keys.empty() && keys.size() != command.count) {
    AddError(problems, path, "has {} keys for {} entities; give one for each", keys.size(),
             command.count);
    return;
  }
  std::unordered_set<std::string_view> seen;
  for (std::size_t i = 0; i < keys.size() && !problems.IsHopeless(); ++i) {
    if (const auto fault = NameFault(keys[i])) {
      AddError(problems, path[i], "{}", *fault);
    } else if (!seen.insert(keys[i]).second) {
      AddError(problems, path[i], "{} is given twice; a key names one entity", Quoted(keys[i]));
    }
  }
}

void CheckNoneDespawns(const CompiledConfig& config, const SpawnCommand& command,
                       const SpawnPlan& plan, EntityId first_id, const FieldPath& path,
                       Problems& problems) {
  const Archetype& archetype = *plan.archetype;
  if (std::ranges::none_of(archetype.thresholds, &Threshold::despawn)) return;
  const RowMaker maker(config.attributes, command, plan, first_id);
  std::vector<double> cells(archetype.column_count);
  const Row row(cells.data(), 1);
  const bool all_are_alike =
      plan.ranges.empty() && std::ranges::all_of(command.attributes, [](const auto& column) {
        return column.values.size() <= 1;
      });
  for (std::size_t i = 0; i < (all_are_alike ? 1 : command.count); ++i) {
    row.set_id(first_id + i);
    maker.Fill(row, 1);
    for (const Threshold& threshold : archetype.thresholds) {
      const double value = row.attribute(threshold.attribute);
      if (!threshold.despawn || !ComparisonOf(threshold, row, archetype.semantics).HoldsFor(value))
        continue;
      AddError(problems, path / "attributes",
               "with {} at {}, the new entity would start inside {}, which despawns; give it "
               "another value",
               Quoted(config.attributes.names()[threshold.attribute]), value,
               Quoted(threshold.name));
      return;
    }
  }
}

}  // namespace

void Occupancy::Count(const Archetype& archetype, std::size_t count) {
  // Beside its row, an entity has its place and, with LOD, a recheck and an entry in an octree.
  const std::size_t other_bytes = BytesOfPlace(archetype) + (archetype.lod ? 24 : 0);
  entities += count;
  bytes += count * (archetype.column_count * sizeof(double) + other_bytes);
}

void Occupancy::CountRoutes(std::size_t count, std::size_t waypoints) {
  // With its entries in the other columns of its table, and their room to grow.
  constexpr std::size_t kBytesOfRoute = sizeof(Route) + 24;
  if (waypoints > 0) bytes += count * (kBytesOfRoute + Route::BytesFor(waypoints));
}

Occupancy OccupancyOf(const EntityStore& entities) {
  Occupancy occupancy{.next_id = entities.next_id()};
  for (const Cohort& cohort : entities.cohorts()) occupancy.Count(*cohort.archetype, cohort.size);
  return occupancy;
}

void CheckRoom(const Occupancy& occupancy, std::uint32_t count, const FieldPath& path,
               Problems& problems) {
  if (occupancy.entities > kMaxEntities) {
    AddPastLimit(problems, path,
                 fmt::format("{} more would pass the limit of {} entities in a world; "
                             "spawn fewer, or use another world",
                             count, kMaxEntities));
  } else if (occupancy.bytes > kMaxEntityBytes) {
    AddPastLimit(problems, path,
                 fmt::format("{} more would pass the limit of {} GiB of entities in a "
                             "world; spawn fewer, or use fewer attributes",
                             count, kMaxEntityBytes >> 30));
  } else if (occupancy.next_id > EntityId{kMaxId} + 1) {
    AddPastLimit(
        problems, path,
        fmt::format("{} more would pass the limit of {} ids in a world's life; use another world",
                    count, kMaxId));
  }
}

SpawnPlan PlanSpawn(const CompiledConfig& config, const SpawnCommand& command, Occupancy& occupancy,
                    const FieldPath& path, Problems& problems) {
  SpawnPlan plan;
  plan.archetype = config.FindArchetype(command.entity_config, path / "entity_config", problems);
  CheckPositions(command.positions, command.count, path / "positions", problems);
  plan.columns =
      ResolveColumns(config, command.attributes, command.count, path / "attributes", problems);
  CheckScatteredPositions(command, path / "scatter", problems);
  ResolveRanges(config, command.scatter.attributes, path / "scatter.attributes", plan, problems);
  CheckKeys(command, path / "keys", problems);
  CheckRoute(command.walk, command.count, path / "walk", problems);
  if (plan.archetype == nullptr) return plan;

  if (!plan.archetype->movement && !command.walk.waypoints.empty()) {
    AddError(problems, path / "walk", "entity config {} cannot walk; give it `movement: {{}}`",
             Quoted(plan.archetype->name));
  }
  if (!plan.archetype->has_attributes && (!plan.columns.empty() || !plan.ranges.empty())) {
    AddError(problems, path / "attributes",
             "entity config {} has no attributes trait; give no values, or add the trait",
             Quoted(plan.archetype->name));
  }
  const EntityId first_id = std::exchange(occupancy.next_id, occupancy.next_id + command.count);
  occupancy.Count(*plan.archetype, command.count);
  occupancy.CountRoutes(command.count, command.walk.waypoints.size());
  CheckRoom(occupancy, command.count, path / "count", problems);
  if (!problems.HasErrors()) CheckNoneDespawns(config, command, plan, first_id, path, problems);
  return plan;
}

RowMaker::RowMaker(const AttributeCatalog& attributes, const SpawnCommand& command,
                   const SpawnPlan& plan, EntityId first_id)
    : attributes_(attributes),
      command_(command),
      plan_(plan),
      first_id_(first_id),
      starting_instances_(StartingInstances(*plan.archetype, 0)) {
  const std::uint64_t seed = command.scatter.seed.value_or(ToNumber(first_id));
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (const auto& range = command.scatter.position[axis]) {
      scattered_axes_.emplace_back(axis, RandomColumn(seed, axis, *range));
    }
  }
  for (const auto& [slot, range] : plan.ranges) {
    scattered_slots_.emplace_back(slot, RandomColumn(seed, kAxes + slot, range));
  }
}

Position RowMaker::PositionOf(EntityId id) const {
  const std::size_t index = ToNumber(id) - ToNumber(first_id_);
  Position position{};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!command_.positions[axis].empty())
      position[axis] = WithoutNegativeZero(ValueInRow(command_.positions[axis], index));
  }
  for (const auto& [axis, values] : scattered_axes_)
    position[axis] = WithoutNegativeZero(values[index]);
  return position;
}

template <typename ValueOf>
void RowMaker::FillColumn(Row rows, std::size_t count, Slot slot, const ValueOf& value_of) const {
  for (std::size_t i = 0; i < count; ++i) {
    (rows + i).attribute(slot) =
        WithoutNegativeZero(value_of(ToNumber((rows + i).id()) - ToNumber(first_id_)));
  }
}

void RowMaker::Fill(Row rows, std::size_t count) const {
  if (!plan_.archetype->has_attributes) return;
  const std::vector<double>& initial = plan_.archetype->initial;
  for (Slot slot = 0; slot < initial.size(); ++slot)
    std::fill_n(&rows.attribute(slot), count, initial[slot]);
  for (const SlotColumn& given : plan_.columns) {
    FillColumn(rows, count, given.slot,
               [&](std::size_t index) { return ValueInRow(given.values, index); });
  }
  for (const auto& [slot, column] : scattered_slots_)
    FillColumn(rows, count, slot, [values = column](std::size_t index) { return values[index]; });
  for (const Stat& stat : plan_.archetype->stats) {
    std::copy_n(&rows.attribute(stat.slot), count, &rows[stat.base_column]);
    for (std::size_t i = 0; i < count; ++i)
      WorkOutStat(stat, *plan_.archetype, starting_instances_.items(), rows + i);
  }
  attributes_.ClampAll(rows, count);
}

}  // namespace tickwell
