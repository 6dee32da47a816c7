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
#include "engine/processors/notices.h"
#include "engine/rules/archetype.h"
#include "engine/storage/cohort.h"
#include "engine/storage/entity_store.h"
#include "engine/storage/kept_hash.h"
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

  // Prepares checkpoints for the long updates that the tier changes need, until the slice runs out.
  void PrepareChanges(const EntityStore& entities, FrameSpan frame, Checkpoints& checkpoints,
                      std::size_t event_limit);

  const ViewersByName& expired_viewers() const { return expired_; }

  // Only after PrepareChanges.
  bool ChangesTierOf(EntityId id) const;

  // The entities that freeze or thaw.
  std::vector<EntityId> FreezesAndThaws() const;
  // Makes just those changes, as of the frame's start, for a frame whose beats must see them.
  void FreezeAndThaw(EntityStore& entities, Micros start, const Checkpoints& checkpoints,
                     const Workers& workers, FrameEvents& events, Notices& notices);

  // Appends, in no particular order, the tier changes and the events of their updates. An entity
  // that has been moved already only gets its update.
  void ChangeTiers(EntityStore& entities, FrameSpan frame, const Checkpoints& checkpoints,
                   const Workers& workers, FrameEvents& events, Notices& notices,
                   FrameStats& stats);

  // For a frame that does not run after all.
  void Abandon(Viewers& viewers);

 private:
  // The changes of some spread groups, which have their cohorts to themselves.
  struct alignas(64) Task {
    std::vector<EntityId> ids;
    std::vector<Tier> tiers;
    std::vector<Event> events;
    Notices notices;
  };
  struct alignas(64) HashChange : HashSums {};
  struct Changer;

  bool FreezesOrThaws(const Classification& change) const;
  void MakeChanges(std::span<const Classification> changes, const Changer& changer,
                   const Workers& workers, Notices& notices);

  LodClassifier classifier_;
  std::vector<Movement> movements_;
  ViewersByName expired_;  // In the frame.
  std::vector<Task> tasks_;
  std::vector<HashChange> hash_changes_;  // By cohort.
};

}  // namespace tickwell
