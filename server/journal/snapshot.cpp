#include "journal/snapshot.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "calls/event_log.h"
#include "common/refusals.h"
#include "engine/engine.h"
#include "stored/records.h"
#include "stored/saved_state.h"
#include "tickwell/v1/stored.pb.h"
#include "wire/config.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::journal {
namespace {

// Events in one part. With the longest keys and names, and no two alike, they take 7 MiB.
constexpr int kEventsInPart = 8'192;

// Adds events to a part, and to its patterns those that are new.
class EventColumns {
 public:
  explicit EventColumns(v1::SavedEvents& saved) : saved_(saved) {}

  void Add(const calls::LoggedEvent& logged, std::uint64_t sequence, bool starts_batch) {
    const Event& event = logged.event;
    saved_.add_pattern(PatternOf(event));
    saved_.add_ids(ToNumber(event.id));
    saved_.add_values(event.value);
    saved_.add_times(event.time);
    saved_.add_ticks(event.tick);
    saved_.add_keys(event.key.text());
    saved_.add_sequences(sequence);
    saved_.add_starts_batch(starts_batch);
    saved_.add_positions(logged.position);
    saved_.add_counts(event.count);
  }

 private:
  // The names are those of events in the log, which outlasts this.
  using Pattern =
      std::tuple<EventType, bool, bool, Tier, Tier, std::array<std::string_view, 6>, Position>;

  std::uint32_t PatternOf(Event event) {
    const auto [pattern, is_new] =
        patterns_.try_emplace({event.type,
                               event.entered,
                               event.by_call,
                               event.tier,
                               event.previous_tier,
                               {event.entity_config, event.threshold, event.effect, event.source,
                                event.cause_effect, event.cause_source},
                               event.position},
                              saved_.patterns_size());
    if (!is_new) return pattern->second;
    // These go in the columns.
    std::tie(event.count, event.id, event.value, event.time, event.tick, event.key) =
        std::tuple(1U, EntityId(), 0.0, Micros(), 0U, Name());
    wire::Describe(event, *saved_.add_patterns());
    return pattern->second;
  }

  v1::SavedEvents& saved_;
  std::map<Pattern, std::uint32_t> patterns_;
};

Result<Event> ToPattern(const v1::Event& message) {
  constexpr std::array kTypes = {
      EventType::kSpawned,     EventType::kArrived,       EventType::kTierChanged,
      EventType::kEffectEnded, EventType::kEffectApplied, EventType::kThreshold,
      EventType::kDespawned,   EventType::kRefused,       EventType::kRewound};
  const auto* type = std::ranges::find(kTypes, message.type(),
                                       [](EventType of) { return wire::TypeOf({.type = of}); });
  const auto tier = wire::ToTier(message.lod(), "lod");
  const auto previous_tier = wire::ToTier(message.previous_lod(), "lod");
  if (type == kTypes.end() || !tier.ok() || !previous_tier.ok()) return Impossible("events");
  return Event{.type = *type,
               .entered = message.entered(),
               .tier = tier->value_or(Tier::kHigh),
               .previous_tier = previous_tier->value_or(Tier::kHigh),
               .count = std::max(message.count(), 1U),
               .entity_config = Name::Intern(message.entity_config()),
               .threshold = Name::Intern(message.threshold()),
               .effect = Name::Intern(message.effect()),
               .source = Name(*type == EventType::kRefused ? message.reason() : message.source()),
               .cause_effect = Name::Intern(message.cause().effect()),
               .cause_source = Name(message.cause().source()),
               .position = message.has_position() ? wire::ToPosition(message.position())
                                                  : wire::kUnknownPosition,
               .by_call = message.by_call()};
}

bool HasWholeColumns(const v1::SavedEvents& saved) {
  const auto is_whole = [&](int size) { return size == saved.pattern_size(); };
  return std::ranges::all_of(std::array{saved.ids_size(), saved.values_size(), saved.times_size(),
                                        saved.ticks_size(), saved.keys_size(),
                                        saved.sequences_size(), saved.starts_batch_size()},
                             is_whole) &&
         saved.counts_size() == saved.positions_size() &&
         (saved.positions().empty() || is_whole(saved.positions_size()));
}

// Without a column of positions, it stands at `next_position`.
calls::LoggedEvent ToLogged(const v1::SavedEvents& saved, int i, Event pattern,
                            std::uint64_t next_position) {
  calls::LoggedEvent logged{next_position, std::move(pattern)};
  Event& event = logged.event;
  event.id = EntityId{saved.ids(i)};
  event.value = saved.values(i);
  event.time = saved.times(i);
  event.tick = saved.ticks(i);
  event.key = Name(saved.keys(i));
  if (!saved.positions().empty()) {
    logged.position = saved.positions(i);
    event.count = std::max(saved.counts(i), 1U);
  }
  return logged;
}

// As many as make one part of a file. Nothing at the end.
std::optional<v1::SavedEvents> SaveNextEvents(calls::EventLog::Reader& reader) {
  v1::SavedEvents saved;
  EventColumns columns(saved);
  while (saved.pattern_size() < kEventsInPart) {
    const calls::LoggedEvent* logged = reader.Next();
    if (logged == nullptr) break;
    columns.Add(*logged, reader.batch().sequence,
                logged->position == reader.batch().events.front().position);
  }
  if (saved.pattern().empty()) return std::nullopt;
  return saved;
}

// The log of a saved world, still without its events.
calls::EventLog LoadEventLog(const v1::SavedWorld& saved) {
  if (saved.has_event_queues()) return calls::EventLog(saved.event_queues());
  if (!saved.has_event_log()) return calls::EventLog(saved.sequence());
  constexpr std::uint64_t kKept = calls::EventLog::kDefaultKeptEvents;
  const v1::SavedEventLog& single = saved.event_log();
  v1::SavedEventQueues queues;
  queues.set_identity(single.identity());
  queues.set_end(single.begin());
  queues.set_kept_events(kKept);
  queues.set_most_entities(single.capacity() - std::min(single.capacity(), kKept));
  queues.mutable_dropped_others()->set_end(single.begin());
  queues.mutable_dropped_others()->set_sequence(single.last_dropped_sequence());
  *queues.mutable_dropped_tier_changes() = queues.dropped_others();
  return calls::EventLog(queues);
}

Status LoadEvents(const v1::SavedEvents& saved, calls::EventLog& log) {
  if (!HasWholeColumns(saved)) return Impossible("events");
  std::vector<Event> patterns;
  for (const v1::Event& message : saved.patterns()) {
    TICKWELL_ASSIGN_OR_RETURN(Event pattern, ToPattern(message));
    patterns.push_back(std::move(pattern));
  }
  std::vector<calls::LoggedEvent> batch;
  for (int i = 0; i < saved.pattern_size(); ++i) {
    if (saved.pattern(i) >= patterns.size()) return Impossible("events");
    batch.push_back(ToLogged(saved, i, patterns[saved.pattern(i)], log.end() + batch.size()));
    if (i + 1 < saved.pattern_size() && !saved.starts_batch(i + 1)) continue;
    if (!log.AddSaved(saved.sequences(i), batch)) return Impossible("events");
    batch.clear();
  }
  return {};
}

Status LoadSchedule(const v1::SavedSchedule& saved, calls::Schedule& schedule) {
  for (const std::string& bytes : saved.requests()) {
    v1::ScheduleRequest request;
    if (bytes.size() > calls::Schedule::kMaxBytesOfEntry || !request.ParseFromString(bytes) ||
        !calls::CheckScheduled(request).ok())
      return Impossible("scheduled commands");
    schedule.Put({request.tick(), request.key()}, std::make_shared<std::string>(bytes));
  }
  return {};
}

constexpr std::size_t kRequestBytesInPart = std::size_t{1} << 20;

class StateImage {
 public:
  StateImage(calls::WorldState& state, Scope scope, const google::protobuf::Timestamp& now,
             ImageRoom room)
      : world_(state.world, std::move(room)), scheduled_(state.schedule.Entries()) {
    v1::SavedWorld& head = head_.emplace();
    head.set_name(state.name);
    *head.mutable_saved_at() = now;
    *head.mutable_config() = state.config;
    head.set_sequence(state.sequence);
    head.set_clock(state.clock_setting.clock);
    head.set_time_scale(state.clock_setting.time_scale);
    head.set_updates_out_of_cuts(state.updates_out_of_cuts);
    if (scope == Scope::kSimulation) return;
    if (state.config_file) head.set_config_file(*state.config_file);
    head.set_downtime_owed(state.downtime_owed);
    if (state.origin) *head.mutable_origin() = *state.origin;
    *head.mutable_event_queues() = state.log.Save();
    events_.emplace(log_.emplace(state.log), 0);
    requests_ = state.requests.Entries();
  }

  std::optional<v1::FilePart> Next() {
    v1::FilePart part;
    if (head_) {
      *part.mutable_world() = *std::exchange(head_, std::nullopt);
      stored::Describe(world_.head(), *part.mutable_world());
    } else if (const auto entities = world_.TakeEntities()) {
      stored::Describe(*entities, *part.mutable_entities());
    } else if (const auto tick = world_.TakeTick()) {
      stored::Describe(*tick, *part.mutable_tick());
    } else if (!scheduled_.empty()) {
      TakeScheduled(*part.mutable_schedule());
    } else if (auto events = events_ ? SaveNextEvents(*events_) : std::nullopt) {
      *part.mutable_events() = *std::move(events);
    } else if (!requests_.empty()) {
      TakeRequests(*part.mutable_requests());
    } else {
      return std::nullopt;
    }
    return part;
  }

 private:
  void TakeScheduled(v1::SavedSchedule& saved) {
    for (std::size_t bytes = 0; bytes < kRequestBytesInPart && !scheduled_.empty();
         scheduled_.pop_front()) {
      bytes += scheduled_.front()->size();
      saved.add_requests(*scheduled_.front());
    }
  }

  void TakeRequests(v1::SavedRequests& saved) {
    for (std::size_t bytes = 0; bytes < kRequestBytesInPart && !requests_.empty();
         requests_.pop_front()) {
      bytes += requests_.front()->id().size() + requests_.front()->reply().size();
      *saved.add_requests() = *requests_.front();
    }
  }

  WorldImage world_;
  std::deque<calls::Schedule::Entry> scheduled_;
  std::optional<v1::SavedWorld> head_;  // Until it is taken.
  std::optional<calls::EventLog> log_;
  std::optional<calls::EventLog::Reader> events_;
  std::deque<calls::IdempotencyCache::Entry> requests_;
};

}  // namespace

PartSource TakeImage(calls::WorldState& state, Scope scope, const google::protobuf::Timestamp& now,
                     ImageRoom room) {
  const auto image = std::make_shared<std::optional<StateImage>>(std::in_place, state, scope, now,
                                                                 std::move(room));
  return [image] {
    std::optional<v1::FilePart> part = *image ? (*image)->Next() : std::nullopt;
    // Reading the snapshot back takes the memory next.
    if (!part) *image = std::nullopt;
    return part;
  };
}

Status StateLoader::Add(const v1::FilePart& part) {
  TICKWELL_RETURN_IF_ERROR(Load(part));
  return quota_ ? quota_->ReserveCopy(restorer_->world_so_far(), schedule_) : Status();
}

Status StateLoader::Load(const v1::FilePart& part) {
  if (part.has_world() == restorer_.has_value())
    return stored::Damage("its parts are out of order");
  switch (part.part_case()) {
    case v1::FilePart::kWorld:
      return Begin(part.world());
    case v1::FilePart::kEntities: {
      TICKWELL_ASSIGN_OR_RETURN(const SavedEntities entities,
                                stored::ToSavedEntities(part.entities()));
      return restorer_->Add(entities);
    }
    case v1::FilePart::kTick: {
      TICKWELL_ASSIGN_OR_RETURN(const SavedTick tick, stored::ToSavedTick(part.tick()));
      return restorer_->AddTick(tick);
    }
    case v1::FilePart::kSchedule:
      return LoadSchedule(part.schedule(), schedule_);
    case v1::FilePart::kEvents:
      if (scope_ == Scope::kSimulation) return {};
      return LoadEvents(part.events(), log_);
    case v1::FilePart::kRequests:
      if (scope_ == Scope::kSimulation) return {};
      for (const auto& request : part.requests().requests()) requests_.Add(request);
      return {};
    default:
      return stored::Damage("it has a part that no snapshot has");
  }
}

Result<calls::WorldState> StateLoader::Finish() {
  if (!restorer_) return stored::Damage("it holds no world");
  TICKWELL_ASSIGN_OR_RETURN(World world, std::move(*restorer_).Finish());
  schedule_.Follow(world);
  return calls::WorldState{
      .name = head_.name(),
      .world = std::move(world),
      .config = std::move(*head_.mutable_config()),
      .warnings = std::move(warnings_),
      .clock_setting = {head_.clock(), head_.time_scale()},
      .schedule = std::move(schedule_),
      .sequence = head_.sequence(),
      .log = std::move(log_),
      .requests = std::move(requests_),
      .updates_out_of_cuts = head_.updates_out_of_cuts(),
      .config_file = wire::If(head_.has_config_file(), head_.config_file()),
      .downtime_owed = head_.downtime_owed(),
      .origin = wire::If(head_.has_origin() && scope_ != Scope::kSimulation, head_.origin()),
      .quota = quota_};
}

Status StateLoader::Begin(const v1::SavedWorld& head) {
  if (head.clock() == v1::CLOCK_UNSPECIFIED || !calls::CheckClock(head.clock()).ok() ||
      !calls::CheckTimeScale(head.time_scale()).ok())
    return Impossible("clock");
  head_ = head;
  Problems problems;
  auto restorer = WorldRestorer::Begin(wire::ToConfig(head.config(), problems),
                                       stored::ToSavedHead(head), problems, options_);
  if (problems.HasErrors())
    return stored::Damage("its config is not usable: {}", restorer.status().message());
  TICKWELL_RETURN_IF_ERROR(restorer.status());
  restorer_ = *std::move(restorer);
  warnings_ = problems.Warnings();
  log_ = scope_ == Scope::kSimulation ? calls::EventLog(head.sequence()) : LoadEventLog(head);
  return {};
}

Result<calls::WorldState> StateLoader::LoadAll(const PartSource& source, const RecordReader* file) {
  const auto locate = [&](const Status& status) {
    return file != nullptr ? file->Locate(status) : status;
  };
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto part, source());
    if (!part) break;
    TICKWELL_RETURN_IF_ERROR(locate(Add(*part)));
  }
  Result<calls::WorldState> state = Finish();
  TICKWELL_RETURN_IF_ERROR(locate(state.status()));
  return state;
}

}  // namespace tickwell::journal
