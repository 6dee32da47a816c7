#include "engine/snapshot/world_image.h"

#include <algorithm>

#include "engine/regeneration/entity_state.h"
#include "engine/state_hash.h"

namespace tickwell {
namespace {

constexpr std::size_t kNanosToCopyAnEntity = 20;

std::vector<double> CopyOfColumn(const Columns& rows, Column column) {
  const double* first = &rows[0][column];
  return {first, first + rows.size()};
}

void SaveColumns(const EntityTemplate& kind, const Columns& rows, Micros cohort_updated_at,
                 SavedEntities& saved) {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    saved.positions[axis] = CopyOfColumn(rows, AxisColumn(axis));
  }
  for (Slot slot = 0; slot < kind.initial.size(); ++slot) {
    saved.attributes.push_back(CopyOfColumn(rows, AttributeColumnOf(slot)));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    saved.ids.push_back(rows[i].id());
    saved.updated_at.push_back(
        std::max(cohort_updated_at, kind.stamp_column ? rows[i].time(*kind.stamp_column) : 0));
  }
  for (const Rule& rule : kind.rules) {
    SavedRuns& runs = saved.runs.emplace_back();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      runs.anchors.push_back(EntityState{kind, rows[i], saved.updated_at[i]}.Anchor(rule));
    }
    if (rule.rate_column) runs.rates = CopyOfColumn(rows, *rule.rate_column);
  }
}

}  // namespace

WorldImage::WorldImage(World& world)
    : head_{.tick = world.tick,
            .time = world.time,
            .paused = world.paused,
            .next_id = world.entities.next_id(),
            .viewers = world.viewers.by_name(),
            .hash = StateHash(world)},
      templates_(world.config.templates) {
  CopyChunks(world);
  CopySideTables(world);
}

std::optional<SavedEntities> WorldImage::TakeEntities() {
  if (blocks_taken_ == blocks_.size()) return std::nullopt;
  if (blocks_taken_ == 0) {
    std::ranges::sort(keys_, {}, &std::pair<EntityId, Key>::first);
    std::ranges::sort(pins_, {}, &SavedPin::id);
    std::ranges::stable_sort(effects_, {}, &SavedEffect::id);
  }
  const Block block = std::move(blocks_[blocks_taken_++]);
  SavedEntities saved{.entity_config = block.entity_config, .tier = block.tier};
  SaveColumns(templates_[block.entity_config], block.rows, block.cohort_updated_at, saved);
  AddFromSideTables(saved);
  return saved;
}

void WorldImage::CopyChunks(const World& world) {
  std::vector<const Columns*> originals;
  for (const Cohort& cohort : world.entities.cohorts()) {
    for (const Chunk& chunk : cohort.chunks) {
      blocks_.push_back({cohort.kind->index, cohort.tier, cohort.updated_at});
      originals.push_back(&chunk.rows);
    }
  }
  world.workers.Run(blocks_.size(), world.entities.size() * kNanosToCopyAnEntity,
                    [&](std::size_t i) { blocks_[i].rows = originals[i]->Clone(); });
}

void WorldImage::CopySideTables(World& world) {
  keys_.reserve(world.entities.keys().by_id().size());
  for (const auto& [id, key] : world.entities.keys().by_id()) keys_.emplace_back(id, key);
  for (const EntityTemplate& kind : world.config.templates) {
    if (!kind.lod) continue;
    for (const auto& [id, tier] : world.lod.ClassifierOf(kind)->pins()) pins_.push_back({id, tier});
  }
  effects_.reserve(world.entities.effects().by_id().size());
  for (const auto& [id, active] : world.entities.effects().by_id()) {
    for (const auto& [effect, strength, ends_at] : active) {
      const auto index = static_cast<std::size_t>(effect - world.config.effects.data());
      effects_.push_back({id, index, strength, ends_at});
    }
  }
}

void WorldImage::AddFromSideTables(SavedEntities& entities) {
  for (const EntityId id : entities.ids) {
    for (const auto& entry :
         std::ranges::equal_range(keys_, id, {}, &std::pair<EntityId, Key>::first)) {
      entities.keys.push_back({id, *entry.second});
    }
    for (const SavedPin& pin : std::ranges::equal_range(pins_, id, {}, &SavedPin::id)) {
      entities.pins.push_back(pin);
    }
    for (const SavedEffect& effect : std::ranges::equal_range(effects_, id, {}, &SavedEffect::id)) {
      entities.effects.push_back(effect);
    }
  }
}

}  // namespace tickwell
