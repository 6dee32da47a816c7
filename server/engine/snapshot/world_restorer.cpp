#include "engine/snapshot/world_restorer.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "engine/config/compile.h"
#include "engine/entity_record.h"
#include "engine/floating_point.h"
#include "engine/limits.h"
#include "engine/regeneration/advance.h"
#include "engine/regeneration/restart.h"
#include "engine/snapshot/check_saved.h"
#include "engine/state_hash.h"

namespace tickwell {
namespace {

// Reads saved entities one after another.
class SavedRows {
 public:
  SavedRows(const CompiledConfig& config, const SavedEntities& saved)
      : config_(config),
        saved_(saved),
        kind_(config.templates[saved.entity_config]),
        keys_(saved.keys),
        pins_(saved.pins),
        effects_(saved.effects),
        record_{
            .kind = &kind_, .cells = std::vector<double>(kind_.column_count), .tier = saved.tier} {
    for (std::size_t i = 0; i < kind_.rules.size(); ++i) chained_[i] = kind_.rules[i].chained;
  }

  // The record lasts until the next call.
  const EntityRecord& Read(std::size_t i) {
    const Subject subject{kind_, record_.row(), &record_.effects, saved_.updated_at[i]};
    ReadCells(i, subject.row);
    ReadSideTables(saved_.ids[i]);
    // The rest follows from the above.
    BeginRuns(subject, chained_);
    if (kind_.stamp_column) subject.row.set_time(*kind_.stamp_column, subject.updated_at);
    if (kind_.wake_column) subject.row.set_time(*kind_.wake_column, NextWake(subject));
    return record_;
  }

  bool HasLeftovers() const { return !keys_.empty() || !pins_.empty() || !effects_.empty(); }

 private:
  template <typename Entry>
  static const Entry* TakeIfOf(EntityId id, std::span<const Entry>& entries) {
    if (entries.empty() || entries.front().id != id) return nullptr;
    return std::exchange(entries, entries.subspan(1)).data();
  }

  void ReadCells(std::size_t i, Row row) const {
    row.set_id(saved_.ids[i]);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      row[AxisColumn(axis)] = WithoutNegativeZero(saved_.positions[axis][i]);
    }
    for (Slot slot = 0; slot < kind_.initial.size(); ++slot) {
      row.attribute(slot) = WithoutNegativeZero(saved_.attributes[slot][i]);
    }
    for (std::size_t r = 0; r < kind_.rules.size(); ++r) {
      const Rule& rule = kind_.rules[r];
      if (rule.anchor_column) row.set_time(*rule.anchor_column, saved_.runs[r].anchors[i]);
      if (rule.rate_column) row[*rule.rate_column] = saved_.runs[r].rates[i];
    }
  }

  void ReadSideTables(EntityId id) {
    const SavedKey* key = TakeIfOf(id, keys_);
    record_.key = key != nullptr ? std::make_shared<const std::string>(key->key) : nullptr;
    const SavedPin* pin = TakeIfOf(id, pins_);
    record_.pin = pin != nullptr ? std::optional(pin->tier) : std::nullopt;
    record_.effects.clear();
    while (const SavedEffect* saved = TakeIfOf(id, effects_)) {
      ApplyEffect(record_.effects,
                  {&config_.effects[saved->effect], saved->strength, saved->ends_at});
    }
  }

  const CompiledConfig& config_;
  const SavedEntities& saved_;
  const EntityTemplate& kind_;
  RuleSet chained_;
  std::span<const SavedKey> keys_;
  std::span<const SavedPin> pins_;
  std::span<const SavedEffect> effects_;
  EntityRecord record_;
};

Status CheckFits(const World& world, const EntityRecord& record, Micros updated_at) {
  if (world.entities.Contains(record.row().id())) return Impossible("ids");
  if (record.key && world.entities.keys().Find(*record.key)) return Impossible("keys");
  for (const ActiveEffect& active : record.effects) {
    if (active.ends_at <= updated_at) return Impossible("effects");
  }
  return {};
}

}  // namespace

Result<WorldRestorer> WorldRestorer::Begin(const WorldConfig& config, const SavedHead& head,
                                           Problems& problems, WorldOptions options) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  TICKWELL_RETURN_IF_ERROR(CheckSavedHead(head));
  std::optional<CompiledConfig> compiled = Compile(config, problems);
  if (!compiled) return problems.ToStatus();

  World world(*std::move(compiled), std::move(options));
  world.tick = head.tick;
  world.time = head.time;
  world.paused = head.paused;
  world.entities.set_next_id(head.next_id);
  for (const auto& [name, viewer] : head.viewers) world.viewers.Set(name, viewer);
  for (Cohort& cohort : world.entities.cohorts()) {
    // Where entities may lag, each brings its own time.
    const auto& lod = cohort.kind->lod;
    cohort.updated_at = lod && lod->variable_ticking ? 0 : head.time;
  }
  return WorldRestorer(std::move(world), head.hash);
}

Status WorldRestorer::Add(const SavedEntities& saved) {
  TICKWELL_RETURN_IF_ERROR(CheckSavedColumns(world_, saved));
  population_.Count(world_.config.templates[saved.entity_config], saved.ids.size());
  if (population_.entities > kMaxEntities || population_.bytes > kMaxEntityBytes)
    return Impossible("number of entities");

  SavedRows rows(world_.config, saved);
  for (std::size_t i = 0; i < saved.ids.size(); ++i) {
    const EntityRecord& record = rows.Read(i);
    TICKWELL_RETURN_IF_ERROR(CheckFits(world_, record, saved.updated_at[i]));
    InsertEntity(world_, record, saved.ids.size() - i - 1);
  }
  return rows.HasLeftovers() ? Impossible("keys, pins or effects") : Status();
}

Result<World> WorldRestorer::Finish() && {
  const std::uint64_t hash = StateHash(world_);
  if (hash == hash_) return std::move(world_);
  return Refusal(StatusCode::kDataLoss, "the world was saved with the hash {}, but now has {}",
                 hash_, hash);
}

}  // namespace tickwell
