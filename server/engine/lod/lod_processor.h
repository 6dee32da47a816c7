#pragma once

#include <optional>
#include <span>
#include <vector>

#include <cstdint>
#include "engine/entity_template.h"
#include "engine/event_limit.h"
#include "engine/frame_stats.h"
#include "engine/lod/lod_classifier.h"
#include "engine/lod/schedule.h"
#include "engine/lod/viewers.h"
#include "engine/simd/kernels.h"
#include "engine/storage/entity_store.h"
#include "engine/workers.h"

namespace tickwell {

// Puts every entity with the LOD trait in the cohort of its tier.
class LodProcessor {
 public:
  explicit LodProcessor(std::span<const EntityTemplate> templates);

  // Null for a template without the trait.
  LodClassifier* ClassifierOf(const EntityTemplate& kind);
  std::optional<Tier> PinOf(const EntityTemplate& kind, EntityId id) const;
  std::uint64_t HashOfPins() const;
  std::size_t CountPins() const;
  std::size_t BufferBytes() const;

  // Appends, in no particular order, the tier changes and the events of their updates.
  void Run(EntityStore& entities, Viewers& viewers, FrameSpan frame, const Workers& workers,
           FrameEvents& events, FrameStats& stats);

 private:
  std::vector<std::optional<LodClassifier>> classifiers_;  // By template.
  std::vector<simd::Movement> movements_;
  std::vector<EntityId> changed_ids_;
};

}  // namespace tickwell
