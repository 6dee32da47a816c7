#include "host/watch/state_feed.h"

#include <cstdint>
#include <optional>
#include <set>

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

StateFeed::StateFeed(const v1::WatchRequest& request) {
  if (!request.with_state()) return;
  for (const std::uint64_t id : std::set(request.ids().begin(), request.ids().end()))
    chosen_.push_back({.id = EntityId{id}});
  for (const std::string& key : std::set(request.keys().begin(), request.keys().end()))
    chosen_.push_back({.key = key});
}

void StateFeed::ResendAll() {
  for (Chosen& chosen : chosen_) chosen.sent.clear();
}

void StateFeed::AddChanges(const World& world, v1::WatchResponse& response) {
  std::size_t bytes = 0;
  for (std::size_t looked_at = 0; looked_at < chosen_.size(); ++looked_at) {
    Chosen& chosen = chosen_[(next_ + looked_at) % chosen_.size()];
    const EntityId id =
        chosen.key.empty() ? chosen.id : world.entities.keys().Find(chosen.key).value_or(kMissing);
    if (!world.entities.Contains(id)) continue;
    Sketch(world, id, present_);
    if (present_ == chosen.sent) continue;
    if (bytes > kMostStateBytes) {
      next_ = (next_ + looked_at) % chosen_.size();
      return;
    }
    chosen.sent.swap(present_);
    v1::Entity& entity = *response.add_entities();
    wire::Describe(GetEntities(world, {.ids = {id}})->entities.front(),
                   world.config.attributes.names(), entity);
    bytes += entity.ByteSizeLong();
  }
}

}  // namespace tickwell::host
