// A world's logical state as plain data, for a caller to store, and entities that travel between
// worlds. Nothing in it says how the engine lays entities out. Entity configs, attributes, rules
// and effects go by their index in the config.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/commands.h"
#include "engine/config.h"
#include "engine/status.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

// All but the config and the entities.
struct SavedHead {
  std::uint64_t tick = 0;
  Micros time = 0;
  bool paused = false;
  EntityId next_id{1};
  ViewersByName viewers;
  std::uint64_t hash = 0;                         // Of the whole world.
  std::uint32_t format_version = kFormatVersion;  // Whose rules the world runs by.
  // Only if it can be rewound: when each group of entities was last updated as a whole. The groups
  // go by entity config, then by tier, then by spread group.
  std::vector<Micros> groups_updated_at;
};

// One rule's runs.
struct SavedRuns {
  std::vector<Micros> anchors;  // See docs/formats.md.
  std::vector<double> rates;    // Empty if the rule is chained, or no modifier can reach it.
};

struct SavedKey {
  EntityId id{};
  std::string key;
};

struct SavedPin {
  EntityId id{};
  Tier tier = Tier::kHigh;
};

// One instance. Whether it is dormant follows from the rest of its entity.
struct SavedEffect {
  EntityId id{};
  std::size_t effect = 0;
  double strength = 1;
  Micros ends_at = kNever;
  Name source;
  Micros progress = 0;
};

// One entity's route. Its pace follows from the rest of the entity.
struct SavedRoute {
  EntityId id{};
  std::vector<Position> waypoints;
  bool loop = false;
  std::optional<double> speed;  // By default the trait's.
  double start = 0;             // The distance that it had covered at the anchor.
  Micros anchor = 0;
};

// Some entities of one entity config and tier, as columns.
struct SavedEntities {
  std::size_t entity_config = 0;
  Tier tier = Tier::kHigh;

  std::vector<EntityId> ids;
  PositionColumns positions;  // Of one that walks, where its route began.
  std::vector<Micros> updated_at;
  // By slot. For the target of a rule that is not chained, the value at the start of its run.
  std::vector<std::vector<double>> attributes;
  std::vector<SavedRuns> runs;  // By rule.

  // What only some of them have, in the order of `ids`.
  std::vector<SavedKey> keys;
  std::vector<SavedPin> pins;
  std::vector<SavedEffect> effects;
  std::vector<SavedRoute> routes;

  std::vector<std::vector<double>> bases;  // A column for each stat, in the order of their slots.
  std::vector<Dice> dice;                  // Empty if none has rolled or been imported.
  // Only if the world can be rewound: when each was last updated apart from its group.
  std::vector<Micros> updated_alone_at;
};

// What has changed between one tick's frame and the end of the next, as it was before. Pieces that
// follow each other with the same tick add up, and only the first has the rest of the head.
struct SavedTick {
  SavedHead head;  // Without a hash, and only with the viewers that changed or went.
  std::vector<std::string> new_viewers;
  std::optional<SavedEntities> entities;
  // Entities that were moved before any other change, and where they stood.
  std::vector<EntityId> moved_ids;
  PositionColumns origins;
};

// Memory for an image. The first touch of new memory takes longer than the copy, so for a large
// world, make this on another thread beforehand: `ImageRoom(CellsForImage(world))`.
using ImageRoom = std::vector<double>;
std::size_t CellsForImage(const World& world);

// A copy of a world at one moment. Taking it is a plain copy of memory, so the world soon goes on,
// and another thread can do the slow part of a snapshot.
class WorldImage {
 public:
  explicit WorldImage(World& world, ImageRoom room = {});
  WorldImage(WorldImage&& other) noexcept;
  ~WorldImage();

  const SavedHead& head() const { return head_; }

  // Gives the entities a few MiB at a time. Nothing when all have been given.
  std::optional<SavedEntities> TakeEntities();
  // Likewise what a rewind needs, from the earliest tick. A world that is restored without these
  // cannot go back past the present.
  std::optional<SavedTick> TakeTick();

 private:
  class Entities;

  SavedHead head_;
  std::unique_ptr<Entities> entities_;
  std::deque<SavedTick> ticks_;
};

// Makes a world again from what a WorldImage gave. After a refusal it is of no more use.
class WorldRestorer {
 public:
  // `config` is the one that was in force, and `problems` is as for CreateWorld.
  static Result<WorldRestorer> Begin(const WorldConfig& config, const SavedHead& head,
                                     Problems& problems, WorldOptions options = {});

  Status Add(const SavedEntities& saved);
  Status AddTick(const SavedTick& saved);

  const World& world_so_far() const { return world_; }

  // Refuses a world whose hash is not the one that was saved.
  Result<World> Finish() &&;

 private:
  WorldRestorer(World world, std::uint64_t hash) : world_(std::move(world)), hash_(hash) {}

  World world_;
  std::uint64_t hash_;
};

// Exported entities travel as a world of their own, which holds nothing else. So they are saved and
// restored as any world is, and imported as under a new config.

// The entities of an export. Nothing has happened to them yet.
struct ExportPlan {
  std::vector<EntityId> ids;  // In the order given, and each once.
  Skipped skipped;
  std::vector<std::string> entity_configs;  // Those that they have.
  std::size_t bytes = 0;                    // About as many as they take when they are saved.
};

Result<ExportPlan> PlanExport(const World& world, const DespawnCommand& named);

struct Export {
  // A world with the exported entities, brought up to date, with ids from 1 and the same time.
  World copy;
  std::vector<EntityId> ids;  // The entities' ids in the original world.
  Skipped skipped;  // With those that a threshold despawns in the time that they are owed.
};

// `config` must be the world's, but may lack entity configs that the plan has no use for.
Result<Export> CopyForExport(const World& world, const ExportPlan& plan, const WorldConfig& config);

// Despawns the entities. They first catch up, as their copies did, so that no event is lost.
void RemoveExported(World& world, const ExportPlan& plan);

struct ImportOptions {
  Micros elapsed = 0;            // That the entities live through first, under the new config.
  bool accept_loss = false;      // As in UpdateConfigOptions.
  bool accept_clamping = false;  // The same, but only if all that is lost is by clamping values.
};

struct ImportResult {
  EntityId first_id{};
  std::vector<EntityId> despawned;  // During the elapsed time.
  std::vector<std::string> losses;
};

// Adds all entities of `exported` to the world, in the order of their ids.
Result<ImportResult> ImportEntities(World& world, const World& exported, ImportOptions options);

}  // namespace tickwell
