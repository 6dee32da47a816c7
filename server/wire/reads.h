// Answers each request that reads entities, but for the reply's header.
#pragma once

#include <string>
#include <vector>

#include "engine/get_entities.h"
#include "engine/status.h"
#include "engine/world.h"
#include "tickwell/v1/reads.pb.h"

namespace tickwell::wire {

Status Read(const World& world, const v1::GetEntitiesRequest& request,
            v1::GetEntitiesResponse& response);
Status Read(const World& world, const v1::QueryRequest& request, v1::QueryResponse& response);

// `names` are those of the world's attributes.
void Describe(const EntityInfo& info, const std::vector<std::string>& names, v1::Entity& entity);

}  // namespace tickwell::wire
