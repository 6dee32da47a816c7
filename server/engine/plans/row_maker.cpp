#include "engine/plans/row_maker.h"

#include <algorithm>
#include <cstdint>
#include <span>

#include "engine/entity/stacking.h"
#include "engine/entity/stats.h"
#include "engine/plans/request_checks.h"

namespace tickwell {

RowMaker::RowMaker(const AttributeCatalog& attributes, const SpawnCommand& command,
                   const SpawnPlan& plan, EntityId first_id)
    : attributes_(attributes),
      command_(command),
      plan_(plan),
      first_id_(first_id),
      starting_instances_(StartingInstances(*plan.kind, 0)) {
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

template <typename ValueOf>
void RowMaker::FillCells(ConstRow rows, std::size_t count, Cells cells,
                         const ValueOf& value_of) const {
  for (std::size_t i = 0; i < count; ++i) {
    cells.first[i * cells.step] =
        WithoutNegativeZero(value_of(ToNumber((rows + i).id()) - ToNumber(first_id_)));
  }
}

void RowMaker::Fill(Row rows, std::size_t count) const {
  const auto fill = [&](Cells cells, std::span<const double> values) {
    FillCells(rows, count, cells, [&](std::size_t index) { return ValueInRow(values, index); });
  };
  const auto scatter = [&](Cells cells, RandomColumn values) {
    FillCells(rows, count, cells, [values](std::size_t index) { return values[index]; });
  };
  for (std::size_t i = 0; i < count; ++i) (rows + i).set_position({});
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!command_.positions[axis].empty())
      fill({&rows.coordinate(axis), kPlaceCells}, command_.positions[axis]);
  }
  for (const auto& [axis, values] : scattered_axes_)
    scatter({&rows.coordinate(axis), kPlaceCells}, values);
  if (!plan_.kind->has_attributes) return;

  const std::vector<double>& initial = plan_.kind->initial;
  for (Slot slot = 0; slot < initial.size(); ++slot)
    std::fill_n(&rows.attribute(slot), count, initial[slot]);
  for (const SlotColumn& given : plan_.columns) fill({&rows.attribute(given.slot)}, given.values);
  for (const auto& [slot, values] : scattered_slots_) scatter({&rows.attribute(slot)}, values);
  for (const Stat& stat : plan_.kind->stats) {
    std::copy_n(&rows.attribute(stat.slot), count, &rows[stat.base_column]);
    for (std::size_t i = 0; i < count; ++i)
      WorkOutStat(stat, *plan_.kind, starting_instances_.items(), rows + i);
  }
  attributes_.ClampAll(rows, count);
}

}  // namespace tickwell
