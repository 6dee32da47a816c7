#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "engine/transaction.h"
#include "host/calls.h"
#include "host/stepper.h"

namespace tickwell::host {
namespace {

constexpr int kMaxCommands = 10'000;

// Names the command in a refusal.
Status At(int index, const Status& refusal) {
  return {refusal.code(), fmt::format("commands[{}]: {}", index, refusal.message())};
}

class Batch {
 public:
  Batch(const v1::ApplyRequest& request, v1::ApplyResponse& response, IsAbandoned is_abandoned)
      : request_(&request), response_(&response), is_abandoned_(std::move(is_abandoned)) {}

  // A step can't be taken back, so it is checked with the other commands and run after them.
  std::optional<Status> operator()(WorldState& state) {
    if (!stepper_) TICKWELL_RETURN_IF_ERROR(ApplyCommands(state));
    return stepper_ ? stepper_->Continue(state) : Status();
  }

 private:
  Status ApplyCommands(WorldState& state) {
    if (request_->commands_size() > kMaxCommands) {
      return ResourceExhausted(
          "commands: {} are past the limit of {} in a batch; use columns, or fewer",
          request_->commands_size(), kMaxCommands);
    }
    const ClockSetting pace = state.pace;
    std::vector<Event> events;
    Transaction transaction(state.world);
    for (int i = 0; i < request_->commands_size(); ++i) {
      state.world.events.clear();
      if (const Status status =
              ApplyCommand(state, request_->commands(i), *response_->add_results());
          !status.ok()) {
        state.pace = pace;
        return At(i, status);
      }
      std::ranges::move(state.world.events, std::back_inserter(events));
    }
    transaction.Commit();
    ++state.sequence;
    state.Publish(std::move(events));
    return {};
  }

  Status ApplyCommand(WorldState& state, const v1::Command& command, v1::CommandResult& result) {
    if (stepper_) return InvalidArgument("it follows a step; only the last command may be one");
    const auto apply = [&](const auto& request, auto* response) {
      TICKWELL_RETURN_IF_ERROR(CheckBelongs(request));
      return Change(state, request, *response, room_);
    };
    switch (command.command_case()) {
      case v1::Command::kSpawn:
        return apply(command.spawn(), result.mutable_spawn());
      case v1::Command::kDespawn:
        return apply(command.despawn(), result.mutable_despawn());
      case v1::Command::kModify:
        return apply(command.modify(), result.mutable_modify());
      case v1::Command::kMove:
        return apply(command.move(), result.mutable_move());
      case v1::Command::kUpdateViewers:
        return apply(command.update_viewers(), result.mutable_update_viewers());
      case v1::Command::kPinLod:
        return apply(command.pin_lod(), result.mutable_pin_lod());
      case v1::Command::kPause:
        return apply(command.pause(), result.mutable_pause());
      case v1::Command::kResume:
        return apply(command.resume(), result.mutable_resume());
      case v1::Command::kSetClock:
        return apply(command.set_clock(), result.mutable_set_clock());
      case v1::Command::kStep:
        TICKWELL_RETURN_IF_ERROR(CheckBelongs(command.step()));
        return stepper_.emplace(command.step(), *result.mutable_step(), room_, is_abandoned_)
            .Check(state);
      case v1::Command::COMMAND_NOT_SET:
        break;
    }
    return InvalidArgument(
        "it is empty, or of a kind that this server does not know; set one of its fields");
  }

  template <typename Request>
  Status CheckBelongs(const Request& request) const {
    if ((request.world().empty() || request.world() == request_->world()) &&
        request.request_id().empty())
      return {};
    return InvalidArgument("it has a `world` or `request_id` of its own; give those to the batch");
  }

  const v1::ApplyRequest* request_;
  v1::ApplyResponse* response_;
  IsAbandoned is_abandoned_;
  wire::ReplyRoom room_;
  std::optional<Stepper> stepper_;
};

}  // namespace

Job ApplyJob(const v1::ApplyRequest& request, v1::ApplyResponse& response,
             IsAbandoned is_abandoned) {
  return Once(request, response, Batch(request, response, std::move(is_abandoned)));
}

}  // namespace tickwell::host
