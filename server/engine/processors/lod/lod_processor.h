#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/event_list.h"
#include "engine/hosting.h"
#include "engine/processors/checkpoints.h"
#include "engine/processors/lod/lod_classifier.h"
#include "engine/processors/lod/viewers.h"
#include "engine/rules/archetype.h"
#include "engine/storage/cohort.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/octree.h"

namespace tickwell {

// Puts every entity with the LOD trait in the cohort of its tier.
class LodProcessor {
 public:
  explicit LodProcessor(std::span<const Archetype> archetypes) : classifier_(archetypes) {}

  LodClassifier& classifier() { return classifier_; }
  const LodClassifier& classifier() const { return classifier_; }
  std::optional<Tier> PinOf(const Archetype& archetype, EntityId id) const {
    return classifier_.PinOf(archetype, id);
  }
  std::uint64_t HashOfPins() const;
  std::size_t CountPins() const;
  std::size_t BufferBytes() const;

  // Decides who changes tier in the frame. ChangeTiers or Abandon must follow.
  void Classify(const EntityStore& entities, std::span<const std::optional<Octree>> octrees,
                Viewers& viewers, FrameSpan frame, const Workers& workers, FrameStats& stats);
  bool ChangesTierOf(EntityId id) const;

  // Prepares checkpoints for the long updates that the tier changes need, until the slice runs out.
  void PrepareChanges(const EntityStore& entities, FrameSpan frame, Checkpoints& checkpoints,
                      std::size_t event_limit) const;

  // Appends, in no particular order, the tier changes and the events of their updates. `rerouted`
  // gains the walkers that thereby thaw, arrive or change their pace.
  void ChangeTiers(EntityStore& entities, FrameSpan frame, const Checkpoints& checkpoints,
                   FrameEvents& events, std::vector<EntityId>& rerouted, FrameStats& stats);

  // For a frame that does not run after all.
  void Abandon(Viewers& viewers);

 private:
  LodClassifier classifier_;
  std::vector<Movement> movements_;
  ViewersByName expired_;  // In the frame.
  std::vector<EntityId> changed_ids_;
};

}  // namespace tickwell
