#include "engine/update_config.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "calls/calls.h"
#include "wire/config.h"
#include "wire/config_diff.h"

namespace tickwell::calls {
namespace {

void AddLines(const std::vector<std::string>& lines,
              google::protobuf::RepeatedPtrField<std::string>& field) {
  constexpr std::ptrdiff_t kMostLines = 1'000;
  field.Add(lines.begin(), lines.begin() + std::min(std::ssize(lines), kMostLines));
}

Status SwitchConfig(WorldState& state, const v1::UpdateConfigRequest& request,
                    v1::UpdateConfigResponse& response) {
  if (!request.has_config())
    return InvalidArgument("config: is missing; give the whole new config");
  TICKWELL_RETURN_IF_ERROR(state.Admit(request));
  const v1::WorldConfig& config = request.config();
  Problems problems;
  state.LimitEvents();
  TICKWELL_ASSIGN_OR_RETURN(
      const std::vector<std::string> losses,
      UpdateConfig(state.world, wire::ToConfig(config, problems), problems,
                   {.dry_run = request.dry_run(), .accept_loss = request.accept_loss()}));
  AddLines(wire::DiffConfigs(state.config, config), *response.mutable_changes());
  AddLines(losses, *response.mutable_losses());
  AddLines(problems.Warnings(), *response.mutable_warnings());
  if (request.dry_run()) return {};

  // So that a reload does not undo a SetClock.
  if (ClockOf(config) != ClockOf(state.config)) state.pace.clock = ClockOf(config);
  state.config = config;
  state.warnings = problems.Warnings();
  state.config_sequence = ++state.sequence;
  state.Publish(state.world.events);
  return {};
}

}  // namespace

Job ChangeJob(const v1::UpdateConfigRequest& request, v1::UpdateConfigResponse& response) {
  const Job job = [&](WorldState& state) {
    *response.mutable_header() = state.Header();
    return SwitchConfig(state, request, response);
  };
  // A dry run is no change, so it leaves its request id free for the real call.
  return request.dry_run() ? job : Once(request, response, job);
}

}  // namespace tickwell::calls
