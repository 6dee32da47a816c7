// Reading a world. None of this changes its state or its hash.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/commands.h"
#include "engine/event.h"
#include "engine/status.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

enum class Regeneration : std::uint8_t { kAbsent, kInactive, kActive };

struct RuleState {
  Slot target = 0;
  double rate = 0;  // Per second, with its modifiers. 0 while suspended, resting or frozen.
  Micros remainder = 0;
};

// One instance of an effect.
struct EffectState {
  Name name;
  double strength = 0;
  std::optional<Micros> time_left;
  Name source;
  bool dormant = false;
  std::optional<Micros> progress;  // Toward its next pulse, if it has pulses.
};

// A stat's value before modifiers.
struct BaseValue {
  Slot slot = 0;
  double value = 0;
};

struct ThresholdState {
  Name name;
  bool holds = false;
  // The time until the threshold flips if nothing is written to the entity, allowing for pulses,
  // effects that end and thresholds that change rates. None if no flip is in sight, or the
  // attribute is a chained rule's target.
  std::optional<Micros> flips_in;
  // How far the search came, if it ended without knowing whether a flip follows.
  std::optional<Micros> no_flip_within;
};

// An entity's route, as of the present.
struct RouteState {
  Position velocity{};              // Per second. 0 while it is frozen.
  std::vector<Position> waypoints;  // Those that are left, or all of a loop, the next one first.
  bool loop = false;
  double pace = 0;
  // The world's time, if nothing is written. It allows for as many pulses and ends as `flips_in`.
  std::optional<Micros> arrives_at;
};

// All that there is to know about one entity. Its times count from the moment that it shows.
struct EntityInfo {
  EntityId id{};
  Name key;
  Name entity_config;
  Tier tier = Tier::kHigh;
  std::optional<Tier> pin;
  Position position{};             // Of the present.
  std::vector<double> attributes;  // By slot. Empty without the attributes trait.
  Micros pending = 0;
  Regeneration regeneration = Regeneration::kAbsent;
  std::vector<RuleState> rules;  // Those that run.
  std::vector<EffectState> effects;
  std::vector<ThresholdState> thresholds;  // In the order of the config.
  std::vector<BaseValue> base_attributes;
  std::optional<RouteState> route;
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

// Like GetEntities, but an entity at a time, for results that may be too large to keep. Stops if
// `visit` refuses.
Result<Skipped> VisitEntities(const World& world, const GetEntitiesQuery& query,
                              const std::function<Status(EntityInfo)>& visit);

// Which entities to read, and which of their attributes. An entity must pass every filter, and an
// empty list filters nothing. Reading or testing an attribute leaves out entities that have none.
struct QuerySpec {
  std::optional<std::vector<std::string>> attributes;  // By default all.
  bool projected = false;

  std::vector<AttributeTest> where;  // Tests the values that the query would return.
  std::vector<EntityId> ids;         // One that does not exist matches nothing.
  std::vector<std::string> entity_configs;
  std::vector<Tier> tiers;
  std::optional<Sphere> near;
  std::vector<std::string> keys;  // More entities for `ids`.
  // Either centers `near` on that entity, which must exist.
  EntityId near_entity{};
  std::string near_key;
};

// Ties go by id, ascending.
struct Order {
  std::string attribute;
  bool descending = false;
};

// Pages go by id, and ids are never reused, so paging through a changing world neither repeats nor
// skips an entity that matches throughout.
struct PageSpec {
  EntityId after{};
  std::size_t size = std::numeric_limits<std::size_t>::max();
  bool with_positions = false;
  bool with_tiers = false;
  bool with_keys = false;
  std::optional<Order> order_by;  // Gives the first `size` in this order, in place of a page by id.
};

struct Page {
  std::vector<EntityId> ids;  // Ascending, or as ordered.
  std::vector<ValueColumn> columns;
  PositionColumns positions;
  std::vector<Tier> tiers;
  std::vector<Name> keys;
  bool has_more = false;
};

Result<Page> Query(const World& world, const QuerySpec& spec, const PageSpec& page_spec = {});

// The ids that Query would return, ascending, for a command to name.
//
// With `near`, the cost follows how many entities lie near. For that, the first such call gives the
// world an index of the positions of entities without LOD, which lasts until an UpdateConfig that
// changes more than rates and distances. Query and Summarize use that index too.
Result<std::vector<EntityId>> Select(World& world, const QuerySpec& spec);

struct AttributeSummary {
  Slot slot = 0;
  double min = 0;
  double max = 0;
  double mean = 0;
};

struct Summary {
  std::size_t count = 0;
  std::vector<AttributeSummary> attributes;  // Empty if nothing matched.
};

// Counts the entities that match, and gives the range and mean of each of the spec's attributes.
Result<Summary> Summarize(const World& world, const QuerySpec& spec);

struct ForecastQuery {
  std::vector<EntityId> ids;
  std::vector<std::string> keys;
  bool skip_missing = false;
  std::vector<std::string> attributes;  // By default all.
  StepCommand steps;
};

// Takes a forecast as it is worked out, since its events may be far too many to keep.
class ForecastSink {
 public:
  virtual void BeginEntity(EntityId id, const Name& key) = 0;
  // Called with the events of one step.
  virtual void AddEvents(std::span<const Event> events) = 0;
  // With a value for the end of each step.
  virtual void EndEntity(const std::vector<ValueColumn>& columns) = 0;
  // Likewise, just before EndEntity, and only for an entity with the movement trait.
  virtual void AddPositions(const PositionColumns& /*positions*/) {}
  // Just after BeginEntity, for one that is forecast as if it thawed now.
  virtual void NoteFrozen() {}

 protected:
  ~ForecastSink() = default;
};

// Works out what the steps would make of the entities, if no command came and each was updated on
// every step, whatever its tier. A long step samples chained rules many times. The caller must
// bound the number of values.
Result<Skipped> Forecast(const World& world, const ForecastQuery& query, ForecastSink& sink);

struct MapSpec {
  std::array<Range, 2> area;  // Along x and y.
  std::array<std::uint32_t, 2> cells = {1, 1};
  std::string attribute;  // May be empty.
  std::uint32_t max_entities = 0;
  // With this, the first `max_entities` with greater ids are listed, however many there are.
  std::optional<EntityId> list_after;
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

  // Widens the extent to cover one tile's values.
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
  std::uint32_t entity_config = 0;  // Its index in the config.
  Position velocity{};
  std::optional<Micros> straight_for;
  double aura_radius = 0;  // The largest of those that are awake.
};

struct Histogram {
  Slot slot = 0;
  std::vector<std::uint32_t> counts;
  Extent extent;
  std::vector<double> edges;  // A bin holds the values from its edge to under the next.
};

struct Survey {
  std::vector<MapCell> cells;
  std::vector<MapEntity> entities;  // In no order. More than `max_entities` if there are too many.
  std::array<Extent, 2> extents;
  std::vector<Histogram> histograms;
};

struct Cohort;
struct Selection;
class TileReader;

// Bins a world a chunk at a time, so that frames can run in between. The world may change meanwhile
// in all but its config.
class Surveyor {
 public:
  static Result<Surveyor> Begin(const World& world, const SurveySpec& spec);

  // False if nothing was left.
  bool AddNextChunk(const World& world);
  const Survey& survey() const { return survey_; }

 private:
  void AddToMap(const Cohort& cohort, TileReader& tile);
  bool Lists(EntityId id) const;
  void List(const MapEntity& entity);
  void AddToHistograms(TileReader& tile);

  SurveySpec spec_;
  std::shared_ptr<const Selection> selection_;
  std::optional<Slot> map_slot_;
  std::size_t cohort_ = 0;
  std::size_t chunk_ = 0;
  Survey survey_;
};

}  // namespace tickwell
