#include "engine/query/selection.h"

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <numeric>
#include <utility>

#include "common/refusals.h"
#include "engine/base/floating_point.h"
#include "engine/base/sort_ids.h"
#include "engine/simd/kernels.h"
#include "engine/storage/prefetcher.h"
#include "engine/world/targets.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

void SelectArchetypes(const CompiledConfig& config, const std::vector<std::string>& names,
                      Selection& selection, Problems& problems) {
  const FieldPath path("entity_configs");
  if (!CheckCount(problems, path, names.size(), kMaxEntityConfigs)) return;
  if (names.empty()) selection.archetypes.set();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const auto* archetype = config.FindArchetype(names[i], path[i], problems)) {
      selection.archetypes.set(archetype->index);
    }
  }
}

// Every slot, or none if no selected archetype has attributes, so that those entities still match.
std::vector<Slot> AllAttributes(const CompiledConfig& config, const Selection& selection) {
  const bool any_has_them = std::ranges::any_of(config.archetypes, [&](const Archetype& archetype) {
    return selection.archetypes[archetype.index] && archetype.has_attributes;
  });
  std::vector<Slot> slots(any_has_them ? config.attributes.size() : 0);
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

void CheckNear(const QuerySpec& spec, Problems& problems) {
  const bool names_entity = spec.near_entity != EntityId{} || !spec.near_key.empty();
  if (!spec.near) {
    if (names_entity) AddError(problems, FieldPath("near"), "has no radius; give one");
    return;
  }
  CheckPosition(problems, FieldPath("near.center"), spec.near->center);
  CheckNotNegative(problems, FieldPath("near.radius"), spec.near->radius);
  if ((spec.near_entity != EntityId{} && !spec.near_key.empty()) ||
      (names_entity && spec.near->center != Position{}))
    AddError(problems, FieldPath("near"),
             "has two centers; give one of `center`, `entity` and `key`");
}

}  // namespace

void Selection::LeaveOutThoseWithoutAttributes(const CompiledConfig& config) {
  for (const Archetype& archetype : config.archetypes) {
    if (!archetype.has_attributes) archetypes.reset(archetype.index);
  }
}

void Selection::NarrowToThoseNear(const WorldImpl& world) {
  if (!near || !ids.empty()) return;
  std::size_t included = 0;
  std::bitset<kMaxEntityConfigs> layers;
  for (const Cohort& cohort : world.entities.cohorts()) {
    if (cohort.size == 0 || !Includes(cohort)) continue;
    included += cohort.size;
    layers.set(cohort.archetype->layer);
  }
  std::vector<EntityId> candidates;
  for (std::size_t layer = 0; layer < world.octrees.size(); ++layer) {
    if (!layers[layer]) continue;
    if (!world.octrees[layer]) return;
    world.octrees[layer]->FindCandidates({&near->center, 1}, {0, near->radius}, candidates);
  }
  if (candidates.size() > included / 2) return;
  // kMissing keeps the list from being empty, which would mean no filter by id.
  ids = {kMissing};
  ForEachPlace(world.entities, candidates, [&](std::size_t i, Place place) {
    if (near->Contains(world.PositionOf(place))) ids.push_back(candidates[i]);
  });
  if (ids.size() > included / kRowsScannedForOneLookup + simd::kTileRows) ids.clear();
  SortIds(ids);
}

Result<Selection> ResolveQuery(const WorldImpl& world, const QuerySpec& spec) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  const CompiledConfig& config = world.config;
  Problems problems;
  Selection selection{.projected = spec.projected,
                      .ids = spec.ids,
                      .near = spec.near,
                      .semantics = config.semantics};
  SelectArchetypes(config, spec.entity_configs, selection, problems);
  selection.slots = spec.attributes ? ResolveAttributes(config, *spec.attributes,
                                                        FieldPath("attributes"), problems)
                                    : AllAttributes(config, selection);
  selection.tests = ResolveTests(config, spec.where, FieldPath("where"), problems);
  CheckNear(spec, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());

  if (spec.near_entity != EntityId{} || !spec.near_key.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(
        const EntityId center,
        FindEntity(world.entities, spec.near_entity, spec.near_key, "near.entity", "near.key"));
    selection.near->center = world.PositionOf(center);
  }
  for (const std::string& key : spec.keys) {
    selection.ids.push_back(world.entities.keys().Find(key).value_or(kMissing));
  }
  SortIds(selection.ids);
  if (spec.tiers.empty()) selection.tiers.set();
  for (const Tier tier : spec.tiers) selection.tiers.set(IndexOf(tier));
  if (!selection.slots.empty() || AnyTestsAnAttribute(selection.tests))
    selection.LeaveOutThoseWithoutAttributes(config);
  selection.NarrowToThoseNear(world);
  return selection;
}

}  // namespace tickwell
