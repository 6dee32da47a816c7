// Classifying again changes nothing unless something moved, so a frame classifies only:
//  - entities that were spawned, moved, pinned or unpinned;
//  - entities that a viewer's tier boundary swept over;
//  - where a population limit may have shifted, everyone who competes for the limited tiers.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include <cstdint>
#include "engine/lod/lod_settings.h"
#include "engine/lod/octree.h"
#include "engine/lod/viewers.h"
#include "engine/simd/kernels.h"
#include "engine/storage/entity_store.h"
#include "engine/units.h"
#include "engine/workers.h"

namespace tickwell {

struct Classification {
  EntityId id{};
  double distance2 = 0;  // To the nearest viewer, capped at the widest reach.
  Tier was = Tier::kOff;
  Tier tier = Tier::kOff;
  bool pinned = false;
};

// Decides the tiers of one template's entities.
class LodClassifier {
 public:
  explicit LodClassifier(const EntityTemplate& kind);

  void Add(const PlacedEntity& entity);
  void Remove(const PlacedEntity& entity, Tier tier);
  void Move(const PlacedEntity& entity, const Position& destination);
  void Pin(EntityId id, std::optional<Tier> tier);

  std::optional<Tier> PinOf(EntityId id) const;
  const std::unordered_map<EntityId, Tier>& pins() const { return pins_; }
  std::uint64_t hash_of_pins() const { return hash_of_pins_; }

  // Classifies every entity whose tier may have changed, some perhaps twice with one result. The
  // caller must carry out the changes before the next call, until which the result lasts.
  std::span<const Classification> Classify(const EntityStore& entities, const Viewers& viewers,
                                           std::span<const simd::Movement> movements,
                                           const Workers& workers);

 private:
  void Unpin(EntityId id);
  void Unsettle(EntityId id);
  void ClassifyByDistance(const EntityStore& entities, const Viewers& viewers,
                          const Workers& workers);
  bool IsContending(const Classification& entity) const;
  void FindContenders(const Viewers& viewers);
  void ApplyLimits(std::span<Classification> contenders) const;

  const EntityTemplate* kind_;
  LodSettings settings_;
  std::vector<double> reaches2_;
  std::optional<Tier> coarsest_limited_tier_;

  Octree places_;
  std::unordered_map<EntityId, Tier> pins_;
  std::uint64_t hash_of_pins_ = 0;
  std::vector<EntityId> unsettled_;  // May hold repeats, and entities that are gone.
  bool has_vacancy_ = false;         // An entity left a limited tier by despawning.

  // Buffers that are kept from frame to frame.
  std::vector<PlacedEntity> candidates_;
  std::vector<Classification> results_;
  std::vector<simd::Movement> arrivals_;
};

}  // namespace tickwell
