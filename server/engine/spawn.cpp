#include "engine/spawn.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/random_column.h"
#include "engine/regeneration/update.h"
#include "engine/request_checks.h"
#include "engine/spawn_plan.h"

namespace tickwell {
namespace {

Population CountPopulation(const EntityStore& entities) {
  Population population;
  for (const Cohort& cohort : entities.cohorts()) population.Add(*cohort.kind, cohort.size);
  return population;
}

// Writes the rows of one batch.
class RowMaker {
 public:
  RowMaker(const World& world, const SpawnCommand& command, const SpawnPlan& plan)
      : attributes_(world.config.attributes), command_(command), plan_(plan), now_(world.time) {
    const std::uint64_t seed = command.scatter.seed.value_or(ToNumber(world.entities.next_id()));
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (const auto& range = command.scatter.position[axis]) {
        scattered_axes_.emplace_back(axis, RandomColumn(seed, axis, *range));
      }
    }
    for (const auto& [slot, range] : plan.ranges) {
      scattered_slots_.emplace_back(slot, RandomColumn(seed, kAxes + slot, range));
    }
  }

  void Fill(Row row, std::size_t index) const {
    Position position = PositionInRow(command_.positions, index, {});
    for (const auto& [axis, values] : scattered_axes_) {
      position[axis] = WithoutNegativeZero(values[index]);
    }
    row.set_position(position);
    FillAttributes(row, index);

    const EntityTemplate& kind = *plan_.kind;
    for (const Rule& rule : kind.rules) {
      if (rule.anchor_column) row.set_time(*rule.anchor_column, now_);
    }
    if (kind.stamp_column) row.set_time(*kind.stamp_column, now_);
  }

 private:
  void FillAttributes(Row row, std::size_t index) const {
    const std::vector<double>& initial = plan_.kind->initial;
    for (Slot slot = 0; slot < initial.size(); ++slot) row.attribute(slot) = initial[slot];
    for (const auto& [slot, values] : plan_.columns) {
      row.attribute(slot) = attributes_[slot].bounds.Clamp(ValueInRow(values, index));
    }
    for (const auto& [slot, values] : scattered_slots_) {
      row.attribute(slot) = attributes_[slot].bounds.Clamp(values[index]);
    }
  }

  const AttributeCatalog& attributes_;
  const SpawnCommand& command_;
  const SpawnPlan& plan_;
  Micros now_;
  std::vector<std::pair<std::size_t, RandomColumn>> scattered_axes_;
  std::vector<std::pair<Slot, RandomColumn>> scattered_slots_;
};

}  // namespace

Result<EntityId> Spawn(World& world, const SpawnCommand& command) {
  Problems problems;
  Population population = CountPopulation(world.entities);
  const SpawnPlan plan = PlanSpawn(world.config, command, population, {}, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());

  const EntityId first_id = world.entities.next_id();
  const RowMaker maker(world, command, plan);
  LodClassifier* classifier = world.lod.ClassifierOf(*plan.kind);
  const Tier tier = classifier != nullptr ? Tier::kOff : Tier::kHigh;
  for (std::size_t i = 0; i < command.count; ++i) {
    const Entity entity = world.entities.Add(*plan.kind, tier, command.count - i - 1);
    maker.Fill(entity.row(), i);
    ScheduleWake(entity, world.time);
    if (classifier != nullptr) classifier->Add({first_id + i, entity.row().position()});
  }
  return first_id;
}

}  // namespace tickwell
