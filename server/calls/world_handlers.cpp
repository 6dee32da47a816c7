// The calls that concern a world as a whole: its time, its config, and batches.
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "calls/handlers.h"
#include "calls/table.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "wire/config.h"
#include "wire/fields.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

void AddLines(const std::vector<std::string>& lines,
              google::protobuf::RepeatedPtrField<std::string>& field) {
  constexpr std::ptrdiff_t kMaxLines = 1'000;
  field.Add(lines.begin(), lines.begin() + std::min(std::ssize(lines), kMaxLines));
}

// A batch's commands share one limit on events, but each may raise what the reply can still take.
void ShareEventLimit(WorldState& state, std::size_t raised, const wire::ReplyCapacity& capacity) {
  const std::size_t limit = state.LimitEvents();
  SetEventLimit(state.world, std::max(limit - std::min(limit, raised), capacity.events));
}

// A step can't be taken back, so it is only checked here, and its frames run after the commit.
Status ApplyCommand(WorldState& state, const std::string& world, const v1::Command& command,
                    v1::CommandResult& result, wire::ReplyCapacity& capacity) {
  const Message* const request = wire::ChosenMessage(command);
  if (request == nullptr) {
    return InvalidArgument(
        "it is empty, or of a kind that this server does not know; set one of its fields");
  }
  TICKWELL_RETURN_IF_ERROR(CheckPartOfBatch(*request, world));
  const Method& method = MethodOf(*request);
  return method.handler(state, *request, *wire::FieldOfType(result, *method.response), capacity);
}

// Several commands as one change. Unless it is committed, its end takes them back, with what they
// did to the state beside the world.
class Batch {
 public:
  // Its events go on the end of `events`.
  Batch(WorldState& state, std::vector<Event>& events)
      : state_(state), events_(events), first_event_(std::ssize(events)) {}
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  ~Batch() {
    if (is_committed_) return;
    state_.clock_setting = clock_setting_;
    if (has_begun_step()) state_.step.reset();
    for (const auto& [key, entry] : std::views::reverse(replaced_)) state_.schedule.Put(key, entry);
    events_.erase(events_.begin() + first_event_, events_.end());
  }

  Status Run(const std::string& world, const Commands& commands, v1::ApplyResponse& response,
             wire::ReplyCapacity& capacity, bool commits) {
    TICKWELL_RETURN_IF_ERROR(CheckCommandCount(commands));
    // A rewind cannot run in a transaction, and alone it needs none.
    if (!commits || commands.size() != 1 || !commands[0].has_rewind())
      transaction_.emplace(state_.world);
    for (int i = 0; i < commands.size(); ++i) {
      if (transaction_ && commits && i + 1 == commands.size()) NoteLastCommand(state_.world);
      const Status status = RunOne(world, commands[i], *response.add_results(), capacity);
      if (!status.ok()) return Refusal(status.code(), "commands[{}]: {}", i, status.message());
    }
    is_committed_ = commits;
    if (commits && transaction_) transaction_->Commit();
    return {};
  }

 private:
  bool has_begun_step() const { return state_.step && !is_within_step_; }

  Status RunOne(const std::string& world, const v1::Command& command, v1::CommandResult& result,
                wire::ReplyCapacity& capacity) {
    if (has_begun_step())
      return InvalidArgument(
          "it follows a step or a fast-forward; only the last command may be one");
    if (command.has_schedule()) {
      const Schedule::Key key(command.schedule().tick(), command.schedule().key());
      replaced_.emplace_back(key, state_.schedule.Find(key));
    }
    ShareEventLimit(state_, events_.size(), capacity);
    Status status = ApplyCommand(state_, world, command, result, capacity);
    std::ranges::copy(state_.world.events(), std::back_inserter(events_));
    ClearEvents(state_.world);
    return status;
  }

  WorldState& state_;
  std::vector<Event>& events_;
  std::ptrdiff_t first_event_;
  bool is_within_step_ = state_.step.has_value();  // As scheduled commands are.
  ClockSetting clock_setting_ = state_.clock_setting;
  std::vector<std::pair<Schedule::Key, Schedule::Entry>> replaced_;
  std::optional<Transaction> transaction_;
  bool is_committed_ = false;
};

Status RunApply(WorldState& state, const v1::ApplyRequest& request, v1::ApplyResponse& response,
                wire::ReplyCapacity& capacity, bool commits) {
  if (request.has_expect_tick() && request.expect_tick() != state.world.tick()) {
    return Refusal(StatusCode::kFailedPrecondition,
                   "expect_tick: it is {}, but the world is at tick {}; nothing was changed",
                   request.expect_tick(), state.world.tick());
  }
  std::vector<Event> events;
  TICKWELL_RETURN_IF_ERROR(
      Batch(state, events).Run(request.world(), request.commands(), response, capacity, commits));
  SetEvents(state.world, std::move(events));
  return {};
}

}  // namespace

// The handlers of time and clocks run no frame themselves: whoever drives the world does that
// afterwards. See TryStepFrame.

Status HandleStep(WorldState& state, const v1::StepRequest& request, v1::StepResponse& response,
                  wire::ReplyCapacity& capacity) {
  const StepCommand command{.delta = wire::If(request.has_delta(), wire::ToMicros(request.delta())),
                            .frames = request.frames() > 0 ? request.frames() : 1};
  TICKWELL_RETURN_IF_ERROR(CheckStep(state.world, command));
  if (state.clock_setting.clock == v1::CLOCK_REALTIME_) {
    return {
        StatusCode::kFailedPrecondition,
        "the world runs in real time; set its clock to manual before stepping, or fast-forward"};
  }
  state.step = {&response, capacity, command, request.with_hash()};
  return {};
}

Status HandleFastForward(WorldState& state, const v1::FastForwardRequest& request,
                         v1::FastForwardResponse& response, wire::ReplyCapacity& capacity) {
  if (!request.has_duration())
    return InvalidArgument("duration: is missing; say how much time is to pass");
  const Micros duration = wire::ToMicros(request.duration());
  TICKWELL_RETURN_IF_ERROR(CheckFastForward(state.world, duration));
  const Micros now = state.world.time();
  state.step = {.response = &response, .capacity = capacity, .span = {{now, now + duration}}};
  return {};
}

Status HandlePause(WorldState& state, const v1::PauseRequest& /*request*/,
                   v1::PauseResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  state.world.paused = true;
  return {};
}

Status HandleResume(WorldState& state, const v1::ResumeRequest& /*request*/,
                    v1::ResumeResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  state.world.paused = false;
  return {};
}

Status HandleSetClock(WorldState& state, const v1::SetClockRequest& request,
                      v1::SetClockResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  TICKWELL_RETURN_IF_ERROR(CheckClock(request.clock()));
  const double scale =
      request.has_time_scale() ? request.time_scale() : state.clock_setting.time_scale;
  TICKWELL_RETURN_IF_ERROR(CheckTimeScale(scale));
  if (request.clock() != v1::CLOCK_UNSPECIFIED) state.clock_setting.clock = request.clock();
  state.clock_setting.time_scale = scale;
  return {};
}

Status HandleUpdateConfig(WorldState& state, const v1::UpdateConfigRequest& request,
                          v1::UpdateConfigResponse& response, wire::ReplyCapacity& /*capacity*/) {
  if (!request.has_config())
    return InvalidArgument("config: is missing; give the whole new config");
  const v1::WorldConfig& config = request.config();
  Problems problems;
  TICKWELL_ASSIGN_OR_RETURN(
      const std::vector<std::string> losses,
      UpdateConfig(state.world, wire::ToConfig(config, problems), problems,
                   {.dry_run = request.dry_run(), .accept_loss = request.accept_loss()}));
  AddLines(wire::DiffConfigs(state.config, config), *response.mutable_changes());
  AddLines(losses, *response.mutable_losses());
  AddLines(problems.Warnings(), *response.mutable_warnings());
  if (request.dry_run()) return {};
  if (const auto inexact =
          std::ranges::count(state.world.events(), EventType::kOutOfCuts, &Event::type)) {
    response.add_warnings(
        fmt::format("config: the updates that {} entities were owed reached the cut limit, and are "
                    "not exact; make their tests flip less often",
                    inexact));
  }

  // So that a reload does not undo a SetClock.
  if (ClockOf(config) != ClockOf(state.config)) state.clock_setting.clock = ClockOf(config);
  state.config = config;
  state.warnings = problems.Warnings();
  state.config_sequence = state.sequence + 1;
  return {};
}

Status CheckPartOfBatch(const Message& request, const std::string& world) {
  const auto own_world = wire::TextField(request, "world");
  if ((own_world == "" || own_world == world) && wire::TextField(request, "request_id") == "")
    return {};
  return InvalidArgument("it has a `world` or `request_id` of its own; give those to the batch");
}

Status HandleApply(WorldState& state, const v1::ApplyRequest& request, v1::ApplyResponse& response,
                   wire::ReplyCapacity& capacity) {
  return RunApply(state, request, response, capacity, /*commits=*/true);
}

Status RunWithoutReply(WorldState& state, const Commands& commands, std::vector<Event>& events) {
  v1::ApplyResponse ignored;
  wire::ReplyCapacity capacity{.events = 0, .skipped = 0};
  return Batch(state, events).Run("", commands, ignored, capacity, /*commits=*/true);
}

Status CheckCommandCount(const Commands& commands) {
  constexpr int kMaxCommands = 10'000;
  if (commands.size() <= kMaxCommands) return {};
  return ResourceExhausted(
      "commands: {} are past the limit of {} in a batch; use columns, or fewer", commands.size(),
      kMaxCommands);
}

Status RehearseApply(WorldState& state, const v1::ApplyRequest& request) {
  v1::ApplyResponse ignored;
  wire::ReplyCapacity capacity;
  return RunApply(state, request, ignored, capacity, /*commits=*/false);
}

}  // namespace tickwell::calls
