#include "host/watch/watcher.h"

#include <algorithm>
#include <span>
#include <utility>

#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

// These keep a message under 4 MiB, and the work on it to about a millisecond of the strand.
constexpr int kMostEventsInMessage = 4'000;
constexpr std::uint64_t kMostEventsLookedAt = 100'000;

Result<std::chrono::microseconds> ProgressInterval(const v1::WatchRequest& request) {
  using namespace std::chrono_literals;
  if (!request.has_progress_interval()) return std::chrono::microseconds(5s);
  const std::chrono::microseconds interval(wire::ToMicros(request.progress_interval()));
  if (interval >= 10ms && interval <= 1h) return interval;
  return InvalidArgument("progress_interval: {}s is out of range; use 10 ms to an hour",
                         std::chrono::duration<double>(interval).count());
}

Status CheckChosenEntities(const v1::WatchRequest& request) {
  const int chosen = request.ids_size() + request.keys_size();
  if (!request.with_state()) return {};
  if (chosen == 0) return InvalidArgument("with_state: no entity is chosen; give `ids` or `keys`");
  if (chosen <= StateFeed::kMostEntities) return {};
  return ResourceExhausted(
      "with_state: {} entities are past the limit of {} in one watch; use several, or Query",
      chosen, StateFeed::kMostEntities);
}

Result<std::uint64_t> StartOf(const calls::WorldState& state, const v1::WatchRequest& request) {
  const bool resumes = !request.cursor().empty() && request.cursor() != "oldest";
  // The names in a watch that resumes may have left the config since it began.
  if (!resumes) TICKWELL_RETURN_IF_ERROR(EventFilter::CheckNames(request, state.world.config));
  if (!request.cursor().empty()) return state.log.PositionOf(request.cursor());
  if (!request.has_after_sequence()) {
    for (const std::uint64_t id : request.ids()) {
      if (state.world.entities.Contains(EntityId{id})) continue;
      return Refusal(StatusCode::kNotFound,
                     "ids: there is no entity {}; leave it out, or start from an earlier cursor",
                     id);
    }
    return state.log.end();
  }
  if (request.after_sequence() <= state.sequence)
    return state.log.PositionAfter(request.after_sequence());
  return Refusal(StatusCode::kOutOfRange,
                 "after_sequence: {} is ahead of the world, which is at {}; give one from a reply "
                 "about this world",
                 request.after_sequence(), state.sequence);
}

}  // namespace

Result<Watcher> Watcher::Begin(const calls::WorldState& state, const v1::WatchRequest& request) {
  TICKWELL_RETURN_IF_ERROR(EventFilter::CheckTypes(request));
  TICKWELL_RETURN_IF_ERROR(CheckChosenEntities(request));
  TICKWELL_ASSIGN_OR_RETURN(const auto progress_interval, ProgressInterval(request));
  TICKWELL_ASSIGN_OR_RETURN(const std::uint64_t position, StartOf(state, request));
  return Watcher(request, position, progress_interval);
}

Result<bool> Watcher::NextMessage(const calls::WorldState& state, bool even_without_news,
                                  v1::WatchResponse& response) {
  // A failed disk has taken back events that this watch had already passed over.
  if (position_ > state.log.end()) return state.refusal_of_changes;
  response.Clear();
  TICKWELL_RETURN_IF_ERROR(AddEvents(state.log, response));
  const bool is_behind = position_ < state.log.end();
  if (std::exchange(config_sequence_, state.config_sequence) != state.config_sequence)
    states_.ResendAll();
  // A state must not overtake the events that led to it.
  if (!is_behind) states_.AddChanges(state.world, response);
  if (response.events().empty() && response.entities().empty() && !is_behind && !even_without_news)
    return false;
  *response.mutable_header() = state.Header();
  response.set_cursor(state.log.CursorAt(position_));
  return true;
}

Status Watcher::AddEvents(const calls::EventLog& log, v1::WatchResponse& response) {
  const std::uint64_t last = std::min(log.end(), position_ + kMostEventsLookedAt);
  while (position_ < last) {
    TICKWELL_ASSIGN_OR_RETURN(const std::span<const Event> events, log.Read(position_));
    for (const Event& event : events) {
      if (position_ == last || response.events_size() == kMostEventsInMessage) return {};
      if (filter_.Matches(event)) wire::Describe(event, *response.add_events());
      ++position_;
    }
  }
  return {};
}

}  // namespace tickwell::host
