#include "engine/survey.h"

#include <span>
#include <string_view>

#include "engine/limits.h"

namespace tickwell {
namespace {

constexpr std::size_t kMostCellsAlongAxis = 512;
constexpr std::size_t kMostEntitiesOnMap = 20'000;
constexpr std::size_t kMostBins = 256;

// Divides a range into equal bins, and puts what is outside in the nearest.
class Ruler {
 public:
  Ruler(Range range, std::uint32_t bins)
      : min_(range.min),
        last_(bins - 1),
        scale_(bins / std::max(range.max - range.min, 1 / kMaxMagnitude)) {}

  std::uint32_t BinOf(double value) const {
    return static_cast<std::uint32_t>(std::min(std::max((value - min_) * scale_, 0.0), last_));
  }

 private:
  double min_;
  double last_;
  double scale_;
};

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
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("map.columns", map.cells[0], kMostCellsAlongAxis));
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("map.rows", map.cells[1], kMostCellsAlongAxis));
  return CheckSurveySize("map.max_entities", map.max_entities, kMostEntitiesOnMap);
}

Result<Slot> SlotToSurvey(const World& world, const std::string& attribute) {
  TICKWELL_ASSIGN_OR_RETURN(const Selection selection,
                            Select(world, {.attributes = {{attribute}}}));
  return selection.slots.front();
}

}  // namespace

Result<Surveyor> Surveyor::Begin(const World& world, const SurveySpec& spec) {
  Surveyor surveyor;
  surveyor.spec_ = spec;
  TICKWELL_ASSIGN_OR_RETURN(surveyor.selection_,
                            Select(world, {.attributes = std::vector<std::string>(),
                                           .entity_configs = spec.entity_configs}));
  if (spec.map) {
    TICKWELL_RETURN_IF_ERROR(CheckMap(*spec.map));
    surveyor.survey_.cells.resize(std::size_t{spec.map->cells[0]} * spec.map->cells[1]);
    if (!spec.map->attribute.empty()) {
      TICKWELL_ASSIGN_OR_RETURN(surveyor.map_slot_, SlotToSurvey(world, spec.map->attribute));
    }
  }
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("histograms", spec.histograms.size(), kMaxAttributes));
  TICKWELL_RETURN_IF_ERROR(CheckSurveySize("bins", spec.bins, kMostBins));
  for (const auto& [attribute, range] : spec.histograms) {
    TICKWELL_RETURN_IF_ERROR(CheckSurveyRange("histograms", range));
    TICKWELL_ASSIGN_OR_RETURN(const Slot slot, SlotToSurvey(world, attribute));
    surveyor.survey_.histograms.push_back({slot, std::vector<std::uint32_t>(spec.bins)});
  }
  return surveyor;
}

bool Surveyor::AddNextChunk(const World& world) {
  const auto& cohorts = world.entities.cohorts();
  for (; cohort_ < cohorts.size(); ++cohort_, chunk_ = 0) {
    const Cohort& cohort = cohorts[cohort_];
    if (!selection_.Includes(cohort) || chunk_ >= cohort.chunks.size()) continue;
    const bool projects = spec_.projected && (map_slot_ || !spec_.histograms.empty());
    for (TileReader tile(world, cohort, cohort.chunks[chunk_++], projects); tile.Next();) {
      if (spec_.map) AddToMap(cohort, tile);
      if (cohort.kind->has_attributes) AddToHistograms(tile);
    }
    return true;
  }
  return false;
}

void Surveyor::AddToMap(const Cohort& cohort, TileReader& tile) {
  const MapSpec& map = *spec_.map;
  const auto [across, along] = map.area;
  const Ruler columns(across, map.cells[0]);
  const Ruler rows(along, map.cells[1]);
  const double* values =
      map_slot_ && cohort.kind->has_attributes ? tile.Values(*map_slot_) : nullptr;
  for (std::size_t i = 0; i < tile.size(); ++i) {
    const ConstRow row = tile.rows() + i;
    const auto [x, y] = std::array{row[AxisColumn(0)], row[AxisColumn(1)]};
    survey_.extents[0].Add(x);
    survey_.extents[1].Add(y);
    if (std::max({across.min - x, x - across.max, along.min - y, y - along.max}) > 0) continue;
    MapCell& cell = survey_.cells[rows.BinOf(y) * map.cells[0] + columns.BinOf(x)];
    ++cell.by_tier[IndexOf(cohort.tier)];
    const std::optional<double> value = values != nullptr ? std::optional(values[i]) : std::nullopt;
    cell.values += value ? 1 : 0;
    cell.sum += value.value_or(0);
    if (survey_.entities.size() <= map.max_entities)
      survey_.entities.push_back({row.id(), x, y, cohort.tier, value});
  }
}

void Surveyor::AddToHistograms(TileReader& tile) {
  for (std::size_t i = 0; i < survey_.histograms.size(); ++i) {
    Histogram& histogram = survey_.histograms[i];
    const Ruler ruler(spec_.histograms[i].range, spec_.bins);
    for (const double value : std::span(tile.Values(histogram.slot), tile.size())) {
      ++histogram.counts[ruler.BinOf(value)];
      histogram.extent.Add(value);
    }
  }
}

}  // namespace tickwell
