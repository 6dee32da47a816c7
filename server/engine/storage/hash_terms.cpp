#include "engine/storage/hash_terms.h"

#include <span>
#include <utility>

namespace tickwell {
namespace {

Micros Since(Micros origin, Micros instant) {
  return instant == kNever ? kNever : instant - origin;
}

}  // namespace

std::uint64_t HashOfKey(EntityId id, std::string_view key) {
  return HashOfValues(HashLabel(id, HashedPart::kKey), key);
}

std::uint64_t HashOfPin(EntityId id, Tier tier) {
  return HashOfValues(HashLabel(id, HashedPart::kPin), IndexOf(tier));
}

std::uint64_t HashOfViewer(std::string_view name, const ViewerState& viewer) {
  const auto& [position, expires_at, follow] = viewer;
  if (follow != EntityId{}) return HashOfValues(name, ToNumber(follow), expires_at);
  return HashOfValues(name, position[0], position[1], position[2], expires_at);
}

std::uint64_t HashOfTime(Micros time) { return HashOfValues(time); }

HashSums EntityTerms::OfPlace(const Position& position, const Route* route,
                              const Dice& dice) const {
  const bool walks = route != nullptr && route->is_active();
  return {.terms = (walks ? OfRoute(position, *route) : 0) + OfDice(dice),
          .position_terms = HashOfPosition(id_, state_.archetype, tier_, position)};
}

// Where nothing rolls they have no bearing, and an import must not change such a world's hash.
std::uint64_t EntityTerms::OfDice(const Dice& dice) const {
  if (!state_.archetype.rolls || (dice.rolls == 0 && dice.FirstIdOf(id_) == id_)) return 0;
  return HashOfValues(HashLabel(id_, HashedPart::kDice), ToNumber(dice.FirstIdOf(id_)), dice.rolls);
}

std::uint64_t EntityTerms::OfRoute(const Position& origin, const Route& route) const {
  const Walker walker(origin, route);
  const std::uint64_t of_waypoints =
      XXH3_64bits(walker.waypoints().data(), walker.waypoints().size_bytes());
  return HashOfValues(HashLabel(id_, HashedPart::kRoute), of_waypoints, walker.loops(),
                      route.speed().value_or(-1), route.start, route.anchor - this->origin());
}

HashSums EntityTerms::OfLastUpdate() const {
  const std::uint64_t weight = HashOfValues(HashLabel(id_, HashedPart::kWeight)) | 1;
  return {.weights = weight,
          .weighted_times = weight * HashOfTime(IsFrozen() ? kNever : state_.updated_at)};
}

std::uint64_t EntityTerms::OfAttribute(Slot slot) const {
  const std::uint64_t label = HashLabel(id_, HashedPart::kFirstAttribute) + slot;
  const ConstRow row = state_.row;
  if (const Rule* rule = state_.archetype.RuleFor(slot)) {
    if (rule->chained) return 0;
    return HashOfValues(label, row.attribute(slot), Since(origin(), state_.Anchor(*rule)),
                        Run(*rule, row).rate());
  }
  std::uint64_t sum = HashOfValues(label, row.attribute(slot));
  for (const Stat& stat : state_.archetype.stats) {
    if (stat.slot == slot)
      sum += HashOfValues(HashLabel(id_, HashedPart::kFirstBase) + slot, row[stat.base_column]);
  }
  return sum;
}

std::uint64_t EntityTerms::OfChainedRules() const {
  std::uint64_t sum = 0;
  for (const Rule& rule : state_.archetype.rules) {
    if (!rule.chained) continue;
    sum += HashOfValues(HashLabel(id_, HashedPart::kFirstAttribute) + rule.target,
                        state_.row.attribute(rule.target),
                        Since(state_.updated_at, state_.Anchor(rule)));
  }
  return sum;
}

std::uint64_t EntityTerms::OfInstances(std::span<const Instance> instances) const {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < instances.size(); ++i) sum += OfInstance(instances[i], i);
  return sum;
}

[[gnu::flatten]] HashSums EntityTerms::OfAll(std::span<const Instance> instances) const {
  HashSums sums = OfLastUpdate();
  sums.terms = OfInstances(instances);
  for (Slot slot = 0; slot < state_.archetype.initial.size(); ++slot)
    sums.terms += OfAttribute(slot);
  if (state_.archetype.has_chained_rules) sums.chained_terms = OfChainedRules();
  return sums;
}

std::uint64_t EntityTerms::OfInstance(const Instance& instance, std::size_t index) const {
  const Effect& effect = state_.archetype.effects[instance.effect];
  const Micros end = Since(origin(), instance.ends_at());
  if (effect.IsPlain() && instance.source.empty()) {
    return HashOfValues(HashLabel(id_, HashedPart::kPlainInstance), effect.name, instance.strength,
                        end);
  }
  const Micros clock = instance.clock() - (instance.IsProgressing(effect) ? origin() : 0);
  return HashOfValues(HashLabel(id_, HashedPart::kInstance), instance.effect, index,
                      instance.strength, end, instance.source.hash(), bool{instance.is_awake},
                      clock);
}

HashSums HashOfChunk(const Cohort& cohort, const Chunk& chunk) {
  HashSums sums;
  for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
    const ConstEntity entity{cohort, chunk, row};
    const EntityTerms terms(entity.row().id(), entity);
    sums += terms.OfAll(entity.instances());
    if (entity.walks())
      sums.terms += terms.OfRoute(entity.place().position(), *entity.place().route());
    if (cohort.archetype->rolls) sums.terms += terms.OfDice(entity.place().dice());
  }
  return sums;
}

std::uint64_t HashOfPositions(const PlaceTable& table, std::span<const Cohort> cohorts) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Cohort& cohort = cohorts[table.locations[i].cohort];
    sum += HashOfPosition(table.IdAt(i), *cohort.archetype, cohort.tier, table.positions[i]);
  }
  return sum;
}

HashSums HashOfEntity(const ConstEntity& entity) {
  const EntityTerms terms(entity.row().id(), entity);
  return terms.OfAll(entity.instances()) += terms.OfPlace(entity.place());
}

[[gnu::flatten]] HashSums HashOfChainedRules(const Cohort& cohort, const Chunk& chunk) {
  HashSums sums;
  for (std::size_t row = 0; row < chunk.rows.size(); ++row)
    sums.chained_terms += EntityTerms(chunk.rows[row].id(), {cohort, chunk, row}).OfChainedRules();
  return sums;
}

std::uint64_t HashOfRecord(const EntityRecord& record) {
  const auto& [archetype, cells, updated_at, instances, position, route, dice, tier, pin, key] =
      record;
  const EntityId id = record.row().id();
  const EntityTerms terms(id, record.view(), tier);
  return terms.OfAll(instances.items()).total() + terms.OfPlace(position, &route, dice).total() +
         (pin ? HashOfPin(id, *pin) : 0) + (key.empty() ? 0 : HashOfKey(id, key));
}

void HashedChange::BeforeChange(Slot slot) {
  if (changed_[slot]) return;
  changed_[slot] = true;
  changed_list_[changed_count_++] = static_cast<std::uint8_t>(slot);
  old_sums_.terms += old_terms_->OfAttribute(slot);
}

void HashedChange::BeforeChangeOfPlace() {
  if (!old_terms_ || std::exchange(changes_place_, true)) return;
  old_sums_ += old_terms_->OfPlace(old_cohort_.directory->Find(id_));
}

// Any update changes the terms of chained rules, and nearly any those of instances.
void HashedChange::Begin(const ConstEntity& entity, MutableEntity& state,
                         std::optional<Tier> next_tier) {
  const Archetype& archetype = state.archetype;
  state.observer = this;
  old_terms_.emplace(id_, state.view(), entity.cohort.tier);
  old_sums_.terms = old_terms_->OfInstances(state.instances());
  if (archetype.has_chained_rules) old_sums_.chained_terms = old_terms_->OfChainedRules();
  if (!next_tier) return;
  BeforeChangeOfPlace();
  if (archetype.FreezesIn(entity.cohort.tier) || archetype.FreezesIn(*next_tier))
    state.BeforeChangeOfAll();
}

HashSums HashedChange::NewSums(const ConstEntity& entity) {
  const EntityTerms terms(id_, entity);
  const bool has_changed_tier = &entity.cohort != &old_cohort_;
  HashSums sums;
  if (has_changed_tier || entity.updated_at() != old_updated_at_) {
    old_sums_ += old_terms_->OfLastUpdate();
    sums = terms.OfLastUpdate();
  }
  if (changes_place_) sums += terms.OfPlace(old_cohort_.directory->Find(id_));
  for (const Slot slot : std::span(changed_list_).first(changed_count_))
    sums.terms += terms.OfAttribute(slot);
  sums.terms += terms.OfInstances(entity.instances());
  if (entity.archetype().has_chained_rules) sums.chained_terms = terms.OfChainedRules();
  return sums;
}

}  // namespace tickwell
