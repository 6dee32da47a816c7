// Carries out each request that changes entities or viewers, and fills in its reply but for the
// header.
#pragma once

#include "engine/status.h"
#include "engine/world.h"
#include "tickwell/v1/changes.pb.h"
#include "wire/reply_room.h"

namespace tickwell::wire {

Status Change(World& world, const v1::SpawnRequest& request, v1::SpawnResponse& response,
              ReplyRoom& room);
Status Change(World& world, const v1::DespawnRequest& request, v1::DespawnResponse& response,
              ReplyRoom& room);
Status Change(World& world, const v1::ModifyRequest& request, v1::ModifyResponse& response,
              ReplyRoom& room);
Status Change(World& world, const v1::MoveRequest& request, v1::MoveResponse& response,
              ReplyRoom& room);
Status Change(World& world, const v1::UpdateViewersRequest& request,
              v1::UpdateViewersResponse& response, ReplyRoom& room);
Status Change(World& world, const v1::PinLodRequest& request, v1::PinLodResponse& response,
              ReplyRoom& room);

}  // namespace tickwell::wire
