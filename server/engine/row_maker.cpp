#include "engine/row_maker.h"

#include <cstdint>

#include "engine/request_checks.h"

namespace tickwell {

RowMaker::RowMaker(const AttributeCatalog& attributes, const SpawnCommand& command,
                   const SpawnPlan& plan, EntityId first_id)
    : attributes_(attributes), command_(command), plan_(plan) {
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

Position RowMaker::PositionOf(std::size_t index) const {
  Position position = PositionInRow(command_.positions, index, {});
  for (const auto& [axis, values] : scattered_axes_)
    position[axis] = WithoutNegativeZero(values[index]);
  return position;
}

void RowMaker::FillAttributes(Row row, std::size_t index) const {
  if (!plan_.kind->has_attributes) return;
  const std::vector<double>& initial = plan_.kind->initial;
  for (Slot slot = 0; slot < initial.size(); ++slot) row.attribute(slot) = initial[slot];
  for (const auto& [slot, values] : plan_.columns) row.attribute(slot) = ValueInRow(values, index);
  for (const auto& [slot, values] : scattered_slots_) row.attribute(slot) = values[index];
  attributes_.ClampAll(row);
}

}  // namespace tickwell
