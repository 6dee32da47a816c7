#pragma once

#include <map>
#include <vector>

#include "reference/naive_world.h"

namespace tickwell::reference {

// Gives every entity with the LOD trait its tier for this frame.
void Classify(std::map<EntityId, NaiveEntity>& entities, const std::vector<Position>& viewers,
              Micros now);

bool IsFrozen(const NaiveEntity& entity);

// As it is with variable ticking.
Micros IntervalOf(const SimulationLodTrait& lod, Tier tier);

// Whether the entity's tier falls due in the frame.
bool IsDue(const NaiveEntity& entity, Micros frame_start, Micros frame_end);

}  // namespace tickwell::reference
