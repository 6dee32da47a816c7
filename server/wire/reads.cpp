#include "wire/reads.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <string>
#include <vector>

#include "wire/values.h"

namespace tickwell::wire {
namespace {

void DescribeRegeneration(const EntityInfo& info, const std::vector<std::string>& names,
                          v1::RegenerationState& regeneration) {
  regeneration.set_active(info.regeneration == Regeneration::kActive);
  for (const RuleState& state : info.rules) {
    v1::RuleState& rule = *regeneration.add_rules();
    rule.set_target(names[state.target]);
    rule.set_rate(state.rate);
    *rule.mutable_remainder() = ToDuration(state.remainder);
  }
}

void DescribeStates(const EntityInfo& info, v1::Entity& entity) {
  for (const EffectState& effect : info.effects) Describe(effect, *entity.add_effects());
  for (const auto& [name, holds, flips_in, no_flip_within] : info.thresholds) {
    v1::ThresholdState& threshold = *entity.add_thresholds();
    threshold.set_name(name.text());
    threshold.set_holds(holds);
    if (flips_in) *threshold.mutable_flips_in() = ToDuration(*flips_in);
    if (no_flip_within) *threshold.mutable_no_flip_within() = ToDuration(*no_flip_within);
  }
}

void DescribeRoute(const RouteState& route, v1::RouteState& message) {
  *message.mutable_velocity() = ToMessage(route.velocity);
  for (const Position& waypoint : route.waypoints) *message.add_waypoints() = ToMessage(waypoint);
  message.set_loop(route.loop);
  message.set_pace(route.pace);
  if (route.arrives_at) *message.mutable_arrives_at() = ToDuration(*route.arrives_at);
}

v1::Range RangeOf(const Extent& extent) {
  v1::Range range;
  range.set_min(extent.min);
  range.set_max(extent.max);
  return range;
}

float MeanOf(const MapCell& cell) {
  using Limits = std::numeric_limits<float>;
  if (cell.values == 0) return Limits::quiet_NaN();
  return static_cast<float>(
      std::clamp<double>(cell.sum / cell.values, Limits::lowest(), Limits::max()));
}

void ListOnMap(std::vector<MapEntity> entities, v1::Map& map) {
  std::ranges::sort(entities, {}, &MapEntity::id);
  for (const MapEntity& entity : entities) {
    v1::MapEntity& listed = *map.add_entities();
    listed.set_id(ToNumber(entity.id));
    listed.set_x(entity.x);
    listed.set_y(entity.y);
    listed.set_lod(ToLod(entity.tier));
    if (entity.value) listed.set_value(*entity.value);
    listed.set_entity_config_index(entity.entity_config);
    if (entity.velocity != Position{}) *listed.mutable_velocity() = ToMessage(entity.velocity);
    if (entity.straight_for) *listed.mutable_straight_for() = ToDuration(*entity.straight_for);
    listed.set_aura_radius(entity.aura_radius);
  }
}

void DescribeMap(const Survey& survey, const v1::MapRequest& request, v1::Map& map) {
  for (const MapCell& cell : survey.cells) {
    const auto* const commonest = std::ranges::max_element(cell.by_tier);
    const Tier tier = kTiers[static_cast<std::size_t>(commonest - cell.by_tier.begin())];
    map.add_counts(std::reduce(cell.by_tier.begin(), cell.by_tier.end()));
    map.add_lods(*commonest > 0 ? static_cast<std::uint32_t>(ToLod(tier)) : 0);
    if (!request.attribute().empty()) map.add_means(MeanOf(cell));
  }
  if (survey.entities.size() <= request.max_entities()) ListOnMap(survey.entities, map);
  if (survey.extents[0].min > survey.extents[0].max) return;
  *map.mutable_extent_x() = RangeOf(survey.extents[0]);
  *map.mutable_extent_y() = RangeOf(survey.extents[1]);
}

}  // namespace

void Describe(const EffectState& state, v1::ActiveEffect& message) {
  const auto& [name, strength, time_left, source, dormant, progress] = state;
  message.set_name(name.text());
  message.set_strength(strength);
  if (time_left) *message.mutable_time_left() = ToDuration(*time_left);
  if (!source.empty()) message.set_source(source.text());
  message.set_dormant(dormant);
  if (progress) *message.mutable_progress() = ToDuration(*progress);
}

void Describe(const EntityInfo& info, const std::vector<std::string>& names, v1::Entity& entity) {
  entity.set_id(ToNumber(info.id));
  entity.set_entity_config(info.entity_config.text());
  entity.set_lod(ToLod(info.tier));
  if (!info.key.empty()) entity.set_key(info.key.text());
  if (info.pin) entity.set_pinned_lod(ToLod(*info.pin));
  *entity.mutable_position() = ToMessage(info.position);
  for (Slot slot = 0; slot < info.attributes.size(); ++slot) {
    (*entity.mutable_attributes())[names[slot]] = info.attributes[slot];
  }
  for (const auto& [slot, value] : info.base_attributes)
    (*entity.mutable_base_attributes())[names[slot]] = value;
  *entity.mutable_pending() = ToDuration(info.pending);
  if (info.regeneration != Regeneration::kAbsent) {
    DescribeRegeneration(info, names, *entity.mutable_regeneration());
  }
  DescribeStates(info, entity);
  if (info.route) DescribeRoute(*info.route, *entity.mutable_route());
}

SurveySpec ToSurveySpec(const v1::SurveyRequest& request) {
  SurveySpec spec{.entity_configs = ToStrings(request.entity_configs()),
                  .projected = request.projected()};
  if (request.bins() > 0) spec.bins = request.bins();
  for (const v1::AttributeRange& range : request.histograms())
    spec.histograms.push_back({range.attribute(), {range.min(), range.max()}});
  if (!request.has_map()) return spec;
  const v1::MapRequest& map = request.map();
  spec.map = {.area = {Range{map.x().min(), map.x().max()}, Range{map.y().min(), map.y().max()}},
              .cells = {std::max(map.columns(), 1U), std::max(map.rows(), 1U)},
              .attribute = map.attribute(),
              .max_entities = map.max_entities(),
              .list_after = If(map.has_list_after(), EntityId{map.list_after()})};
  return spec;
}

void Describe(const World& world, const Survey& survey, const v1::SurveyRequest& request,
              v1::SurveyResponse& response) {
  if (request.has_map()) DescribeMap(survey, request.map(), *response.mutable_map());
  for (const auto& [slot, counts, extent, edges] : survey.histograms) {
    v1::Histogram& histogram = *response.add_histograms();
    histogram.set_attribute(world.attribute_names()[slot]);
    histogram.mutable_counts()->Add(counts.begin(), counts.end());
    histogram.mutable_edges()->Add(edges.begin(), edges.end());
    if (extent.min <= extent.max) *histogram.mutable_extent() = RangeOf(extent);
  }
}

}  // namespace tickwell::wire
