#include "engine/lod/lod_processor.h"

#include "engine/regeneration/update.h"

namespace tickwell {
namespace {

// The entity is updated before it moves, while its old cohort's clock still says what it is owed.
void ChangeTier(EntityStore& entities, EntityId id, Tier tier, FrameSpan frame,
                std::vector<Event>& events) {
  const Entity entity = entities[id];
  const LodSettings& lod = *entity.kind().lod;
  if (lod.variable_ticking) {
    if (IsFrozen(entity.cohort)) SkipTime(entity, frame.start);
    const bool freezes = tier == Tier::kOff && lod.off_policy == OffPolicy::kFreeze;
    const Micros until = freezes ? frame.start : frame.end;
    UpdateEntity(entity, until, events);
    // Even with no time to consume: the new cohort's clock may be behind the old one's.
    entity.row().set_time(*entity.kind().stamp_column, until);
  }
  entities.MoveToTier(id, tier);
}

}  // namespace

LodProcessor::LodProcessor(std::span<const EntityTemplate> templates)
    : classifiers_(templates.size()) {
  for (const EntityTemplate& kind : templates) {
    if (kind.lod) classifiers_[kind.index].emplace(*kind.lod);
  }
}

LodClassifier* LodProcessor::ClassifierOf(const EntityTemplate& kind) {
  auto& classifier = classifiers_[kind.index];
  return classifier ? &*classifier : nullptr;
}

std::optional<Tier> LodProcessor::PinOf(const EntityTemplate& kind, EntityId id) const {
  const auto& classifier = classifiers_[kind.index];
  return classifier ? classifier->PinOf(id) : std::nullopt;
}

void LodProcessor::Run(EntityStore& entities, Viewers& viewers, FrameSpan frame,
                       const Workers& workers, std::vector<Event>& events, FrameStats& stats) {
  viewers.TakeMovements(movements_);
  for (auto& classifier : classifiers_) {
    if (!classifier) continue;
    const auto results = classifier->Classify(entities, viewers, movements_, workers);
    stats.entities_classified += results.size();
    for (const Classification& result : results) {
      // An entity that was classified twice has moved already.
      if (result.tier == result.was || result.tier == entities[result.id].cohort.tier) continue;
      ChangeTier(entities, result.id, result.tier, frame, events);
      ++stats.tier_changes;
    }
  }
}

}  // namespace tickwell
