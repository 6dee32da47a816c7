#pragma once

#include "engine/status.h"
#include "tickwell/v1/apply.pb.h"

namespace tickwell::calls {

// Returns `visit(request, response)` for the request that the command holds, and its place in
// `result`.
template <typename Visit>
Status VisitCommand(const v1::Command& command, v1::CommandResult& result, const Visit& visit) {
  switch (command.command_case()) {
    case v1::Command::kSpawn:
      return visit(command.spawn(), *result.mutable_spawn());
    case v1::Command::kDespawn:
      return visit(command.despawn(), *result.mutable_despawn());
    case v1::Command::kModify:
      return visit(command.modify(), *result.mutable_modify());
    case v1::Command::kMove:
      return visit(command.move(), *result.mutable_move());
    case v1::Command::kUpdateViewers:
      return visit(command.update_viewers(), *result.mutable_update_viewers());
    case v1::Command::kPinLod:
      return visit(command.pin_lod(), *result.mutable_pin_lod());
    case v1::Command::kPause:
      return visit(command.pause(), *result.mutable_pause());
    case v1::Command::kResume:
      return visit(command.resume(), *result.mutable_resume());
    case v1::Command::kSetClock:
      return visit(command.set_clock(), *result.mutable_set_clock());
    case v1::Command::kStep:
      return visit(command.step(), *result.mutable_step());
    case v1::Command::COMMAND_NOT_SET:
      break;
  }
  return InvalidArgument(
      "it is empty, or of a kind that this server does not know; set one of its fields");
}

}  // namespace tickwell::calls
