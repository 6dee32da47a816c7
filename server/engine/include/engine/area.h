// What a client must hear to follow the entities near a viewer.
//
// An area keeps a list of its neighbours: the entities that stand within a margin around it, with
// their positions. So a viewer that walks within the margin needs only that list, and the octree is
// searched only when it or the world's fastest walker may have used up the margin. An entity is
// read only if the area is told of a change to it, if it may have crossed the border, or if its
// extrapolation has ended.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/queries.h"
#include "engine/status.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

// Adds up, frame by frame, how far a world's fastest walker goes.
class DistanceWalked {
 public:
  void Add(double distance);
  // Infinite if that is no longer known.
  double Since(const DistanceWalked& earlier) const;

 private:
  double sum_ = 0;
  std::uint64_t restarts_ = 0;
};

struct Line {
  double value = 0;
  double rate = 0;  // Per second.
};

// An entity's values and position as straight lines over time. Projected reads follow the lines
// from `start` until just before `end`, unless a command names the entity or its tier changes. The
// target of a chained rule has its value as of the last update.
struct Extrapolation {
  Micros start = 0;
  Micros end = kNever;
  std::vector<Line> lines;  // One for each attribute.
  Position position{};
  Position velocity{};  // Per second.

  // Only if the area asks for them.
  std::vector<EffectState> effects;  // Without their progress.
  std::vector<Name> thresholds;      // Those that hold.
  bool is_frozen = false;            // So that the effects' time does not run.

  // Whether these lines, extended, match a later extrapolation to within rounding.
  bool Predicts(const Extrapolation& later) const;
};

struct AreaSpec {
  std::string viewer;
  double radius = 0;
  std::vector<std::string> entity_configs;  // By default all.
  std::vector<std::string> attributes;      // By default all.
  // One that is in the area stays while it is within this. 0 stands for `radius`.
  double leave_radius = 0;
  bool with_effects = false;
  bool with_thresholds = false;
};

// The changes that an area's client has not been sent yet. Valid until any area's next update.
struct AreaUpdate {
  struct Row {
    EntityId id{};
    bool has_entered = false;
    Position position{};
    const Extrapolation* extrapolation = nullptr;
  };

  std::vector<Row> rows;  // By id.
  std::vector<EntityId> left;
  // Working memory. Areas share one AreaUpdate, so that this stays in the cache.
  Extrapolation scratch;
};

class EntityReader;

// Remembers what one client knows of the entities near a viewer, and finds what has changed since.
class Area {
 public:
  static constexpr std::size_t kMaxNeighbours = 65'536;
  static constexpr std::size_t kMaxEffectsInRow = 512;

  explicit Area(AreaSpec spec) : spec_(std::move(spec)) {}

  // Overwrites `update` with what has changed since the last update. Reads every nearby entity.
  Status Update(World& world, AreaUpdate& update);

  const AreaSpec& spec() const { return spec_; }
  // The attribute of each line of an extrapolation, as of the last update.
  const std::vector<Slot>& slots() const { return slots_; }

  // The rest is for a caller that reports every change, so that an update reads only what changed.

  // Resolves the spec's names. Call it first, and again whenever the world has a new config.
  Status Resolve(const World& world);
  std::size_t neighbour_count() const { return neighbours_.size(); }

  // The area plus its margin, as of the last update. Call NoteChange for each entity that enters or
  // leaves this sphere, and for each in it that a command names or whose tier changes.
  const Sphere& surroundings() const { return surroundings_; }
  void NoteChange(EntityId id);
  void NoteChangeOfViewer() { has_viewer_changed_ = true; }
  void NoteChangeOfAll();
  // When the area next needs an update, if no change is noted before then.
  Micros due_at() const {
    return std::min(
        {viewer_.expires_at, next_crossing_, ends_.empty() ? kNever : ends_.front().first});
  }
  // It needs one too once a walker may have come in from beyond its surroundings.
  bool IsMarginUsedUp(const World& world) const;

  // Like Update, but reads only what has changed. `admit` is first told the most memory that the
  // area will take, and may refuse. A refusal other than IsUnfinished leaves the area unusable.
  Status UpdateChanged(World& world, const std::function<Status(std::size_t bytes)>& admit,
                       AreaUpdate& update);

 private:
  struct Neighbour {
    EntityId id{};
    // As of its last visit.
    Position position{};
    double pace = 0;
    double error = 0;  // How far rounding can put it off its way.
    Micros visited_at = 0;
    Micros end = kNever;                   // As last extrapolated, perhaps later than `shown`.
    std::unique_ptr<Extrapolation> shown;  // As the client has it. Null unless it is in the area.
  };

  std::size_t BytesAfterVisits() const;
  double EdgeFor(bool is_shown) const;
  bool IsInside(const Position& position, bool is_shown) const;
  Micros NextCrossing(const Neighbour& neighbour) const;
  Status FollowViewer(const WorldImpl& world);
  void FindCrossings(Micros now);
  Status FindNeighbours(WorldImpl& world);
  void FindEndedExtrapolations(Micros now);
  void Schedule(Neighbour& neighbour, Micros end);
  Neighbour* FindNeighbour(EntityId id);
  void VisitChanged(const WorldImpl& world, AreaUpdate& update);
  void ReplaceNeighbours(std::span<const EntityId> gone, std::span<Neighbour> added);
  void PrefetchForVisits(const WorldImpl& world, std::span<const EntityId> ids);
  bool Visit(const WorldImpl& world, EntityReader& reader, Neighbour& neighbour,
             AreaUpdate& update);
  void Show(const WorldImpl& world, EntityReader& reader, Neighbour& neighbour, AreaUpdate& update);

  // These two come first, since every change that concerns the area touches them.
  std::vector<EntityId> changed_;
  bool have_all_changed_ = true;
  bool has_viewer_changed_ = true;
  ViewerState viewer_;
  Sphere surroundings_;
  DistanceWalked walked_at_search_;    // When the surroundings were searched.
  Micros next_crossing_ = kNever;      // No neighbour walks over the border before this.
  std::vector<Neighbour> neighbours_;  // By id.
  // A min-heap of when extrapolations end. A stale entry costs only a needless visit.
  std::vector<std::pair<Micros, EntityId>> ends_;

  AreaSpec spec_;
  std::vector<Slot> slots_;
  std::bitset<kMaxEntityConfigs> archetypes_;
  std::vector<std::string> column_names_;
  std::size_t most_states_ = 0;  // That any row has had: effects and thresholds.
};

}  // namespace tickwell
