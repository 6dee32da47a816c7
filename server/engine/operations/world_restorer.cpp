// Implements WorldRestorer: checks saved state, and builds a world from it.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/base/floating_point.h"
#include "engine/config/compile.h"
#include "engine/entity/advance.h"
#include "engine/entity/flips.h"
#include "engine/entity/restart.h"
#include "engine/entity/stacking.h"
#include "engine/plans/spawn_plan.h"
#include "engine/snapshot.h"
#include "engine/types.h"
#include "engine/world.h"
#include "engine/world/records.h"
#include "engine/world/tracking.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

// Saved state is untrusted. The checks below refuse whatever the engine could not safely run on;
// the hash then shows whether it is the world that was saved.

// The end of an effect or of a viewer's life may lie a whole world's time ahead.
bool IsEnd(Micros end) { return end == kNever || (end > 0 && end <= 2 * kMaxTime); }

bool HasNumbers(const std::vector<double>& column, std::size_t rows) {
  return column.size() == rows && std::ranges::all_of(column, IsInRange);
}

bool HasRuns(const Rule& rule, const SavedRuns& runs, const std::vector<Micros>& updated_at) {
  const auto is_anchor = [](Micros anchor, Micros now) {
    return anchor == kNever || (anchor >= kEarliestAnchor && anchor <= now);
  };
  return std::ranges::equal(runs.anchors, updated_at, is_anchor) &&
         runs.rates.size() == (rule.rate_column ? updated_at.size() : 0) &&
         std::ranges::all_of(runs.rates, [](double rate) { return std::isfinite(rate); });
}

bool IsInstance(const Archetype& archetype, const SavedEffect& saved) {
  const auto& [id, effect, strength, ends_at, source, progress] = saved;
  return effect < archetype.effects.size() && strength > 0 && IsInRange(strength) &&
         IsEnd(ends_at) && (ends_at == kNever || !archetype.effects[effect].is_granted) &&
         source.text().size() <= kMaxSourceBytes && progress >= 0 &&
         progress < archetype.effects[effect].every.value_or(1);
}

bool IsRoute(const SavedRoute& saved) {
  const auto& [id, waypoints, loop, speed, start, anchor] = saved;
  const auto is_position = [](const Position& point) {
    return std::ranges::all_of(point, IsInRange);
  };
  return !waypoints.empty() && waypoints.size() <= kMaxWaypoints &&
         std::ranges::all_of(waypoints, is_position) && speed.value_or(0) >= 0 &&
         IsInRange(speed.value_or(0)) && start >= 0 && start <= 1e100 && anchor >= kEarliestAnchor;
}

Status CheckSavedSideTables(const Archetype& archetype, const SavedEntities& saved) {
  for (const SavedKey& key : saved.keys) {
    if (NameFault(key.key)) return Impossible("keys");
  }
  for (const SavedPin& pin : saved.pins) {
    if (!archetype.lod || pin.tier > Tier::kOff) return Impossible("pins");
  }
  const auto is_instance = [&](const SavedEffect& one) { return IsInstance(archetype, one); };
  if (!std::ranges::all_of(saved.effects, is_instance)) return Impossible("effects");
  if ((!saved.routes.empty() && !archetype.movement) || !std::ranges::all_of(saved.routes, IsRoute))
    return Impossible("routes");
  return {};
}

Status CheckSavedHead(const SavedHead& head) {
  if (head.format_version > kFormatVersion) return Impossible("format version");
  if (head.time < 0 || head.time > kMaxTime) return Impossible("time");
  if (head.next_id < EntityId{1} || head.next_id > EntityId{kMaxId} + 1)
    return Impossible("next id");
  if (head.viewers.size() > kMaxViewers) return Impossible("viewers");
  for (const auto& [name, viewer] : head.viewers) {
    if (NameFault(name) || !std::ranges::all_of(viewer.position, IsInRange) ||
        !IsEnd(viewer.expires_at))
      return Impossible("viewers");
  }
  return {};
}

bool CanLag(const Archetype& archetype) { return archetype.lod && archetype.lod->variable_ticking; }

Status CheckGroups(const WorldImpl& world, const SavedHead& head) {
  const auto fits = [&](const Cohort& cohort, Micros time) {
    return time <= head.time && time >= (CanLag(*cohort.archetype) ? 0 : head.time);
  };
  if (std::ranges::equal(world.entities.cohorts(), head.groups_updated_at, fits)) return {};
  return Impossible("update times");
}

// Checks each column on its own, for a world with this time and next id.
Status CheckSavedColumns(const WorldImpl& world, Micros now, EntityId next_id,
                         const SavedEntities& saved) {
  if (saved.entity_config >= world.config.archetypes.size()) return Impossible("entity config");
  const Archetype& archetype = world.config.archetypes[saved.entity_config];
  if (saved.tier > (archetype.lod ? Tier::kOff : Tier::kHigh)) return Impossible("tier");

  const std::size_t rows = saved.ids.size();
  const auto is_id = [&](EntityId id) { return id >= EntityId{1} && id < next_id; };
  if (!std::ranges::all_of(saved.ids, is_id)) return Impossible("ids");

  const Micros earliest = CanLag(archetype) ? 0 : now;
  const auto is_update = [&](Micros time) { return time >= earliest && time <= now; };
  if (saved.updated_at.size() != rows || !std::ranges::all_of(saved.updated_at, is_update))
    return Impossible("update times");
  const auto is_stamp = [](Micros alone, Micros last) { return alone >= 0 && alone <= last; };
  if (!saved.updated_alone_at.empty() &&
      !std::ranges::equal(saved.updated_alone_at, saved.updated_at, is_stamp))
    return Impossible("update times");

  const auto is_column = [&](const std::vector<double>& values) {
    return HasNumbers(values, rows);
  };
  if (!std::ranges::all_of(saved.positions, is_column)) return Impossible("positions");
  if (saved.attributes.size() != archetype.initial.size() ||
      !std::ranges::all_of(saved.attributes, is_column))
    return Impossible("attributes");
  if (saved.bases.size() != archetype.stats.size() || !std::ranges::all_of(saved.bases, is_column))
    return Impossible("bases");

  if (!saved.dice.empty() && saved.dice.size() != rows) return Impossible("dice");

  const auto has_runs = [&](const Rule& rule, const SavedRuns& runs) {
    return HasRuns(rule, runs, saved.updated_at);
  };
  if (!std::ranges::equal(archetype.rules, saved.runs, has_runs)) return Impossible("runs");
  return CheckSavedSideTables(archetype, saved);
}

// Reads saved entities one after another.
class SavedRows {
 public:
  SavedRows(WorldImpl& world, Micros now, const SavedEntities& saved)
      : sources_(world.sources),
        now_(now),
        saved_(saved),
        archetype_(world.config.archetypes[saved.entity_config]),
        keys_(saved.keys),
        pins_(saved.pins),
        effects_(saved.effects),
        routes_(saved.routes),
        record_{.archetype = &archetype_,
                .cells = std::vector<double>(archetype_.column_count),
                .tier = saved.tier} {
    for (std::size_t i = 0; i < archetype_.rules.size(); ++i)
      chained_[i] = archetype_.rules[i].chained;
  }

  // The record lasts until the next call.
  Result<const EntityRecord*> Read(std::size_t i) {
    record_.updated_at = saved_.updated_at[i];
    record_.dice = saved_.dice.empty() ? Dice() : saved_.dice[i];
    MutableEntity entity = record_.Edit();
    ReadCells(i, entity.row);
    for (std::size_t axis = 0; axis < kAxes; ++axis)
      record_.position[axis] = WithoutNegativeZero(saved_.positions[axis][i]);
    TICKWELL_RETURN_IF_ERROR(ReadSideTables(saved_.ids[i]));
    // The rest follows from the above.
    CheckConditions(entity);
    BeginRuns(entity, chained_);
    SetDerivedCells(entity);
    if (archetype_.stamp_column && !saved_.updated_alone_at.empty())
      entity.row.set_time(*archetype_.stamp_column, saved_.updated_alone_at[i]);
    return &record_;
  }

  Status CheckEnd() const {
    if (keys_.empty() && pins_.empty() && effects_.empty() && routes_.empty()) return {};
    return Impossible("keys, pins, effects or routes");
  }

 private:
  template <typename Entry>
  static const Entry* TakeIfOf(EntityId id, std::span<const Entry>& entries) {
    if (entries.empty() || entries.front().id != id) return nullptr;
    return std::exchange(entries, entries.subspan(1)).data();
  }

  void ReadCells(std::size_t i, Row row) const {
    row.set_id(saved_.ids[i]);
    for (Slot slot = 0; slot < archetype_.initial.size(); ++slot) {
      row.attribute(slot) = WithoutNegativeZero(saved_.attributes[slot][i]);
    }
    for (std::size_t stat = 0; stat < archetype_.stats.size(); ++stat)
      row[archetype_.stats[stat].base_column] = WithoutNegativeZero(saved_.bases[stat][i]);
    for (std::size_t r = 0; r < archetype_.rules.size(); ++r) {
      const Rule& rule = archetype_.rules[r];
      if (rule.anchor_column) row.set_time(*rule.anchor_column, saved_.runs[r].anchors[i]);
      if (rule.rate_column) row[*rule.rate_column] = saved_.runs[r].rates[i];
    }
  }

  Status ReadSideTables(EntityId id) {
    auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] =
        record_;
    const SavedKey* saved_key = TakeIfOf(id, keys_);
    key = saved_key != nullptr ? Name(saved_key->key) : Name();
    const SavedPin* saved_pin = TakeIfOf(id, pins_);
    pin = saved_pin != nullptr ? std::optional(saved_pin->tier) : std::nullopt;
    instances.Clear();
    while (const SavedEffect* saved = TakeIfOf(id, effects_))
      TICKWELL_RETURN_IF_ERROR(ReadInstance(*saved));
    route = {};
    const SavedRoute* saved_route = TakeIfOf(id, routes_);
    return saved_route != nullptr ? ReadRoute(*saved_route) : Status();
  }

  Status ReadRoute(const SavedRoute& saved) {
    Route& route = record_.route = {record_.position, saved.waypoints, saved.loop, saved.speed};
    route.start = saved.start;
    route.anchor = saved.anchor;
    route.pace = route.PaceOn(archetype_, record_.row());
    // A walker is prompt, so it cannot be past its arrival.
    const Micros now = archetype_.FreezesIn(saved_.tier) ? record_.updated_at : now_;
    if (saved.anchor > record_.updated_at || Walker(record_.position, route).Arrival(now) == now)
      return Impossible("routes");
    return {};
  }

  // It is applied afresh, so that no file can give an entity a stack that its effect cannot have.
  Status ReadInstance(const SavedEffect& saved) {
    const Effect& effect = archetype_.effects[saved.effect];
    const std::span<const Instance> earlier = record_.instances.items();
    const Micros now = record_.updated_at;
    const bool is_queued = effect.stacking == Stacking::kQueue && !earlier.empty() &&
                           earlier.back().effect == effect.index;
    const Micros start = is_queued ? earlier.back().ends_at() : now;
    if (saved.ends_at <= now || saved.ends_at < start) return Impossible("effects");
    const auto duration =
        saved.ends_at != kNever ? std::optional(saved.ends_at - start) : std::nullopt;
    ApplyEffect(record_.instances, {&effect, saved.strength, duration},
                sources_.Intern(saved.source.text()), now, saved.progress);
    return {};
  }

  SourceTable& sources_;
  Micros now_;
  const SavedEntities& saved_;
  const Archetype& archetype_;
  RuleSet chained_;
  std::span<const SavedKey> keys_;
  std::span<const SavedPin> pins_;
  std::span<const SavedEffect> effects_;
  std::span<const SavedRoute> routes_;
  EntityRecord record_;
};

Status CheckFits(const WorldImpl& world, const EntityRecord& record) {
  if (world.entities.Contains(record.row().id())) return Impossible("ids");
  if (world.entities.keys().Find(record.key)) return Impossible("keys");
  return {};
}

Status BeginSavedTick(WorldImpl& world, const SavedTick& saved) {
  const SavedHead& head = saved.head;
  TICKWELL_RETURN_IF_ERROR(CheckSavedHead(head));
  TICKWELL_RETURN_IF_ERROR(CheckGroups(world, head));
  const PastTick* before = world.past.empty() ? nullptr : &world.past.back();
  const bool follows =
      before == nullptr || (head.tick == before->tick + 1 && head.time >= before->time &&
                            head.next_id >= before->savepoint.next_id);
  if (!follows || head.tick > world.tick || world.tick - head.tick > world.config.rewind_ticks ||
      head.time > world.time || head.next_id > world.entities.next_id())
    return Impossible("past ticks");
  if (before != nullptr) {
    world.bytes_of_past += world.undo_log.end().bytes;
    world.past.back().log = std::exchange(world.undo_log, {});
  }
  world.past.push_back({.savepoint = {.next_id = head.next_id, .paused = head.paused},
                        .tick = head.tick,
                        .time = head.time,
                        .cohorts_updated_at = head.groups_updated_at});
  for (const auto& [name, viewer] : head.viewers) world.undo_log.AddViewer(name, viewer);
  for (const std::string& name : saved.new_viewers) world.undo_log.AddViewer(name, std::nullopt);
  return {};
}

Status AddSavedMoves(WorldImpl& world, const SavedTick& saved) {
  std::vector<Position> origins(saved.moved_ids.size());
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!HasNumbers(saved.origins[axis], origins.size())) return Impossible("positions");
    for (std::size_t i = 0; i < origins.size(); ++i) origins[i][axis] = saved.origins[axis][i];
  }
  world.undo_log.AddMove(saved.moved_ids, std::move(origins));
  return {};
}

}  // namespace

Result<WorldRestorer> WorldRestorer::Begin(const WorldConfig& config, const SavedHead& head,
                                           Problems& problems, WorldOptions options) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  TICKWELL_RETURN_IF_ERROR(CheckSavedHead(head));
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();
  compiled->SetSemantics(Semantics::OfVersion(head.format_version));

  World restored(std::make_unique<WorldImpl>(*std::move(compiled), std::move(options)));
  WorldImpl& world = restored.impl();
  world.tick = head.tick;
  world.time = head.time;
  restored.paused = head.paused;
  world.entities.set_next_id(head.next_id);
  for (const auto& [name, viewer] : head.viewers) world.viewers.Set(name, viewer);
  const std::vector<Micros>& groups = head.groups_updated_at;
  if (!groups.empty()) TICKWELL_RETURN_IF_ERROR(CheckGroups(world, head));
  for (Cohort& cohort : world.entities.cohorts()) {
    // Without the groups' times, each entity that may lag brings its own.
    const Micros least = CanLag(*cohort.archetype) ? 0 : head.time;
    cohort.updated_at = groups.empty() ? least : groups[cohort.index];
  }
  return WorldRestorer(std::move(restored), head.hash);
}

Status WorldRestorer::Add(const SavedEntities& saved) {
  WorldImpl& world = world_.impl();
  TICKWELL_RETURN_IF_ERROR(CheckSavedColumns(world, world.time, world.entities.next_id(), saved));
  Occupancy occupancy = OccupancyOf(world.entities);
  occupancy.Count(world.config.archetypes[saved.entity_config], saved.ids.size());
  if (occupancy.entities > kMaxEntities || occupancy.bytes > kMaxEntityBytes)
    return Impossible("number of entities");

  SavedRows rows(world, world.time, saved);
  for (std::size_t i = 0; i < saved.ids.size(); ++i) {
    TICKWELL_ASSIGN_OR_RETURN(const EntityRecord* record, rows.Read(i));
    TICKWELL_RETURN_IF_ERROR(CheckFits(world, *record));
    InsertEntity(world, *record, saved.ids.size() - i - 1);
  }
  return rows.CheckEnd();
}

Status WorldRestorer::AddTick(const SavedTick& saved) {
  WorldImpl& world = world_.impl();
  if (world.past.empty() || world.past.back().tick != saved.head.tick)
    TICKWELL_RETURN_IF_ERROR(BeginSavedTick(world, saved));
  TICKWELL_RETURN_IF_ERROR(AddSavedMoves(world, saved));
  if (!saved.entities) return {};
  const PastTick& past = world.past.back();
  TICKWELL_RETURN_IF_ERROR(
      CheckSavedColumns(world, past.time, past.savepoint.next_id, *saved.entities));
  SavedRows rows(world, past.time, *saved.entities);
  for (std::size_t i = 0; i < saved.entities->ids.size(); ++i) {
    TICKWELL_ASSIGN_OR_RETURN(const EntityRecord* record, rows.Read(i));
    world.undo_log.AddRecord([&](EntityRecord& slot) { slot = *record; });
  }
  return rows.CheckEnd();
}

Result<World> WorldRestorer::Finish() && {
  for (const auto& [name, viewer] : world_.viewers()) {
    const EntityId id = viewer.follow;
    if (id == EntityId{}) continue;
    if (!world_.Contains(id)) return Impossible("viewers");
  }
  const auto& past = world_.impl().past;
  if (!past.empty() &&
      (past.back().tick != world_.tick() || world_.impl().config.rewind_ticks == 0))
    return Impossible("past ticks");
  MoveFollowers(world_.impl());
  const std::uint64_t hash = StateHash(world_);
  if (hash == hash_) return std::move(world_);
  return Refusal(StatusCode::kDataLoss, "the world was saved with the hash {}, but now has {}",
                 hash_, hash);
}

}  // namespace tickwell
