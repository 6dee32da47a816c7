// What a server needs of the engine beyond engine.h: to stay responsive and within its memory, to
// replay old records, and to find what has changed. It is not installed, and changes freely.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/area.h"
#include "engine/engine.h"

namespace tickwell {

// Frames, one at a time.

// How much work a frame took. These follow the storage layout, and are no part of any result.
struct FrameStats {
  std::size_t entities_classified = 0;
  std::size_t tier_changes = 0;
  std::size_t chunks_due = 0;
  std::size_t chunks_skipped = 0;
  std::size_t entities_woken = 0;
  std::size_t beats = 0;  // That were not skipped.
  std::size_t aura_checks = 0;
};

enum class Processor : std::uint8_t { kLod, kRegeneration };

// Is told whenever a processor has finished a turn. The engine has no clock, so this is how to time
// them. Beats count as regeneration.
using ProcessorListener = std::function<void(Processor)>;

// Whether all of the frames may run.
Status CheckStep(const World& world, const StepCommand& command);
Status CheckFastForward(const World& world, Micros duration);

// Runs one frame that has been checked, and leaves its events in the world. It is refused in a
// Transaction, and in a Slice it may be unfinished or lack memory. The exception is `inputs`, the
// only open transaction, which it commits once it can no longer fail.
Result<FrameStats> RunFrame(World& world, std::optional<Micros> delta,
                            const ProcessorListener& on_finished = {},
                            Transaction* inputs = nullptr);

// The length of the next frame of a fast-forward or catch-up over `span`, with `left` to go: the
// longest that still samples chained rules often enough, and has few enough pulses and beats to be
// over soon.
Micros NextFrameOfSpan(const World& world, Micros span, Micros left);

// Gives every entity that is not frozen the time that it is owed. The events replace the world's.
// No rewind can pass this.
void CatchUpAll(World& world);

// Long updates, done in slices. processors/checkpoints.h explains how.

// The outcome of a call that only ran out of its slice. It has changed nothing, and is to be made
// again.
inline Status Unfinished() {
  return {StatusCode::kDeadlineExceeded, "the call ran out of its slice"};
}
inline bool IsUnfinished(const Status& outcome) {
  return outcome.code() == StatusCode::kDeadlineExceeded;
}

// What a call carries from one try to the next. Its slices grow while more tries of the same size
// might never finish, and to match any other work that each try repeats.
struct Tries {
  Micros since = kNever;     // The world's time at the first try, or when ground was last lost.
  Micros last_gap = kNever;  // How far the world had then gone on since the time before.
  std::uint64_t growth = 0;
};

// One try of a call or a frame on a world that must stay responsive. While it lives, long updates
// get a few milliseconds, after which the call ends as IsUnfinished. Work that cannot be kept for
// another try, such as a forecast, gets about half a second, after which the call is refused.
class Slice {
 public:
  // Checkpoints may take up to half of the free memory. A frame passes no `tries`, since it can be
  // shortened, or else has the world to itself.
  Slice(const World& world, std::size_t free_bytes, Tries* tries);
  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice();

  // Whether the slice had to grow to half a second, because its checkpoints did not fit in memory.
  bool is_overlong() const;

 private:
  const World& world_;
  Tries* tries_;
};

// Check this after a read, and discard the result unless it is OK: once the slice has run out, a
// read goes on without projecting.
Status SliceStatus(const World& world);
bool HasCheckpoints(const World& world);
void DropCheckpoints(World& world);

// Events and transactions.

inline constexpr std::size_t kNoEventLimit = std::size_t{1} << 48;

// Past this many events of a type in one frame or command, each entity's are folded into one.
void SetEventLimit(World& world, std::size_t limit);
void ClearEvents(World& world);
// Replaces the world's events. A batch uses this to report those of all its commands.
void SetEvents(World& world, std::vector<Event> events);

bool IsInTransaction(const World& world);
// Says that the open transaction's next command is its last, so that it need not save that
// command's entities: a refused command changes nothing, and an accepted one is committed.
void NoteLastCommand(World& world);
// Validates `require` as Modify does, for a command that may turn out to have no entity.
Status ValidateRequirements(const World& world, const std::vector<AttributeTest>& require);

std::size_t CountWalkers(const World& world);
// Whether any of these entities has the movement trait, so that a forecast gives its positions.
bool AnyCanWalk(const World& world, std::span<const EntityId> ids,
                std::span<const std::string> keys);

// Replays.

std::uint32_t FormatVersionOf(const World& world);
// Makes a world run by the rules of another format version. What it stores stays as it is, and so
// does its hash, unless the other rounding flips a test. Such flips replace the world's events.
void SwitchFormatVersion(World& world, std::uint32_t version);
WorldOptions OptionsOf(const World& world);
bool HaveSameConfig(const World& a, const World& b);
// Counts the entities with chained rules. Their values depend on how long frames are, and each
// costs a visit in every hash.
std::size_t CountChainedEntities(const World& world);
// Whether the next hash must read every position, because a large Move has come since the last.
bool HasUnhashedMoves(const World& world);

// Finding what has changed.

// The entities and viewers that commands have named since the last Clear, so that watchers need
// check no others. Includes those that a refused command named, walkers that a frame has updated
// out of turn or given another pace, and viewers whose entity has moved.
class Touched {
 public:
  struct Departure {
    EntityId id{};
    Position from{};
  };

  // Whether the lists outgrew the world and were dropped, so that everything counts as touched.
  bool is_everything() const { return is_everything_; }
  std::span<const EntityId> ids() const { return ids_; }
  // Where the moved entities were before, in the order of `ids`.
  std::span<const Departure> departures() const { return departures_; }
  std::span<const std::string> viewers() const { return viewers_; }

  void AddEntities(std::span<const EntityId> ids, std::size_t entities_in_world);
  // Records where moved entities were. Call it after AddEntities with the same ids.
  void AddOrigins(std::span<const EntityId> ids, std::span<const Position> origins);
  void AddViewer(const std::string& name);
  void Clear();

 private:
  void GiveUp();

  bool is_everything_ = false;
  std::vector<EntityId> ids_;
  std::vector<Departure> departures_;
  std::vector<std::string> viewers_;
};

// While this has a value, commands record in it what they name. Whoever sets it must clear it.
std::optional<Touched>& TouchedIn(World& world);

DistanceWalked DistanceWalkedIn(const World& world);

// Visits those of the entities that exist, with their index in `ids`.
void VisitPositions(const World& world, std::span<const EntityId> ids,
                    const std::function<void(std::size_t, const Position&)>& visit);

// An entity's values, rates and instances stay as they are until its cohort is updated to `time` or
// later, unless it raises an event or a command names it. Cohorts last until the config changes.
struct ChangeOfValues {
  std::size_t cohort = 0;
  Micros time = kNever;
};
ChangeOfValues NextChangeOfValues(const World& world, EntityId id);
Micros LastUpdateOfCohort(const World& world, std::size_t cohort);

// Hashes an entity's values as of its last update, and all else that a client cannot extrapolate.
std::uint64_t HashOfVisibleState(const World& world, EntityId id);

// Memory.

// Estimates the bytes that a world takes, and the most that each change can add, so that a call can
// be refused before it allocates. The figures come from what the world holds, never from the
// allocator's state. A change that the engine will refuse counts as 0.
class Footprint {
 public:
  // `with_image` counts a WorldImage of it too.
  Footprint(const World& world, bool with_image)
      : world_(world.impl()), copies_(with_image ? 2 : 1) {}

  std::uint64_t OfWorld() const;
  // The part of an image that is not in its ImageRoom.
  std::uint64_t OfTablesInImage() const;

  std::uint64_t OfSpawn(std::string_view entity_config, std::uint64_t count) const;
  std::uint64_t OfKey(std::string_view key) const;
  std::uint64_t OfViewers(std::uint64_t count) const;
  std::uint64_t OfPins(std::uint64_t entities) const;
  std::uint64_t OfEffects(std::uint64_t entities, std::uint64_t instances) const;
  std::uint64_t OfRoutes(std::uint64_t count, std::uint64_t waypoints) const;
  // The same, but those that must be replacing a route need room only for its waypoints.
  std::uint64_t OfWalk(std::uint64_t count, std::uint64_t waypoints) const;
  std::uint64_t OfImport(const World& exported) const;
  // The octrees still needed to find entities by position: of these entity configs, or of all.
  std::uint64_t OfSpatialIndex(std::span<const std::string> entity_configs) const;
  // Of UpdateConfig at its peak. `empty` is a world of the new config.
  std::uint64_t OfNewConfig(const World& empty) const;
  // What the open transaction, or else the present tick, adds to the undo log with this many more
  // entities.
  std::uint64_t OfUndoLog(std::uint64_t more_entities) const;

 private:
  const WorldImpl& world_;
  std::uint64_t copies_;
};

}  // namespace tickwell
