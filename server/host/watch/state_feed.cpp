#include "host/watch/state_feed.h"

#include <xxhash.h>

#include <cstdint>
#include <optional>

#include "engine/get_entities.h"
#include "engine/world/records.h"
#include "wire/entities.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMostStateBytes = std::size_t{1} << 20;

// Lists the values, and all that a client could not have extrapolated, to tell whether any changed.
void ListVisibleState(const EntityRecord& record, std::vector<double>& numbers) {
  // A key never changes, and the cells and the time show in the values.
  const auto& [kind, cells, updated_at, instances, tier, pin, key] = record;
  const EntityView state = record.view();
  const Position position = state.row.position();
  numbers.assign(position.begin(), position.end());
  const auto add = [&](auto number) { numbers.push_back(static_cast<double>(number)); };
  add(ToNumber(state.row.id()));
  add(IndexOf(tier));
  add(pin ? IndexOf(*pin) : kTiers.size());
  add(state.Truths().to_ullong() >> 32);
  add(state.Truths().to_ullong() & 0xffff'ffff);
  for (Slot slot = 0; slot < kind->initial.size(); ++slot) add(state.Value(slot));
  for (const Rule& rule : kind->rules) add(state.RatePerSecond(rule));
  for (const Stat& stat : kind->stats) add(cells[stat.base_column]);
  for (const Instance& instance : instances.items()) {
    add(instance.effect);
    add(instance.strength);
    add(instance.ends_at());
    add(instance.source.hash());
    add(instance.is_awake);
    add(instance.clock());
  }
}

}  // namespace

void StateFeed::AddChanges(const World& world, v1::WatchResponse& response) {
  EntityRecord record;
  std::vector<double> numbers;
  for (std::size_t bytes = 0; bytes <= kMostStateBytes;) {
    const auto change = subscription_->TakeChange(world);
    if (!change) return;
    LoadRecord(world.impl(), change->id, record);
    ListVisibleState(record, numbers);
    const std::uint64_t hash = XXH3_64bits(numbers.data(), numbers.size() * sizeof(double));
    if (std::exchange(sent_[change->index], hash) == hash) continue;
    v1::Entity& entity = *response.add_entities();
    wire::Describe(GetEntities(world, {.ids = {change->id}})->entities.front(),
                   world.attribute_names(), entity);
    bytes += entity.ByteSizeLong();
  }
}

}  // namespace tickwell::host
