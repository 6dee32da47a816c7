#include "engine/storage/hashed_change.h"

#include <span>

namespace tickwell {

void HashedChange::BeforeChange(Slot slot) {
  if (changed_[slot]) return;
  changed_[slot] = true;
  changed_list_[changed_count_++] = static_cast<std::uint8_t>(slot);
  old_sums_.terms += old_terms_->OfAttribute(slot);
}

// Any update changes the terms of chained rules, and nearly any those of instances.
void HashedChange::Begin(const ConstEntity& entity, MutableEntity& state,
                         std::optional<Tier> next_tier) {
  const Archetype& kind = state.kind;
  state.observer = this;
  old_terms_.emplace(id_, state.view(), entity.cohort.tier);
  old_sums_.terms = old_terms_->OfInstances(state.instances());
  if (kind.has_chained_rules) old_sums_.chained_terms = old_terms_->OfChainedRules();
  if (!next_tier) return;
  old_sums_.terms += old_terms_->OfPlace();
  if (kind.FreezesIn(entity.cohort.tier) || kind.FreezesIn(*next_tier)) state.BeforeChangeOfAll();
}

HashSums HashedChange::NewSums(const ConstEntity& entity) {
  const EntityTerms terms(id_, entity);
  const bool has_changed_tier = &entity.cohort != &old_cohort_;
  HashSums sums;
  if (has_changed_tier || entity.updated_at() != old_updated_at_) {
    old_sums_ += old_terms_->OfLastUpdate();
    sums = terms.OfLastUpdate();
  }
  if (has_changed_tier) sums.terms += terms.OfPlace();
  for (const Slot slot : std::span(changed_list_).first(changed_count_))
    sums.terms += terms.OfAttribute(slot);
  sums.terms += terms.OfInstances(entity.instances());
  if (entity.kind().has_chained_rules) sums.chained_terms = terms.OfChainedRules();
  return sums;
}

}  // namespace tickwell
