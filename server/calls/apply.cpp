#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "calls/calls.h"
#include "calls/command.h"
#include "engine/transaction.h"

namespace tickwell::calls {
namespace {

constexpr int kMaxCommands = 10'000;

// A step can't be taken back, so it is only checked here, and its frames run after the commit.
Status ApplyCommand(WorldState& state, const v1::ApplyRequest& batch, int index,
                    v1::CommandResult& result, wire::ReplyRoom& room) {
  if (state.step) return InvalidArgument("it follows a step; only the last command may be one");
  return VisitCommand(batch.commands(index), result, [&](const auto& request, auto& response) {
    const bool is_elsewhere = !request.world().empty() && request.world() != batch.world();
    if (is_elsewhere || !request.request_id().empty())
      return InvalidArgument(
          "it has a `world` or `request_id` of its own; give those to the batch");
    TICKWELL_RETURN_IF_ERROR(state.Admit(request));
    return Change(state, request, response, room);
  });
}

Status ApplyCommands(WorldState& state, const v1::ApplyRequest& request,
                     v1::ApplyResponse& response) {
  if (request.commands_size() > kMaxCommands) {
    return ResourceExhausted(
        "commands: {} are past the limit of {} in a batch; use columns, or fewer",
        request.commands_size(), kMaxCommands);
  }
  const ClockSetting pace = state.pace;
  std::vector<Event> events;
  wire::ReplyRoom room;
  Transaction transaction(state.world);
  for (int i = 0; i < request.commands_size(); ++i) {
    state.world.events.clear();
    // The commands share the limit, but leave what the reply has room for.
    state.LimitEvents();
    std::size_t& limit = state.world.event_limit;
    limit = std::max(limit - std::min(limit, events.size()), room.events);
    const Status status = ApplyCommand(state, request, i, *response.add_results(), room);
    if (!status.ok()) {
      state.pace = pace;
      state.step.reset();
      return {status.code(), fmt::format("commands[{}]: {}", i, status.message())};
    }
    std::ranges::move(state.world.events, std::back_inserter(events));
  }
  transaction.Commit();
  ++state.sequence;
  state.Publish(events);
  return {};
}

}  // namespace

Job ChangeJob(const v1::ApplyRequest& request, v1::ApplyResponse& response) {
  return Once(request, response,
              [&](WorldState& state) { return ApplyCommands(state, request, response); });
}

}  // namespace tickwell::calls
