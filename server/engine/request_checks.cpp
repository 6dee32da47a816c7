#include "engine/request_checks.h"

#include <algorithm>

#include "engine/limits.h"

namespace tickwell {
namespace {

void CheckColumn(std::span<const double> values, std::size_t rows, const FieldPath& path,
                 Problems& problems) {
  if (values.size() != 1 && values.size() != rows) {
    problems.Error(path, "has {} values for {} entities; give one for all, or one for each",
                   values.size(), rows);
    return;
  }
  const auto bad = std::ranges::find_if_not(values, IsInRange);
  if (bad != values.end()) {
    problems.CheckNumber(path[static_cast<std::size_t>(bad - values.begin())], *bad);
  }
}

}  // namespace

std::vector<SlotColumn> ResolveColumns(const CompiledConfig& config,
                                       const std::vector<AttributeColumn>& columns,
                                       std::size_t rows, const FieldPath& path,
                                       Problems& problems) {
  std::vector<SlotColumn> resolved;
  if (!problems.CheckCount(path, columns.size(), kMaxColumnsInRequest)) return resolved;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const FieldPath column = path[i];
    const auto slot = config.attributes.Find(columns[i].attribute, column / "attribute", problems);
    CheckColumn(columns[i].values, rows, column / "values", problems);
    if (slot) resolved.push_back({*slot, columns[i].values});
  }
  return resolved;
}

void CheckPositions(const PositionColumns& positions, std::size_t rows, const FieldPath& path,
                    Problems& problems) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!positions[axis].empty())
      CheckColumn(positions[axis], rows, path / kAxisNames[axis], problems);
  }
}

Position PositionInRow(const PositionColumns& positions, std::size_t row, Position position) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!positions[axis].empty())
      position[axis] = WithoutNegativeZero(ValueInRow(positions[axis], row));
  }
  return position;
}

std::vector<SlotTest> ResolveTests(const CompiledConfig& config,
                                   const std::vector<AttributeTest>& tests, const FieldPath& path,
                                   Problems& problems) {
  std::vector<SlotTest> resolved;
  if (!problems.CheckCount(path, tests.size(), kMaxColumnsInRequest)) return resolved;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const auto& [attribute, test] = tests[i];
    const auto slot = config.attributes.Find(attribute, path[i] / "attribute", problems);
    if (problems.CheckComparison(path[i], test) && slot) resolved.push_back({*slot, *test});
  }
  return resolved;
}

std::vector<Slot> ResolveAttributes(const CompiledConfig& config,
                                    const std::vector<std::string>& names, const FieldPath& path,
                                    Problems& problems) {
  std::vector<Slot> slots;
  if (!problems.CheckCount(path, names.size(), kMaxColumnsInRequest)) return slots;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const auto slot = config.attributes.Find(names[i], path[i], problems))
      slots.push_back(*slot);
  }
  return slots;
}

}  // namespace tickwell
