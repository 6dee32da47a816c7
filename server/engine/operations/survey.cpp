#include "engine/queries.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "common/refusals.h"
#include "engine/processors/aura/motion.h"
#include "engine/query/selection.h"
#include "engine/query/tiles.h"
#include "engine/rules/rule.h"
#include "engine/simd/kernels.h"
#include "engine/types.h"
#include "engine/world/catch_up.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

constexpr std::size_t kMaxCellsAlongAxis = 512;
constexpr std::size_t kMaxEntitiesOnMap = 20'000;
constexpr std::size_t kMaxBins = 256;

// The bin of each of a tile's values, among equal bins of `range`. Outliers go in the nearest bin.
std::array<std::uint32_t, simd::kTileRows> BinsOf(std::span<const double> values, Range range,
                                                  std::uint32_t bins) {
  const double scale = bins / std::max(range.max - range.min, 1 / kMaxMagnitude);
  const Bounds allowed{0, bins - 1.0};
  std::array<std::uint32_t, simd::kTileRows> found{};
  for (std::size_t i = 0; i < values.size(); ++i)
    found[i] = static_cast<std::uint32_t>(allowed.Clamp((values[i] - range.min) * scale));
  return found;
}

// They are rounded to 14 digits, so that an edge which reads as 1.2 is the same number as a 1.2
// that was written.
std::vector<double> EdgesOf(Range range, std::uint32_t bins) {
  constexpr double kLargestExactPower = 1e22;
  const double magnitude = std::max(std::abs(range.min), std::abs(range.max));
  double scale = 1;
  while (magnitude * scale < 1e13 && scale < kLargestExactPower) scale *= 10;
  std::vector<double> edges = {range.min};
  for (std::uint32_t bin = 1; bin < bins; ++bin) {
    const double edge = range.min + (range.max - range.min) * bin / bins;
    edges.push_back(std::clamp(std::round(edge * scale) / scale + 0.0, range.min, range.max));
  }
  edges.push_back(range.max);
  return edges;
}

// Rounding can put a value that is on an edge in the wrong bin.
std::size_t CorrectedBin(std::span<const double> edges, double value, std::size_t bin) {
  const auto inner = edges.subspan(1, edges.size() - 2);
  if ((bin == 0 || value >= inner[bin - 1]) && (bin == inner.size() || value < inner[bin]))
    return bin;
  return static_cast<std::size_t>(std::ranges::upper_bound(inner, value) - inner.begin());
}

MapEntity OnMap(const WorldImpl& world, EntityId id, std::optional<double> value) {
  const ConstEntity entity = world.entities[id];
  const Motion motion = MotionOf(world.entities, entity.place(), world.time);
  MapEntity listed{id,
                   motion.position[0],
                   motion.position[1],
                   entity.cohort.tier,
                   value,
                   static_cast<std::uint32_t>(entity.archetype().index),
                   motion.velocity};
  if (motion.end != kNever) listed.straight_for = motion.end - world.time;
  for (const Instance& instance : entity.instances()) {
    const std::optional<Aura>& aura = entity.archetype().effects[instance.effect].aura;
    if (aura && instance.is_awake)
      listed.aura_radius = std::max(listed.aura_radius, aura->radius.value_or(0));
  }
  return listed;
}

simd::RowSet RowsWithin(Range range, std::span<const double> values) {
  return simd::Compare({Relation::kAtLeast, range.min}, values.data(), values.size()) &=
         simd::Compare({Relation::kAtMost, range.max}, values.data(), values.size());
}

Status CheckSurveyRange(std::string_view field, Range range) {
  if (IsInRange(range.min) && IsInRange(range.max) && range.min <= range.max) return {};
  return InvalidArgument("{}: {} to {} is no range; give a `min` up to a `max`, within {}", field,
                         range.min, range.max, kMaxMagnitude);
}

Status CheckSurveySize(std::string_view field, std::size_t size, std::size_t most) {
  if (size <= most) return {};
  return ResourceExhausted("{}: {} is past the limit of {}; ask for fewer", field, size, most);
}

Status CheckMap(const MapSpec& map) {
  TICKWELL_RETURN_IF_ERROR(CheckSurveyRange("map.x", map.area[0]));
  TICKWELL_RETURN_IF_ERROR(CheckSurveyRange("map.y", map.area[1]));
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("map.columns", map.cells[0], kMaxCellsAlongAxis));
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("map.rows", map.cells[1], kMaxCellsAlongAxis));
  return CheckSurveySize("map.max_entities", map.max_entities, kMaxEntitiesOnMap);
}

// Returns false if the slice ran out first.
bool PrepareToSurvey(const WorldImpl& world, const Chunk& chunk) {
  if (!MayOweLongUpdates(world)) return true;
  std::vector<EntityId> ids(chunk.rows.size());
  for (std::size_t row = 0; row < ids.size(); ++row) ids[row] = chunk.rows[row].id();
  return PrepareCatchUps(world, ids, /*events=*/0).ok();
}

Result<Slot> SlotToSurvey(const World& world, const std::string& attribute) {
  TICKWELL_ASSIGN_OR_RETURN(const Selection selection,
                            ResolveQuery(world.impl(), {.attributes = {{attribute}}}));
  return selection.slots.front();
}

}  // namespace

// After the first few tiles, few widen the extent, so a quick SIMD check comes first.
void Extent::Add(std::span<const double> values) {
  if (RowsWithin({min, max}, values).size() == values.size()) return;
  const auto [least, greatest] = std::ranges::minmax(values);
  min = std::min(min, least);
  max = std::max(max, greatest);
}

Result<Surveyor> Surveyor::Begin(const World& world, const SurveySpec& spec) {
  Surveyor surveyor;
  surveyor.spec_ = spec;
  TICKWELL_ASSIGN_OR_RETURN(Selection selection,
                            ResolveQuery(world.impl(), {.attributes = std::vector<std::string>(),
                                                        .entity_configs = spec.entity_configs}));
  surveyor.selection_ = std::make_shared<const Selection>(std::move(selection));
  if (spec.map) {
    TICKWELL_RETURN_IF_ERROR(CheckMap(*spec.map));
    surveyor.survey_.cells.resize(std::size_t{spec.map->cells[0]} * spec.map->cells[1]);
    if (!spec.map->attribute.empty()) {
      TICKWELL_ASSIGN_OR_RETURN(surveyor.map_slot_, SlotToSurvey(world, spec.map->attribute));
    }
  }
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("histograms", spec.histograms.size(), kMaxAttributes));
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("bins", spec.bins, kMaxBins));
  for (const auto& [attribute, range] : spec.histograms) {
    TICKWELL_RETURN_IF_ERROR(CheckSurveyRange("histograms", range));
    TICKWELL_ASSIGN_OR_RETURN(const Slot slot, SlotToSurvey(world, attribute));
    surveyor.survey_.histograms.push_back(
        {slot, std::vector<std::uint32_t>(spec.bins), {}, EdgesOf(range, spec.bins)});
  }
  return surveyor;
}

bool Surveyor::AddNextChunk(const World& world) {
  const WorldImpl& impl = world.impl();
  const auto& cohorts = impl.entities.cohorts();
  for (; cohort_ < cohorts.size(); ++cohort_, chunk_ = 0) {
    const Cohort& cohort = cohorts[cohort_];
    if (!selection_->Includes(cohort) || chunk_ >= cohort.chunks.size()) continue;
    const bool projects = spec_.projected && (map_slot_ || !spec_.histograms.empty());
    if (projects && !PrepareToSurvey(impl, cohort.chunks[chunk_])) return true;
    for (TileReader tile(impl, cohort, cohort.chunks[chunk_++], projects); tile.Next();) {
      if (spec_.map) AddToMap(cohort, tile);
      if (cohort.archetype->has_attributes) AddToHistograms(tile);
    }
    return true;
  }
  return false;
}

void Surveyor::AddToMap(const Cohort& cohort, TileReader& tile) {
  const MapSpec& map = *spec_.map;
  std::array<simd::TileValues, 2> coordinates{};  // Kernels read the padding too.
  ForEachPosition(tile, [&](std::size_t row, const Position& position) {
    coordinates[0][row] = position[0];
    coordinates[1][row] = position[1];
  });
  const auto xs = std::span<const double>(coordinates[0]).first(tile.size());
  const auto ys = std::span<const double>(coordinates[1]).first(tile.size());
  survey_.extents[0].Add(xs);
  survey_.extents[1].Add(ys);
  const simd::RowSet inside = RowsWithin(map.area[0], xs) &= RowsWithin(map.area[1], ys);
  if (inside.empty()) return;

  const auto columns = BinsOf(xs, map.area[0], map.cells[0]);
  const auto rows = BinsOf(ys, map.area[1], map.cells[1]);
  const auto cell_of = [&](std::size_t i) -> MapCell& {
    return survey_.cells[rows[i] * map.cells[0] + columns[i]];
  };
  inside.ForEach([&](std::size_t i) { ++cell_of(i).by_tier[IndexOf(cohort.tier)]; });
  const double* values =
      map_slot_ && cohort.archetype->has_attributes ? tile.Values(*map_slot_) : nullptr;
  if (values != nullptr) {
    inside.ForEach([&](std::size_t i) {
      ++cell_of(i).values;
      cell_of(i).sum += values[i];
    });
  }
  if (survey_.entities.size() > map.max_entities && !map.list_after) return;
  inside.ForEach([&](std::size_t i) {
    if (Lists(tile.id(i)))
      List(OnMap(tile.world(), tile.id(i),
                 values != nullptr ? std::optional(values[i]) : std::nullopt));
  });
}

// Under `list_after`, the list is a heap with the greatest id at its front.
bool Surveyor::Lists(EntityId id) const {
  const MapSpec& map = *spec_.map;
  const std::vector<MapEntity>& list = survey_.entities;
  if (!map.list_after) return true;
  return id > *map.list_after &&
         (list.size() < map.max_entities || (!list.empty() && id < list.front().id));
}

void Surveyor::List(const MapEntity& entity) {
  std::vector<MapEntity>& list = survey_.entities;
  list.push_back(entity);
  if (!spec_.map->list_after) return;
  std::ranges::push_heap(list, {}, &MapEntity::id);
  if (list.size() <= spec_.map->max_entities) return;
  std::ranges::pop_heap(list, {}, &MapEntity::id);
  list.pop_back();
}

void Surveyor::AddToHistograms(TileReader& tile) {
  for (std::size_t i = 0; i < survey_.histograms.size(); ++i) {
    Histogram& histogram = survey_.histograms[i];
    const std::span values(tile.Values(histogram.slot), tile.size());
    histogram.extent.Add(values);
    const auto bins = BinsOf(values, spec_.histograms[i].range, spec_.bins);
    for (std::size_t row = 0; row < values.size(); ++row)
      ++histogram.counts[CorrectedBin(histogram.edges, values[row], bins[row])];
  }
}

}  // namespace tickwell
