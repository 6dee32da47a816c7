#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/entity_template.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world.h"

namespace tickwell {

struct RuleState {
  Slot target = 0;
  double rate = 0;  // In force: with its modifiers, and 0 while suspended, resting or frozen.
  Micros remainder = 0;
};

struct EffectState {
  const Effect* effect = nullptr;
  double strength = 0;
  std::optional<Micros> time_left;
};

struct ThresholdState {
  bool holds = false;
  // If nothing is written to the entity. It allows for effects that end and thresholds that change
  // rates on the way. None if no flip is in sight, or the attribute is a chained rule's target.
  std::optional<Micros> flips_in;
};

// All that there is to know about one entity. Its times count from the moment that it shows, and
// what it points to belongs to the world's config.
struct EntityInfo {
  EntityId id{};
  Key key;
  const EntityTemplate* kind = nullptr;
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  Position position{};
  std::vector<double> attributes;  // By slot. Empty without the attributes trait.
  Micros pending = 0;
  std::vector<RuleState> rules;  // Those that run.
  std::vector<EffectState> effects;
  std::vector<ThresholdState> thresholds;  // One for each of `kind->thresholds`.
};

struct GetEntitiesQuery {
  std::vector<EntityId> ids;
  // Whether to show what an update to the present would give, and not the last update.
  bool projected = false;
  std::vector<std::string> keys;
  bool skip_missing = false;
};

struct GetEntitiesResult {
  std::vector<EntityInfo> entities;  // In the order given: the ids, then the keys.
  Skipped skipped;
};

Result<GetEntitiesResult> GetEntities(const World& world, const GetEntitiesQuery& query);

}  // namespace tickwell
