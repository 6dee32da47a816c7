#include "host/watch_stream.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/buffers.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "host/hosted_world.h"
#include "wire/events.h"
#include "wire/limits.h"
#include "wire/reads.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMaxStateBytes = std::size_t{1} << 20;

// This keeps the work on a message to about a millisecond of the strand.
constexpr std::uint64_t kMaxEventsLookedAt = 100'000;

Status CheckChosenEntities(const v1::WatchRequest& request) {
  const int chosen = request.ids_size() + request.keys_size();
  if (!request.with_state()) return {};
  if (chosen == 0) return InvalidArgument("with_state: no entity is chosen; give `ids` or `keys`");
  if (chosen <= StateFeed::kMaxWatched) return {};
  return ResourceExhausted(
      "with_state: {} entities are past the limit of {} in one watch; use several, or Query",
      chosen, StateFeed::kMaxWatched);
}

Status CheckIdsExist(const World& world, const v1::WatchRequest& request) {
  for (const std::uint64_t id : request.ids()) {
    if (world.Contains(EntityId{id})) continue;
    return Refusal(StatusCode::kNotFound,
                   "ids: there is no entity {}; leave it out, or start from an earlier cursor", id);
  }
  return {};
}

}  // namespace

void StateFeed::AddChanges(const World& world, v1::WatchResponse& response) {
  for (std::size_t bytes = 0; bytes <= kMaxStateBytes;) {
    const auto change = subscription_->TakeChange(world);
    if (!change) return;
    const std::uint64_t hash = HashOfVisibleState(world, change->id);
    if (std::exchange(sent_[change->index], hash) == hash) continue;
    v1::Entity& entity = *response.add_entities();
    wire::Describe(GetEntities(world, {.ids = {change->id}})->entities.front(),
                   world.attribute_names(), entity);
    bytes += entity.ByteSizeLong();
  }
}

Result<Watcher> Watcher::Begin(const calls::WorldState& state, const v1::WatchRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(calls::EventFilter filter, calls::EventFilter::Of(request));
  TICKWELL_RETURN_IF_ERROR(CheckChosenEntities(request));
  if (request.with_state()) filter.AddDespawns();
  Watcher watcher(std::move(filter), request.allow_gaps());
  TICKWELL_RETURN_IF_ERROR(watcher.FindStart(state, request));
  watcher.sent_position_ = watcher.position_;
  return watcher;
}

void Watcher::RollBack() {
  position_ = sent_position_;
  was_caught_up_ = false;
}

Result<bool> Watcher::NextMessage(const calls::WorldState& state, bool even_without_news,
                                  v1::WatchResponse& response) {
  response.Clear();
  if (states_) {
    if (std::exchange(config_sequence_, state.config_sequence) != state.config_sequence)
      states_->Forget();
    // Other entities' events need no look.
    const auto first_event = states_->subscription().TakeFirstEvent();
    if (was_caught_up_) position_ = first_event.value_or(state.log.end());
  }
  TICKWELL_RETURN_IF_ERROR(AddEvents(state.log, response));
  was_caught_up_ = position_ == state.log.end();
  // A state must not overtake the events that led to it.
  if (states_ && was_caught_up_) states_->AddChanges(state.world, response);
  const bool has_news = !response.events().empty() || !response.entities().empty() || missed_ > 0;
  if (!has_news && was_caught_up_ && !even_without_news) return false;
  *response.mutable_header() = state.Header();
  response.set_cursor(state.log.CursorAt(position_));
  response.set_missed_events(std::exchange(missed_, 0));
  sent_position_ = position_;
  return true;
}

Status Watcher::FindStart(const calls::WorldState& state, const v1::WatchRequest& request) {
  const calls::EventLog& log = state.log;
  const wire::EventTypes types = filter_.types();
  // The names in a watch that resumes may have left the config since it began.
  if (!request.cursor().empty() && request.cursor() != "oldest")
    return ResumeAt(log, request.cursor());
  TICKWELL_RETURN_IF_ERROR(filter_.CheckNames(state.config));
  if (!request.cursor().empty()) {
    position_ = OldestPosition(log);
    return {};
  }
  if (!request.has_after_sequence()) {
    position_ = log.end();
    return CheckIdsExist(state.world, request);
  }
  if (request.after_sequence() > state.sequence) {
    return Refusal(
        StatusCode::kOutOfRange,
        "after_sequence: {} is ahead of the world, which is at {}; give one from a reply "
        "about this world",
        request.after_sequence(), state.sequence);
  }
  const std::optional<std::uint64_t> position = log.PositionAfter(request.after_sequence(), types);
  if (!position && !allows_gaps_) return TooOld(log);
  position_ = position.value_or(log.KeptFrom(types));
  // The log no longer knows where that change ended, so the count of missed events is a guess.
  if (!position) missed_ = std::max<std::uint64_t>(position_, 1);
  return {};
}

Status Watcher::ResumeAt(const calls::EventLog& log, const std::string& cursor) {
  const Result<std::uint64_t> position = log.PositionOf(cursor);
  if (position.ok()) position_ = *position;
  if (position.status().code() != StatusCode::kOutOfRange) return position.status();
  return Refusal(StatusCode::kOutOfRange, "{}; the oldest cursor of this one is {}",
                 position.status().message(), log.CursorAt(OldestPosition(log)));
}

// The first from which this watch can read to the end.
std::uint64_t Watcher::OldestPosition(const calls::EventLog& log) const {
  std::uint64_t oldest = log.KeptFrom(filter_.types());
  if (allows_gaps_) return oldest;
  calls::EventLog::Reader reader(log, oldest, filter_.types());
  for (const calls::LoggedEvent* logged = reader.Next();
       logged != nullptr && logged->position < log.FoldedUntil(); logged = reader.Next()) {
    if (logged->event.is_folded() && filter_.Matches(logged->event)) oldest = logged->end();
  }
  return oldest;
}

Status Watcher::AddEvents(const calls::EventLog& log, v1::WatchResponse& response) {
  if (position_ < log.KeptFrom(filter_.types()) && !allows_gaps_) return TooOld(log);
  calls::EventLog::Reader reader(log, position_, filter_.types());
  std::size_t text_bytes = 0;
  for (std::uint64_t looked_at = 0;
       looked_at < kMaxEventsLookedAt && response.events_size() < wire::kMaxEventsInMessage &&
       text_bytes < wire::kMaxEventTextBytesInMessage;
       ++looked_at) {
    const calls::LoggedEvent* logged = reader.Next();
    PassDropped(log, logged != nullptr ? logged->position : log.end());
    if (logged == nullptr) break;
    // Entities may have come back without an event, so all states are sent again.
    if (states_ && logged->event.type == EventType::kRewound) states_->Forget();
    if (filter_.Matches(logged->event)) {
      if (!logged->event.is_folded()) {
        wire::Describe(logged->event, *response.add_events());
        text_bytes += wire::BytesOfTexts(logged->event);
      } else if (allows_gaps_) {
        missed_ += logged->end() - position_;
      } else {
        // What came before the gap is sent first.
        return response.events().empty() ? NotKept(log, logged->event) : Status();
      }
    }
    position_ = logged->end();
  }
  return {};
}

// Moves on to `position`, past events that are of another type or no longer kept.
void Watcher::PassDropped(const calls::EventLog& log, std::uint64_t position) {
  const std::uint64_t dropped_until = std::min(position, log.KeptFrom(filter_.types()));
  missed_ += dropped_until - std::min(dropped_until, position_);
  position_ = std::max(position_, position);
}

Status Watcher::TooOld(const calls::EventLog& log) const {
  return Refusal(StatusCode::kOutOfRange,
                 "the next events of this watch are no longer kept; read the state afresh, or go "
                 "on with a gap from the oldest cursor, which is {}",
                 log.CursorAt(OldestPosition(log)));
}

Status Watcher::NotKept(const calls::EventLog& log, const Event& folded) const {
  return Refusal(
      StatusCode::kOutOfRange,
      "tick {} raised more events than a world keeps, and {} of entity {} are the first "
      "that this watch would miss; set `allow_gaps` to get the rest and a count, or go on "
      "with a gap from the oldest cursor, which is {}",
      folded.tick, folded.count, ToNumber(folded.id), log.CursorAt(OldestPosition(log)));
}

WatchStream::WatchStream(std::shared_ptr<HostedWorld> world, v1::WatchRequest request,
                         const Context& context)
    : PullStream(std::move(world), context.clock),
      request_(std::move(request)),
      memory_(context.memory, &calls::Limits::memory) {}

// The filter has the request's lists again, in a form that takes up to twice as much.
Status WatchStream::ReserveMemory(const calls::Limits& limits) {
  constexpr std::uint64_t kBytesForEachEntity = 256;
  const auto chosen = static_cast<std::uint64_t>(
      std::min(request_.ids_size() + request_.keys_size(), StateFeed::kMaxWatched));
  return memory_.Resize(
      3 * request_.SpaceUsedLong() + (request_.with_state() ? chosen * kBytesForEachEntity : 0),
      limits, "ids");
}

Result<PullStream::Interval> WatchStream::Begin(const calls::WorldState& state) {
  TICKWELL_ASSIGN_OR_RETURN(const Interval progress_interval, ProgressIntervalOf(request_));
  TICKWELL_ASSIGN_OR_RETURN(watcher_, Watcher::Begin(state, request_));
  position_ = world().listing().AddWatcher(watcher_->position());
  if (!request_.with_state()) return progress_interval;
  std::vector<EntityId> ids = wire::ToIds(request_.ids());
  std::vector<std::string> keys = wire::ToStrings(request_.keys());
  SortAndDropRepeats(ids);
  SortAndDropRepeats(keys);
  watcher_->FeedStates(world().Subscribe(ids, std::move(keys), WakeIfAlive()));
  return progress_interval;
}

Result<bool> WatchStream::FillMessage(const calls::WorldState& state, bool even_without_news,
                                      Message& response) {
  if (std::exchange(rollbacks_, world().rollbacks()) != world().rollbacks()) watcher_->RollBack();
  Result<bool> is_ready =
      watcher_->NextMessage(state, even_without_news, static_cast<v1::WatchResponse&>(response));
  *position_ = watcher_->position();
  if (is_ready.ok() && !*is_ready) AwaitEvents();
  return is_ready;
}

void WatchStream::AwaitEvents() {
  *position_ = kCaughtUp;
  // With state, the subscription tells of all that matters.
  if (request_.with_state() || std::exchange(awaits_events_, true)) return;
  world().event_waiters().Add(weak_from_this(), [this, wake = WakeIfAlive()] {
    awaits_events_ = false;
    wake();
  });
}

}  // namespace tickwell::host
