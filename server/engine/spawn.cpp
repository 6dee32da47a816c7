#include "engine/spawn.h"

#include <cstddef>
#include <memory>
#include <string>

#include "engine/buffers.h"
#include "engine/floating_point.h"
#include "engine/hash/terms.h"
#include "engine/names.h"
#include "engine/regeneration/stored_subject.h"
#include "engine/row_maker.h"
#include "engine/settle_events.h"
#include "engine/spawn_plan.h"

namespace tickwell {
namespace {

Population CountPopulation(const EntityStore& entities) {
  Population population{.next_id = entities.next_id()};
  for (const Cohort& cohort : entities.cohorts()) population.Count(*cohort.kind, cohort.size);
  return population;
}

Status CheckKeysAreFree(const Keys& in_use, const std::vector<std::string>& keys) {
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto holder = in_use.Find(keys[i]);
    if (!holder) continue;
    return Refusal(StatusCode::kAlreadyExists,
                   "keys[{}]: entity {} has the key {}; despawn it, or choose another", i,
                   ToNumber(*holder), Quoted(keys[i]));
  }
  return {};
}

void StartRules(const Entity& entity, Micros now) {
  const Subject subject{entity.kind(), entity.row(), nullptr, now};
  for (const Rule& rule : subject.kind.rules) {
    if (rule.anchor_column) subject.row.set_time(*rule.anchor_column, now);
  }
  BeginRuns(subject, RuleSet().set());
  Close(entity, subject, now);
}

// A batch is one event, unless its entities have keys to tell.
void GiveKeysAndReport(World& world, const SpawnCommand& command, Event spawned) {
  Recycle(world.events);
  if (command.keys.empty() && command.count > 0) {
    spawned.count = command.count;
    world.events.push_back(spawned);
  }
  for (const std::string& key : command.keys) {
    world.entities.keys().Add(spawned.id, std::make_shared<const std::string>(key));
    world.events.push_back(spawned);
    spawned.id = spawned.id + 1;
  }
  SettleEvents(world, 0);
}

}  // namespace

Result<EntityId> Spawn(World& world, const SpawnCommand& command) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  Problems problems;
  Population population = CountPopulation(world.entities);
  const SpawnPlan plan = PlanSpawn(world.config, command, population, {}, problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  TICKWELL_RETURN_IF_ERROR(CheckKeysAreFree(world.entities.keys(), command.keys));

  const EntityId first_id = world.entities.next_id();
  const RowMaker maker(world.config.attributes, command, plan, first_id);
  LodClassifier* classifier = world.lod.ClassifierOf(*plan.kind);
  const Tier tier = classifier != nullptr ? Tier::kOff : Tier::kHigh;
  for (std::size_t i = 0; i < command.count; ++i) {
    const Entity entity = world.entities.Add(first_id + i, *plan.kind, tier, command.count - i - 1);
    entity.row().set_position(maker.PositionOf(i));
    maker.FillAttributes(entity.row(), i);
    StartRules(entity, world.time);
    DepositInHash(entity, world.entities.effects());
    if (classifier != nullptr) classifier->Add({first_id + i, entity.row().position()});
  }
  world.entities.set_next_id(first_id + command.count);
  GiveKeysAndReport(
      world, command,
      {.type = EventType::kSpawned, .id = first_id, .kind = plan.kind, .time = world.time});
  return first_id;
}

}  // namespace tickwell
