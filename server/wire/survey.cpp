#include "wire/survey.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include <cstddef>
#include <numeric>
#include "wire/values.h"

namespace tickwell::wire {
namespace {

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
              .max_entities = map.max_entities()};
  return spec;
}

void Describe(const World& world, const Survey& survey, const v1::SurveyRequest& request,
              v1::SurveyResponse& response) {
  if (request.has_map()) DescribeMap(survey, request.map(), *response.mutable_map());
  for (const auto& [slot, counts, extent] : survey.histograms) {
    v1::Histogram& histogram = *response.add_histograms();
    histogram.set_attribute(world.attribute_names()[slot]);
    histogram.mutable_counts()->Add(counts.begin(), counts.end());
    if (extent.min <= extent.max) *histogram.mutable_extent() = RangeOf(extent);
  }
}

}  // namespace tickwell::wire
