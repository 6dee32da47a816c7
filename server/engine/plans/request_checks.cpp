#include "engine/plans/request_checks.h"

#include <algorithm>

#include "engine/base/names.h"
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

bool CheckViewers(const std::vector<Viewer>& viewers, const FieldPath& path, Problems& problems) {
  if (!problems.CheckCount(path, viewers.size(), kMaxViewers)) return false;
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    const auto& [name, position, ttl] = viewers[i];
    if (ttl && (*ttl <= 0 || *ttl > kMaxTime))
      problems.CheckPositiveDuration(path[i] / "ttl", *ttl);
    // Viewers are sent on every frame, so spell out their paths only when something is wrong.
    if (!NameFault(name) && std::ranges::all_of(position, IsInRange)) continue;
    problems.CheckName(path[i] / "name", name);
    problems.CheckPosition(path[i] / "position", position);
  }
  return true;
}

}  // namespace tickwell
