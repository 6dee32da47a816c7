#pragma once

#include <optional>

#include "engine/attributes/bounds.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// A regeneration rule with its names compiled to slots.
struct Rule {
  Slot target = 0;
  Bounds bounds;  // The target's.
  double constant_rate = 0;
  std::optional<Slot> rate_attribute;
  double rate_attribute_scale = 1;
  Micros interval = 0;

  // The rest is filled in by the template.

  // Whether the rate attribute is itself the target of a rule.
  bool chained = false;
  // Whether that rule comes earlier. If not, this one samples it as of the previous update.
  bool follows_source = false;
  // Holds each entity's anchor; see run.h. A chained rule without an interval needs none.
  std::optional<Column> anchor_column;
};

}  // namespace tickwell
