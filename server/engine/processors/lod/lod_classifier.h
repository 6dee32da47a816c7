// Classifying again changes nothing unless something moved, so a frame classifies only:
//  - entities that were spawned, moved, pinned or unpinned;
//  - entities that a viewer's tier boundary swept over;
//  - where a population limit may have shifted, those who compete for its last places.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/buffers.h"
#include "engine/processors/lod/octree.h"
#include "engine/processors/lod/pins.h"
#include "engine/processors/lod/point_grid.h"
#include "engine/processors/lod/population_limits.h"
#include "engine/processors/lod/shells.h"
#include "engine/rules/lod_settings.h"
#include "engine/simd/kernels.h"
#include "engine/storage/entity_store.h"
#include "engine/units.h"
#include "engine/workers.h"

namespace tickwell {

// What a frame classifies by.
struct Scene {
  const EntityStore& entities;
  std::span<const Position> viewers;
  std::span<const simd::Movement> movements;  // Of the viewers, since the last frame.
  const Workers& workers;
};

// Decides the tiers of one archetype's entities.
class LodClassifier {
 public:
  explicit LodClassifier(const Archetype& kind);

  void Add(const PlacedEntity& entity);
  void Remove(const PlacedEntity& entity, Tier tier);
  void Move(std::span<const Relocation> moves);
  void Pin(const PlacedEntity& entity, std::optional<Tier> tier);

  const Octree& places() const { return places_; }
  const Pins& pins() const { return pins_; }
  // The memory that it keeps from frame to frame, beside its index.
  std::size_t BufferBytes() const { return BytesOfBuffers(dirty_, candidates_, ids_, results_); }

  // Lists, once each, the entities whose tier has changed. The caller must carry that out before
  // the next call, until which the result lasts. Adds to `classified` how many it looked at.
  std::span<const Classification> Classify(const Scene& scene, std::size_t& classified);

 private:
  void MarkDirty(const PlacedEntity& entity);
  void FindCandidates(const Scene& scene);
  void SiftCandidates(const Scene& scene);
  void ClassifyIds(const Scene& scene);
  Classification ClassifyByDistance(const Scene& scene, const PlacedEntity& entity) const;
  void ClassifyWithLimits(const Scene& scene);
  CountByTier CountOtherMembers(const EntityStore& entities) const;

  const Archetype* kind_;
  LodSettings settings_;
  std::vector<double> reaches2_;

  Octree places_;
  Shells shells_;
  PointGrid viewer_grid_;
  PopulationLimits limits_;
  Pins pins_;
  // May hold entities that are gone, and places that an entity has since left.
  std::vector<PlacedEntity> dirty_;
  bool is_everyone_dirty_ = false;
  bool has_vacancy_ = false;  // An entity left a limited tier by despawning.

  // Buffers that are kept from frame to frame.
  std::vector<PlacedEntity> candidates_;
  std::vector<EntityId> ids_;
  std::vector<Classification> results_;
};

}  // namespace tickwell
