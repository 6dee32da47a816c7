// What a client must hear to follow the entities near one viewer, or near many.
//
// Each viewer has a Neighbourhood, which finds who comes and goes. The area keeps the last row of
// every entity that any of them holds. An entity is read only if it comes in, if the area is told
// of a change to it, or if its extrapolation has ended.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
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
  // Whether it follows all viewers whose names start with `viewer`, as they come and go.
  bool is_prefix = false;
};

// The changes that an area's client has not been sent yet. Valid until any area's next update.
struct AreaUpdate {
  struct Row {
    EntityId id{};
    bool has_entered = false;
    Position position{};
    const Extrapolation* extrapolation = nullptr;
  };

  struct Viewer {
    std::string name;
    std::vector<EntityId> entered;
    std::vector<EntityId> left;
    bool is_gone = false;
  };

  // Of all its viewers together, by id.
  std::vector<Row> rows;
  std::vector<EntityId> left;
  std::vector<Viewer> viewers;  // Those with news.
  // Working memory. Areas share one AreaUpdate, so that this stays in the cache.
  Extrapolation scratch;
};

class EntityReader;
class Neighbourhood;

// Remembers what one client knows of the entities near its viewers, and finds what has changed
// since.
class Area {
 public:
  static constexpr std::size_t kMaxNeighbours = 65'536;  // Of each viewer.
  static constexpr std::size_t kMaxEffectsInRow = 512;

  explicit Area(AreaSpec spec);
  Area(Area&& other) noexcept;
  Area& operator=(Area&& other) noexcept;
  ~Area();

  // Overwrites `update` with what has changed since the last update. Reads every nearby entity.
  Status Update(World& world, AreaUpdate& update);

  const AreaSpec& spec() const { return spec_; }
  // The attribute of each line of an extrapolation, as of the last update.
  const std::vector<Slot>& slots() const { return slots_; }

  // The rest is for a caller that reports every change, so that an update reads only what changed.

  // Is told the most memory that the area will take, and may refuse.
  using Admit = std::function<Status(std::size_t bytes)>;
  // Is told when a viewer's surroundings, which are its area and a margin, move, begin or end. Call
  // NoteChange for each entity that enters or leaves that sphere, and for each in it that a command
  // names or whose tier changes.
  using Refile = std::function<void(Neighbourhood&, const Sphere* from, const Sphere* to)>;

  // Resolves the spec's names. Call it first, and again whenever the world has a new config.
  Status Resolve(const World& world);
  std::size_t viewer_count() const { return neighbourhoods_.size(); }
  std::size_t neighbour_count() const { return neighbour_count_; }

  void NoteChange(Neighbourhood& neighbourhood, EntityId id);
  void NoteChangeOfViewers() { have_viewers_changed_ = true; }
  void NoteChangeOfAll();
  // Call it right after a Rewind. If that took the area's viewer, the area is empty until the
  // viewer is back.
  void NoteRewind(const World& world);
  // When the area next needs an update, if no change is noted before then.
  Micros due_at() const {
    return std::min({first_expiry_, next_crossing_, ends_.empty() ? kNever : ends_.front().first});
  }
  // It needs one too once a walker may have come in from beyond a viewer's surroundings.
  bool IsMarginUsedUp(const World& world) const;

  // Like Update, but reads only what has changed. A refusal other than IsUnfinished leaves the area
  // unusable.
  Status UpdateChanged(World& world, const Admit& admit, const Refile& refile, AreaUpdate& update);
  // Ends the surroundings of all its viewers.
  void Unfile(const Refile& refile);

 private:
  // An entity that is in the area of at least one viewer.
  struct Shown {
    std::size_t viewers = 0;
    bool has_row = false;
    Extrapolation row;    // As the client has it.
    Micros end = kNever;  // As last extrapolated, perhaps later than `row`.
  };

  Status FollowViewers(const WorldImpl& world);
  void Activate(Neighbourhood& neighbourhood);
  void ActivateThoseDue(const WorldImpl& world);
  Status UpdateNeighbourhoods(WorldImpl& world, const Admit& admit);
  Status CollectChanges(Micros now, const Refile& refile);
  std::size_t BytesAfterVisits() const;
  void TakeCrossings(AreaUpdate& update);
  void Schedule(EntityId id, Shown& shown, Micros end);
  void VisitStale(const WorldImpl& world, AreaUpdate& update);
  void Visit(const WorldImpl& world, EntityReader& reader, EntityId id, AreaUpdate& update);

  std::map<std::string_view, std::unique_ptr<Neighbourhood>> neighbourhoods_;  // By viewer.
  std::vector<Neighbourhood*> active_;  // Those that may have news.
  bool have_viewers_changed_ = true;
  bool awaits_viewer_ = false;
  Micros updated_at_ = 0;
  Micros first_expiry_ = kNever;   // Of a viewer.
  Micros next_crossing_ = kNever;  // No neighbour walks over a border before this.
  std::size_t neighbour_count_ = 0;

  std::unordered_map<EntityId, Shown> shown_;
  std::vector<EntityId> stale_;  // Those whose rows may no longer hold.
  // A min-heap of when extrapolations end. An outdated entry costs only a needless visit.
  std::vector<std::pair<Micros, EntityId>> ends_;

  AreaSpec spec_;
  std::vector<Slot> slots_;
  std::bitset<kMaxEntityConfigs> archetypes_;
  std::vector<std::string> column_names_;
  std::size_t most_states_ = 0;  // That any row has had: effects and thresholds.
};

}  // namespace tickwell
