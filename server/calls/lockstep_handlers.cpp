// The calls that schedule commands and rewind, and the running of what is scheduled.
#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "calls/handlers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/hosting.h"
#include "wire/fields.h"

namespace tickwell::calls {
namespace {

Result<Schedule::Entry> ToEntry(const v1::ScheduleRequest& request) {
  if (request.commands().empty()) return Schedule::Entry();
  if (const std::size_t bytes = request.ByteSizeLong(); bytes > Schedule::kMaxBytesOfEntry) {
    return ResourceExhausted("commands: their {} bytes are past the limit of {} MiB; use more keys",
                             bytes, Schedule::kMaxBytesOfEntry >> 20);
  }
  v1::ScheduleRequest bare = request;
  bare.clear_world();
  bare.clear_request_id();
  return Schedule::Entry(std::make_shared<std::string>(bare.SerializeAsString()));
}

// A token is the tick and the key of the next entry, with a colon between them.
Result<Schedule::Key> FirstOfPage(const std::string& token, std::uint64_t next_tick) {
  const Schedule::Key first(next_tick, "");
  if (token.empty()) return first;
  std::uint64_t tick = 0;
  const auto [colon, error] = std::from_chars(token.data(), token.data() + token.size(), tick);
  if (error == std::errc() && *colon == ':')
    return std::max(first,
                    {tick, token.substr(static_cast<std::size_t>(colon + 1 - token.data()))});
  return InvalidArgument("page_token: {} is no token; pass a reply's `next_page_token` as it is",
                         Quoted(token));
}

Event RefusalEvent(const World& world, const std::string& key, std::string_view reason) {
  constexpr std::size_t kMaxReasonBytes = 512;
  std::size_t size = std::min(reason.size(), kMaxReasonBytes);
  // Not in the middle of a character.
  while (size < reason.size() && (reason[size] & 0xC0) == 0x80) --size;
  return {.type = EventType::kRefused,
          .key = Name(key),
          .source = Name(reason.substr(0, size)),
          .time = world.time(),
          .tick = world.tick(),
          .by_call = true};
}

Status RunEntry(WorldState& state, const Schedule::Key& key, const std::string& bytes,
                std::vector<Event>& events) {
  if (const auto recorded = state.recorded_refusals.extract(key))
    return {StatusCode::kResourceExhausted, recorded.mapped()};
  v1::ScheduleRequest request;
  request.ParseFromString(bytes);
  return RunWithoutReply(state, request.commands(), events);
}

}  // namespace

Status HandleSchedule(WorldState& state, const v1::ScheduleRequest& request,
                      v1::ScheduleResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  TICKWELL_RETURN_IF_ERROR(CheckScheduled(request));
  for (int i = 0; i < request.commands_size(); ++i) {
    const Status fits = CheckPartOfBatch(*wire::ChosenMessage(request.commands(i)), "");
    if (!fits.ok()) return Refusal(fits.code(), "commands[{}]: {}", i, fits.message());
  }
  if (request.tick() <= state.world.tick()) {
    return Refusal(StatusCode::kFailedPrecondition,
                   "tick: {} has come, as the world is at {}; give a later one, or rewind first",
                   request.tick(), state.world.tick());
  }
  const Schedule::Key key(request.tick(), request.key());
  TICKWELL_ASSIGN_OR_RETURN(Schedule::Entry entry, ToEntry(request));
  TICKWELL_RETURN_IF_ERROR(state.schedule.CheckRoom(key, entry));
  if (state.quota && entry) TICKWELL_RETURN_IF_ERROR(state.quota->ReserveScheduled(entry->size()));
  state.schedule.Put(key, std::move(entry));
  return {};
}

Status HandleListScheduled(WorldState& state, const v1::ListScheduledRequest& request,
                           v1::ListScheduledResponse& response) {
  constexpr std::size_t kBytesInPage = std::size_t{1} << 20;
  const std::uint32_t most = request.page_size() > 0 ? request.page_size() : 1'000;
  TICKWELL_ASSIGN_OR_RETURN(const Schedule::Key first,
                            FirstOfPage(request.page_token(), state.world.tick() + 1));
  std::size_t bytes = 0;
  for (const auto& [key, entry] : state.schedule.From(first)) {
    if (std::cmp_equal(response.scheduled_size(), most) || bytes >= kBytesInPage) {
      response.set_next_page_token(fmt::format("{}:{}", key.first, key.second));
      break;
    }
    response.add_scheduled()->ParseFromString(*entry);
    bytes += entry->size();
  }
  return {};
}

Status HandleRewind(WorldState& state, const v1::RewindRequest& request,
                    v1::RewindResponse& /*response*/, wire::ReplyCapacity& /*capacity*/) {
  if (IsInTransaction(state.world))
    return InvalidArgument("a rewind cannot be taken back; make it the only command of its batch");
  TICKWELL_RETURN_IF_ERROR(Rewind(state.world, request.tick()));
  state.schedule.Follow(state.world);
  return {};
}

Result<ScheduledOutcome> RunScheduled(WorldState& state) {
  ScheduledOutcome outcome;
  const std::uint64_t tick = state.world.tick();
  for (const auto& [key, entry] : state.schedule.Between(tick, tick + 1)) {
    const Status ran = RunEntry(state, key, *entry, outcome.events);
    // That is no fault of the commands, and must not decide their fate.
    TICKWELL_RETURN_IF_ERROR(SliceStatus(state.world));
    if (ran.ok()) continue;
    const Event& event =
        outcome.events.emplace_back(RefusalEvent(state.world, key.second, ran.message()));
    if (ran.code() != StatusCode::kResourceExhausted) continue;
    v1::RecordedRefusal& refusal = outcome.by_limits.emplace_back();
    refusal.set_tick(key.first);
    refusal.set_key(key.second);
    refusal.set_reason(event.source.text());
  }
  return outcome;
}

}  // namespace tickwell::calls
