#include "reference/naive_world.h"

#include <rapidcheck.h>

#include <cstddef>
#include <utility>

#include "reference/naive_lod.h"

namespace tickwell::reference {
namespace {

// But for the distance.
bool Reaches(const AuraConfig& aura, const NaiveEntity& carrier, const NaiveEntity& entity) {
  return (aura.include_self || entity.id != carrier.id) &&
         (aura.entity_configs.empty() ||
          std::ranges::count(aura.entity_configs, entity.config->name) > 0) &&
         (aura.same.empty() || entity.values.at(aura.same) == carrier.values.at(aura.same)) &&
         (aura.other.empty() || entity.values.at(aura.other) != carrier.values.at(aura.other));
}

}  // namespace

void NaiveWorld::RemoveDespawned() {
  std::erase_if(entities_, [](const auto& entry) { return entry.second.is_despawned; });
  std::erase_if(viewers_, [&](const auto& entry) {
    return entry.second.follow != EntityId{} && !entities_.contains(entry.second.follow);
  });
}

std::optional<EntityId> NaiveWorld::Spawn(const SpawnCommand& command) {
  std::map<EntityId, NaiveEntity> batch;
  for (std::size_t row = 0; row < command.count; ++row) {
    const NaiveEntity entity(*config_, command, row, EntityId{next_id_ + row}, time_);
    if (entity.is_despawned) return std::nullopt;
    batch.emplace(entity.id, entity);
  }
  entities_.merge(batch);
  return EntityId{std::exchange(next_id_, next_id_ + command.count)};
}

std::optional<std::vector<NaiveEvent>> NaiveWorld::Modify(const ModifyCommand& command) {
  std::map<EntityId, NaiveEntity> entities = entities_;
  std::vector<NaiveEvent> events;
  for (std::size_t row = 0; row < command.ids.size(); ++row) {
    NaiveEntity& entity = entities.at(command.ids[row]);
    const auto& lod = entity.config->simulation_lod;
    const bool names_effects = !command.apply_effects.empty() || !command.remove_effects.empty() ||
                               !command.remove_sources.empty() || !command.reduce_effects.empty();
    if (!lod || lod->catch_up_on_write || names_effects || entity.IsPrompt() ||
        std::ranges::any_of(entity.config->thresholds, HasActions))
      entity.Update(time_, events);
    if (entity.is_despawned && !command.require.empty()) return std::nullopt;
    if (entity.is_despawned) continue;
    for (const AttributeTest& test : command.require) {
      if (!entity.Holds(test)) return std::nullopt;
    }
    entity.Write(command, row, time_, events);
  }
  entities_ = std::move(entities);
  RemoveDespawned();
  for (NaiveEvent& event : events) event.tick = tick_;
  return events;
}

std::optional<std::vector<NaiveEvent>> NaiveWorld::UpdateConfig(const WorldConfig& config) {
  std::map<EntityId, NaiveEntity> entities;
  std::vector<NaiveEvent> events;
  for (const auto& [id, stored] : entities_) {
    NaiveEntity present = stored;
    present.Update(time_, events);
    if (present.is_despawned) continue;
    const NaiveEntity migrated = present.MigratedTo(config, events);
    if (migrated.is_despawned) return std::nullopt;
    entities.emplace(id, migrated);
  }
  config_ = &config;
  entities_ = std::move(entities);
  RemoveDespawned();
  for (NaiveEvent& event : events) event.tick = tick_;
  return events;
}

void NaiveWorld::Despawn(const DespawnCommand& command) {
  for (const EntityId id : command.ids) entities_.erase(id);
  RemoveDespawned();
}

void NaiveWorld::Move(const MoveCommand& command) {
  for (std::size_t row = 0; row < command.ids.size(); ++row) {
    entities_.at(command.ids[row]).Stop(time_);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      if (command.positions[axis].empty()) continue;
      entities_.at(command.ids[row]).position[axis] = At(command.positions[axis], row) + 0.0;
    }
  }
}

std::vector<NaiveEvent> NaiveWorld::Walk(const WalkCommand& command) {
  std::vector<NaiveEvent> events;
  for (std::size_t row = 0; row < command.ids.size(); ++row) {
    NaiveEntity& entity = entities_.at(command.ids[row]);
    entity.Update(time_, events);
    if (!entity.is_despawned) entity.Walk(command.route, row, events);
  }
  RemoveDespawned();
  for (NaiveEvent& event : events) event.tick = tick_;
  return events;
}

void NaiveWorld::UpdateViewers(const UpdateViewersCommand& command) {
  for (const std::string& name : command.remove) viewers_.erase(name);
  for (const Viewer& viewer : command.set)
    viewers_[viewer.name] = {viewer.position, viewer.ttl ? time_ + *viewer.ttl : kNever,
                             viewer.follow};
}

void NaiveWorld::PinLod(const PinLodCommand& command) {
  for (const EntityId id : command.ids) entities_.at(id).pin = command.tier;
}

std::vector<NaiveEvent> NaiveWorld::Step(const StepCommand& command) {
  std::vector<NaiveEvent> events;
  for (std::uint32_t frame = 0; frame < command.frames; ++frame) {
    const std::uint64_t by_rate =
        (tick_ + 1) * 1'000'000 / config_->tick_rate - tick_ * 1'000'000 / config_->tick_rate;
    std::vector<NaiveEvent> raised;
    RunFrame(command.delta.value_or(static_cast<Micros>(by_rate)), raised);
    for (NaiveEvent& event : raised) event.tick = tick_;
    events.insert(events.end(), raised.begin(), raised.end());
  }
  return events;
}

NaiveEntity NaiveWorld::Projected(NaiveEntity entity) const {
  std::vector<NaiveEvent> ignored;
  entity.Update(time_, ignored);
  return entity;
}

void NaiveWorld::RunFrame(Micros delta, std::vector<NaiveEvent>& events) {
  const Micros start = time_;
  ++tick_;
  time_ += delta;
  std::erase_if(viewers_, [&](const auto& viewer) { return viewer.second.expires_at <= time_; });
  std::vector<Position> viewers;
  for (const auto& [name, viewer] : viewers_) {
    viewers.push_back(viewer.follow != EntityId{} ? entities_.at(viewer.follow).PositionAt(start)
                                                  : viewer.position);
  }
  std::map<EntityId, Tier> tiers_before;
  for (const auto& [id, entity] : entities_) tiers_before[id] = entity.tier;
  Classify(entities_, viewers, start);
  EventsById raised;
  for (auto& [id, entity] : entities_) {
    if (IsFrozen(entity)) entity.Update(start, raised[id]);
  }
  const Micros interval = config_->aura_interval;
  for (Micros beat = start / interval * interval; HasAuras(*config_) && beat < time_;
       beat += interval) {
    if (beat >= start) RunBeat(beat, raised);
  }
  for (auto& [id, entity] : entities_) {
    if (IsFrozen(entity) && !entity.is_despawned) entity.updated_at = time_;
    std::size_t parts = entity.Update(time_, raised[id], /*only_cuts=*/true);
    if (entity.tier != tiers_before[id] || IsDue(entity, start, time_))
      parts += entity.Update(time_, raised[id]);
    CountParts(parts);
    entity.SortEvents(raised[id], 0);
    events.insert(events.end(), raised[id].begin(), raised[id].end());
  }
  RemoveDespawned();
}

void NaiveWorld::RunBeat(Micros beat, EventsById& events) {
  for (auto& [id, entity] : entities_) {
    if (IsFrozen(entity)) entity.updated_at = beat;
    CountParts(entity.Update(beat, events[id], /*only_cuts=*/true));
  }
  std::map<EntityId, NaiveGrants> grants = GrantsAt(beat);
  for (auto& [id, entity] : entities_) {
    if (entity.is_despawned || entity.Grants() == grants[id]) continue;
    CountParts(entity.Update(beat, events[id]));
    if (!entity.is_despawned) entity.WriteGrants(grants[id], beat, events[id]);
  }
}

std::map<EntityId, NaiveGrants> NaiveWorld::GrantsAt(Micros beat) const {
  std::vector<std::pair<const NaiveEntity*, Position>> present;
  for (const auto& [id, entity] : entities_) {
    if (!entity.is_despawned) present.emplace_back(&entity, entity.PositionAt(beat));
  }
  std::map<EntityId, NaiveGrants> grants;
  for (const auto& [carrier, center] : present) {
    for (const NaiveInstance& instance : carrier->instances) {
      const std::optional<AuraConfig>& aura = carrier->EffectOf(instance).aura;
      if (!aura || !instance.is_awake) continue;
      const std::size_t effect = carrier->IndexOfEffect(aura->effect);
      const std::string source = !instance.source.empty()
                                     ? instance.source
                                     : carrier->key.value_or(std::to_string(ToNumber(carrier->id)));
      for (const auto& [entity, position] : present) {
        if (aura->radius && SquaredDistance(position, center) > *aura->radius * *aura->radius)
          continue;
        if (Reaches(*aura, *carrier, *entity) &&
            instance.strength > grants[entity->id][effect].first)
          grants[entity->id][effect] = {instance.strength, source};
      }
    }
  }
  return grants;
}

// A crowd whose tests all chatter would take this model many minutes, so its case is discarded.
void NaiveWorld::CountParts(std::size_t parts) {
  if (parts > 100) parts_of_long_updates_ += parts;
  RC_PRE(parts_of_long_updates_ < 30'000U);
}

}  // namespace tickwell::reference
