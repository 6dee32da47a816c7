// Answers each request that reads entities, but for the reply's header.
#pragma once

#include "engine/status.h"
#include "engine/world.h"
#include "tickwell/v1/reads.pb.h"

namespace tickwell::wire {

Status Read(const World& world, const v1::GetEntitiesRequest& request,
            v1::GetEntitiesResponse& response);
Status Read(const World& world, const v1::QueryRequest& request, v1::QueryResponse& response);

}  // namespace tickwell::wire
