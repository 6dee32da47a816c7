#include "calls/job.h"

#include <algorithm>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "calls/apply_each.h"
#include "calls/handlers.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "tickwell/v1/transfer.pb.h"
#include "wire/fields.h"
#include "wire/reply_capacity.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

void SetHeader(const WorldState& state, Message& response) {
  static_cast<v1::ResponseHeader&>(
      *wire::FieldOfType(response, v1::ResponseHeader::default_instance())) = state.Header();
}

// Whether a change's request only reads, as a dry run does. It then leaves its request id unused.
bool OnlyReads(const Message& request) {
  const auto* exporting = dynamic_cast<const v1::ExportEntitiesRequest*>(&request);
  return exporting != nullptr ? !exporting->despawn() : wire::HasFlag(request, "dry_run");
}

Status RunRead(const Method& method, WorldState& state, const Message& request, Message& response) {
  SetHeader(state, response);
  wire::ReplyCapacity capacity;
  Status outcome = method.handler(state, request, response, capacity);
  // If the slice ran out, the handler read unprojected values, so its result must be discarded.
  TICKWELL_RETURN_IF_ERROR(SliceStatus(state.world));
  return outcome;
}

Status MakeChange(const Method& method, WorldState& state, const Message& request,
                  Message& response) {
  TICKWELL_RETURN_IF_ERROR(state.read_only_reason);
  // Not every change replaces the events of the one before.
  ClearEvents(state.world);
  state.LimitEvents();
  wire::ReplyCapacity capacity;
  TICKWELL_RETURN_IF_ERROR(method.handler(state, request, response, capacity));
  ++state.sequence;
  state.Publish(state.world.events());
  state.recorder.NoteChange(request, state.world);
  return {};
}

Status RunChangeOnce(const Method& method, WorldState& state, const Message& request,
                     Message& response) {
  const std::string id = wire::TextField(request, "request_id").value_or("");
  // A recorded change was accepted, so any earlier one with its id had been forgotten.
  if (!state.is_replaying) {
    if (auto earlier = state.requests.Recall(id, request, response)) return *earlier;
  }
  if (state.quota && !id.empty() && state.requests.is_crowded() && !IsUrgent(request))
    TICKWELL_RETURN_IF_ERROR(state.quota->ReserveRequestId());
  TICKWELL_RETURN_IF_ERROR(MakeChange(method, state, request, response));
  const auto finish = [id, &request, &response](WorldState& ended, const Status& outcome) {
    SetHeader(ended, response);
    ended.requests.Remember(id, request, outcome, response);
    return outcome;
  };
  if (!state.step) return finish(state, {});
  state.step->on_end = finish;
  return {};
}

Status EndStep(WorldState& state, const Status& outcome) {
  return std::exchange(state.step, std::nullopt)->on_end(state, outcome);
}

// Runs a frame with what is scheduled for it, or neither. Returns the events of the latter, which
// come before the world's.
Result<std::vector<Event>> TryFrame(WorldState& state, std::optional<Micros> delta) {
  World& world = state.world;
  std::optional<Transaction> inputs;
  ScheduledOutcome scheduled;
  if (!state.schedule.Between(world.tick(), world.tick() + 1).empty()) {
    inputs.emplace(world);
    ClearEvents(world);
    TICKWELL_ASSIGN_OR_RETURN(scheduled, RunScheduled(state));
  }
  state.LimitEvents();
  TICKWELL_RETURN_IF_ERROR(state.meter.RunFrame(world, delta, inputs ? &*inputs : nullptr));
  state.schedule.Follow(world);
  state.recorder.NoteRefusals(world, scheduled.by_limits);
  return std::move(scheduled.events);
}

}  // namespace

bool IsUrgent(const Message& request) {
  if (const auto* batch = dynamic_cast<const v1::ApplyRequest*>(&request)) {
    const auto is_urgent = [&](const v1::Command& command) {
      const Message* own = wire::ChosenMessage(command);
      return own != nullptr && IsUrgent(*own) && CheckPartOfBatch(*own, batch->world()).ok();
    };
    return !batch->commands().empty() && std::ranges::all_of(batch->commands(), is_urgent);
  }
  if (const auto* setting = dynamic_cast<const v1::SetClockRequest*>(&request)) {
    return CheckClock(setting->clock()).ok() &&
           (!setting->has_time_scale() || CheckTimeScale(setting->time_scale()).ok());
  }
  return typeid(request) == typeid(v1::PauseRequest) ||
         typeid(request) == typeid(v1::DeleteWorldRequest);
}

bool Job::HasTransactions(const Message* request) {
  return dynamic_cast<const v1::ApplyEachRequest*>(request) != nullptr;
}

std::optional<std::string> Job::UrgentIdOf(const Message* request) {
  if (request == nullptr || !IsUrgent(*request)) return std::nullopt;
  const std::string id = wire::TextField(*request, "request_id").value_or("");
  return wire::If(id.size() <= kMaxNameBytes, id);
}

Job JobFor(const Message& request, Message& response) {
  if (const auto* each = dynamic_cast<const v1::ApplyEachRequest*>(&request)) {
    auto& results = static_cast<v1::ApplyEachResponse&>(response);
    return {[each, &results](WorldState& state) { return RunEach(state, *each, results); }, each};
  }
  const auto run = [&request, &response](WorldState& state) {
    const Method& method = MethodOf(request);
    Status outcome = method.changes_world && !OnlyReads(request)
                         ? RunChangeOnce(method, state, request, response)
                         : RunRead(method, state, request, response);
    if (IsUnfinished(outcome)) response.Clear();
    return outcome;
  };
  return {run, &request};
}

Status TryStepFrame(WorldState& state) {
  RunningStep& step = *state.step;
  World& world = state.world;
  std::optional<Micros>& delta = step.command.delta;
  if (step.span && !delta)
    delta =
        NextFrameOfSpan(world, step.span->end - step.span->start, step.span->end - world.time());
  TICKWELL_ASSIGN_OR_RETURN(const std::vector<Event> of_scheduled, TryFrame(state, delta));
  for (const std::vector<Event>* events : {&of_scheduled, &world.events()}) {
    if (events->empty()) continue;
    std::visit([&](auto* response) { wire::AddEvents(*events, *response, step.capacity); },
               step.response);
    state.Publish(*events);
  }
  state.recorder.NoteStepFrame(world,
                               step.span ? std::exchange(delta, std::nullopt) : std::nullopt);
  ++step.frames_run;
  if (step.span ? world.time() < step.span->end : step.frames_run < step.command.frames) return {};
  if (step.with_hash) std::get<v1::StepResponse*>(step.response)->set_hash(StateHash(world));
  return EndStep(state, {});
}

Status CancelStep(WorldState& state) { return EndStepEarly(state, {StatusCode::kCancelled, ""}); }

Status EndStepEarly(WorldState& state, const Status& reason) {
  const Status outcome = Refusal(
      reason.code(),
      "the {} was cancelled after {} of its frames; they stand, as does all before them{}{}",
      state.step->span ? "fast-forward" : "step", state.step->frames_run,
      reason.message().empty() ? "" : ". ", reason.message());
  DropCheckpoints(state.world);
  state.recorder.NoteCancellation(state.world);
  return EndStep(state, outcome);
}

Status TryRealTimeFrame(WorldState& state, Micros delta) {
  TICKWELL_ASSIGN_OR_RETURN(const std::vector<Event> of_scheduled, TryFrame(state, delta));
  ++state.sequence;
  if (!of_scheduled.empty()) state.Publish(of_scheduled);
  state.Publish(state.world.events());
  state.recorder.NoteRealTimeFrame(state.world, delta);
  return {};
}

}  // namespace tickwell::calls
