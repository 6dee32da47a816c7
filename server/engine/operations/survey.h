#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/query/selection.h"
#include "engine/query/tile_reader.h"
#include "engine/status.h"
#include "engine/units.h"
#include "engine/world/world_impl.h"

namespace tickwell {

struct MapSpec {
  std::array<Range, 2> area;  // Along x and y.
  std::array<std::uint32_t, 2> cells = {1, 1};
  std::string attribute;  // May be empty.
  std::uint32_t max_entities = 0;
};

struct SurveySpec {
  std::vector<std::string> entity_configs;
  bool projected = false;
  std::optional<MapSpec> map;
  std::vector<AttributeRange> histograms;
  std::uint32_t bins = 32;
};

struct Extent {
  double min = kInfinity;
  double max = -kInfinity;

  // Of one tile.
  void Add(std::span<const double> values);
};

struct MapCell {
  std::array<std::uint32_t, kTiers.size()> by_tier{};
  std::uint32_t values = 0;  // How many of those have the attribute.
  double sum = 0;
};

struct MapEntity {
  EntityId id{};
  double x = 0;
  double y = 0;
  Tier tier = Tier::kOff;
  std::optional<double> value;
};

struct Histogram {
  Slot slot = 0;
  std::vector<std::uint32_t> counts;
  Extent extent;
};

struct Survey {
  std::vector<MapCell> cells;
  std::vector<MapEntity> entities;  // In no order. More than `max_entities` if there are too many.
  std::array<Extent, 2> extents;
  std::vector<Histogram> histograms;
};

// Bins a world a chunk at a time, so that frames can run in between. The world may change meanwhile
// in all but its config.
class Surveyor {
 public:
  static Result<Surveyor> Begin(const WorldImpl& world, const SurveySpec& spec);

  // False if nothing was left.
  bool AddNextChunk(const WorldImpl& world);
  const Survey& survey() const { return survey_; }

 private:
  void AddToMap(const Cohort& cohort, TileReader& tile);
  void AddToHistograms(TileReader& tile);

  SurveySpec spec_;
  Selection selection_;
  std::optional<Slot> map_slot_;
  std::size_t cohort_ = 0;
  std::size_t chunk_ = 0;
  Survey survey_;
};

}  // namespace tickwell
