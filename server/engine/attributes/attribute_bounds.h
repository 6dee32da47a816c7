#pragma once

#include <optional>

#include "engine/attributes/bounds.h"
#include "engine/storage/row.h"
#include "engine/units.h"

namespace tickwell {

// The bounds of an attribute, which may depend on the entity.
struct AttributeBounds {
  Bounds fixed;
  // A further upper bound, over which the fixed min wins. No rule targets it, so its cell is its
  // value.
  std::optional<Slot> max_attribute;

  Bounds For(ConstRow row) const {
    return max_attribute ? Bounds{fixed.min, fixed.Clamp(row.attribute(*max_attribute))} : fixed;
  }
};

}  // namespace tickwell
