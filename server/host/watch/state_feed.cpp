#include "host/watch/state_feed.h"

#include <xxhash.h>

#include <cstdint>
#include <optional>

#include "engine/get_entities.h"
#include "engine/regeneration/entity_state.h"
#include "wire/reads.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMostStateBytes = std::size_t{1} << 20;

// All that a client could not have extrapolated, and the values.
void Sketch(const World& world, EntityId id, std::vector<double>& numbers) {
  const ConstEntity entity = world.entities[id];
  const EntityTemplate& kind = entity.kind();
  const EntityState state{kind, entity.row(), entity.updated_at()};
  const std::optional<Tier> pin = world.lod.PinOf(kind, id);
  const Position position = state.row.position();
  numbers.assign(position.begin(), position.end());
  const auto add = [&](auto number) { numbers.push_back(static_cast<double>(number)); };
  add(ToNumber(id));
  add(IndexOf(entity.cohort.tier));
  add(pin ? IndexOf(*pin) : kTiers.size());
  add(state.Truths().to_ullong() >> 32);
  add(state.Truths().to_ullong() & 0xffff'ffff);
  for (Slot slot = 0; slot < kind.initial.size(); ++slot) add(state.Value(slot));
  for (const Rule& rule : kind.rules) add(state.Rate(rule));
  if (const ActiveEffects* effects = world.entities.effects().Find(id)) {
    for (const auto& [effect, strength, ends_at] : *effects) {
      add(effect - world.config.effects.data());
      add(strength);
      add(ends_at);
    }
  }
}

}  // namespace

void StateFeed::AddChanges(const World& world, v1::WatchResponse& response) {
  std::vector<double> numbers;
  for (std::size_t bytes = 0; bytes <= kMostStateBytes;) {
    const auto change = subscription_->TakeChange(world);
    if (!change) return;
    Sketch(world, change->id, numbers);
    const std::uint64_t hash = XXH3_64bits(numbers.data(), numbers.size() * sizeof(double));
    if (std::exchange(sent_[change->index], hash) == hash) continue;
    v1::Entity& entity = *response.add_entities();
    wire::Describe(GetEntities(world, {.ids = {change->id}})->entities.front(),
                   world.config.attributes.names(), entity);
    bytes += entity.ByteSizeLong();
  }
}

}  // namespace tickwell::host
