#include "journal/replay/trial.h"

#include "calls/calls.h"
#include "calls/command.h"
#include "calls/frames.h"

namespace tickwell::journal {
namespace {

void SkipMissing(v1::Command& command) {
  if (command.has_despawn()) command.mutable_despawn()->set_skip_missing(true);
  if (command.has_modify()) command.mutable_modify()->set_skip_missing(true);
  if (command.has_move()) command.mutable_move()->set_skip_missing(true);
  if (command.has_pin_lod()) command.mutable_pin_lod()->set_skip_missing(true);
}

}  // namespace

Result<Trial> Trial::Begin(calls::WorldState start, const v1::WorldConfig& config) {
  if (start.sequence == 0) {
    TICKWELL_ASSIGN_OR_RETURN(start,
                              calls::CreateWorldState(start.name, config, {start.world.workers}));
    return Trial(std::move(start));
  }
  v1::UpdateConfigRequest request;
  v1::UpdateConfigResponse response;
  *request.mutable_config() = config;
  request.set_accept_loss(true);
  TICKWELL_RETURN_IF_ERROR(calls::ChangeJob(request, response)(start));
  return Trial(std::move(start));
}

void Trial::TryChange(v1::ChangeRecord record) {
  v1::ApplyRequest batch;
  if (record.has_apply()) batch = std::move(*record.mutable_apply());
  if (batch.commands_size() > 0 && batch.commands().rbegin()->has_step())
    batch.mutable_commands()->RemoveLast();
  for (v1::Command& command : *batch.mutable_commands()) SkipMissing(command);
  const auto run = [&](const auto& request, auto& response) {
    return calls::ChangeJob(request, response)(state_);
  };

  Status outcome;
  if (record.has_apply()) {
    v1::ApplyResponse response;
    outcome = run(batch, response);
  } else if (record.has_command() && !record.command().has_step()) {
    v1::CommandResult result;
    SkipMissing(*record.mutable_command());
    outcome = calls::VisitCommand(record.command(), result, run);
  }
  if (outcome.ok() || refusals_++ > 0) return;
  first_refusal_ = Refusal(outcome.code(), "change {}, after tick {}: {}", record.sequence(),
                           record.tick(), outcome.message());
}

void Trial::RunFrameUntil(Micros time) {
  calls::RunRealTimeFrame(state_, time - state_.world.time);
}

}  // namespace tickwell::journal
