// The calls that only read.
#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "calls/event_filter.h"
#include "calls/handlers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/engine.h"
#include "wire/events.h"
#include "wire/limits.h"
#include "wire/reads.h"
#include "wire/reply_capacity.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

void Describe(const Population& population, v1::Population& message) {
  const auto count = [&](Tier tier) {
    return static_cast<std::uint32_t>(population.by_tier[IndexOf(tier)]);
  };
  message.set_entity_config(population.entity_config.text());
  message.set_high(count(Tier::kHigh));
  message.set_medium(count(Tier::kMedium));
  message.set_low(count(Tier::kLow));
  message.set_off(count(Tier::kOff));
  message.set_count(message.high() + message.medium() + message.low() + message.off());
  for (const double distance : population.tier_distances) message.add_tier_distances(distance);
}

void ListViewers(const World& world, v1::GetWorldResponse& response) {
  response.set_viewer_count(static_cast<std::uint32_t>(world.viewers().size()));
  for (const auto& [name, state] : world.viewers()) {
    if (std::cmp_equal(response.viewers_size(), wire::kMaxViewersInReply)) return;
    v1::Viewer& viewer = *response.add_viewers();
    viewer.set_name(name);
    *viewer.mutable_position() = wire::ToMessage(state.position);
    viewer.set_follow(ToNumber(state.follow));
    if (state.expires_at != kNever)
      *viewer.mutable_ttl() = wire::ToDuration(state.expires_at - world.time());
  }
}

Status TooMany(const v1::GetEntitiesRequest& request, int most) {
  if (most == 0)
    return ResourceExhausted(
        "ids: the first entity has more instances than fit in a reply; use Query");
  return ResourceExhausted(
      "ids: {} entities are past the limit of one reply; ask for at most {} at a time, or use "
      "Query",
      request.ids_size() + request.keys_size(), most);
}

Result<QuerySpec> ToQuerySpec(const v1::QueryRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(QuerySpec spec, wire::ToFilters(request));
  spec.projected = request.projected();
  if (request.without_attributes() && !request.attributes().empty()) {
    return InvalidArgument("without_attributes: `attributes` names some; leave one of the two out");
  }
  if (request.without_attributes() || !request.attributes().empty()) {
    spec.attributes = wire::ToStrings(request.attributes());
  }
  return spec;
}

// A token is the last id of the previous page.
Result<EntityId> ParsePageToken(const std::string& token) {
  std::uint64_t id = 0;
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), id);
  if (token.empty() || (error == std::errc() && end == token.data() + token.size()))
    return EntityId{id};
  return InvalidArgument("page_token: {} is no token; pass a reply's `next_page_token` as it is",
                         Quoted(token));
}

std::size_t PageSize(const World& world, const QuerySpec& spec, const v1::QueryRequest& request) {
  constexpr std::size_t kIdAndLodBytes = 9;  // An id is below 2^53, so it takes at most 8 bytes.
  const std::size_t numbers =
      (spec.attributes ? spec.attributes->size() : world.attribute_names().size()) +
      (request.with_positions() ? kAxes : 0);
  const std::size_t asked = request.page_size() > 0 ? request.page_size() : wire::kDefaultPageSize;
  const std::size_t key_bytes = request.with_keys() ? kMaxNameBytes + 4 : 0;
  return std::min(asked,
                  wire::kMaxReplyBytes / (kIdAndLodBytes + key_bytes + numbers * sizeof(double)));
}

Status ReadPage(const World& world, const QuerySpec& spec, const v1::QueryRequest& request,
                v1::QueryResponse& response) {
  TICKWELL_ASSIGN_OR_RETURN(const EntityId after, ParsePageToken(request.page_token()));
  const Order order{request.order_by().attribute(), request.order_by().descending()};
  const PageSpec page_spec{.after = after,
                           .size = PageSize(world, spec, request),
                           .with_positions = request.with_positions(),
                           .with_tiers = request.with_lods(),
                           .with_keys = request.with_keys(),
                           .order_by = wire::If(request.has_order_by(), order)};
  TICKWELL_ASSIGN_OR_RETURN(const Page page, Query(world, spec, page_spec));
  if (page_spec.order_by && page.has_more && page_spec.size < request.page_size()) {
    return ResourceExhausted(
        "page_size: {} entities are past the limit of one reply, and an ordered query has no "
        "pages; ask for at most {}, or for fewer attributes",
        request.page_size(), page_spec.size);
  }

  wire::AddRows(page.ids, page.columns, world.attribute_names(), response);
  for (const Name& key : page.keys) response.add_keys(key.text());
  if (request.with_positions()) wire::Describe(page.positions, *response.mutable_positions());
  for (const Tier tier : page.tiers) response.add_lods(wire::ToLod(tier));
  if (page.has_more && !page_spec.order_by)
    response.set_next_page_token(std::to_string(ToNumber(page.ids.back())));
  return {};
}

Status ReadSummary(const World& world, const QuerySpec& spec, v1::Summary& message) {
  TICKWELL_ASSIGN_OR_RETURN(const Summary summary, Summarize(world, spec));
  message.set_count(static_cast<std::uint32_t>(summary.count));
  for (const auto& [slot, min, max, mean] : summary.attributes) {
    v1::AttributeSummary& attribute = *message.add_attributes();
    attribute.set_attribute(world.attribute_names()[slot]);
    attribute.set_min(min);
    attribute.set_max(max);
    attribute.set_mean(mean);
  }
  return {};
}

class ForecastWriter final : public ForecastSink {
 public:
  ForecastWriter(const World& world, wire::EventTypes types, v1::ForecastResponse& response)
      : world_(world), types_(types), response_(response) {}

  void BeginEntity(EntityId id, const Name& key) override {
    entity_ = response_.add_entities();
    entity_->set_id(ToNumber(id));
    if (!key.empty()) entity_->set_key(key.text());
  }

  void AddEvents(std::span<const Event> events) override {
    for (const Event& event : events) {
      if (event.type == EventType::kDespawned)
        *entity_->mutable_despawns_at() = wire::ToDuration(event.time);
      if (event.type == EventType::kOutOfCuts)
        entity_->set_updates_out_of_cuts(entity_->updates_out_of_cuts() + event.count);
      if (types_[static_cast<std::size_t>(wire::TypeOf(event))])
        wire::AddEvent(event, *entity_, capacity_);
    }
  }

  void NoteFrozen() override { entity_->set_frozen(true); }

  void AddPositions(const PositionColumns& positions) override {
    wire::Describe(positions, *entity_->mutable_positions());
  }

  void EndEntity(const std::vector<ValueColumn>& columns) override {
    wire::AddColumns(columns, world_.attribute_names(), *entity_->mutable_columns());
  }

  wire::ReplyCapacity& capacity() { return capacity_; }

 private:
  const World& world_;
  wire::EventTypes types_;
  v1::ForecastResponse& response_;
  v1::EntityForecast* entity_ = nullptr;
  wire::ReplyCapacity capacity_;
};

Status CheckForecastFits(const World& world, const ForecastQuery& query) {
  // A column's name takes the room of a few values, and so does an entity's key.
  constexpr std::size_t kNumbersForAKey = 20;
  const std::vector<std::string>& names =
      query.attributes.empty() ? world.attribute_names() : query.attributes;
  std::size_t of_entity = kNumbersForAKey + (names.empty() ? query.steps.frames : 0);
  for (const std::string& name : names)
    of_entity += name.size() / sizeof(double) + 1 + query.steps.frames;
  const std::size_t entities = query.ids.size() + query.keys.size();
  if (AnyCanWalk(world, query.ids, query.keys)) of_entity += kAxes * query.steps.frames;
  if (entities <= wire::ReplyCapacity::kNumbers / of_entity) return {};
  return ResourceExhausted(
      "steps: {} for {} attributes of {} entities would pass the limit of {} numbers in a reply, "
      "names and positions included; use fewer and longer steps, or fewer attributes or entities",
      query.steps.frames, names.size(), entities, wire::ReplyCapacity::kNumbers);
}

constexpr int kDefaultEventsInPage = 100;
// A few milliseconds of the world's strand.
constexpr std::size_t kMaxEventsScanned = 250'000;

// A token is the cursor before the last event that a page looked at.
Result<std::uint64_t> EndOfPage(const EventLog& log, const std::string& token) {
  if (token.empty()) return log.end();
  Result<std::uint64_t> position = log.PositionOf(token);
  if (position.ok()) return position;
  return Refusal(position.status().code(),
                 "page_token: {} is no token of this world; pass a reply's `next_page_token` as it "
                 "is, or start again without one",
                 Quoted(token));
}

}  // namespace

Status HandleGetWorld(WorldState& state, const v1::GetWorldRequest& request,
                      v1::GetWorldResponse& response) {
  const World& world = state.world;
  response.set_entity_count(static_cast<std::uint32_t>(world.entity_count()));
  if (request.with_hash()) response.set_hash(StateHash(state.world));
  *response.mutable_config() = state.config;
  if (state.config.ByteSizeLong() > wire::kMaxConfigBytes) {
    response.mutable_config()->clear_entities();
    response.mutable_config()->clear_viewers();
  }
  response.mutable_warnings()->Add(state.warnings.begin(), state.warnings.end());
  response.set_clock(state.clock_setting.clock);
  response.set_time_scale(state.clock_setting.time_scale);
  response.set_updates_out_of_cuts(state.updates_out_of_cuts);
  response.set_scheduled_count(static_cast<std::uint32_t>(state.schedule.waiting_count()));
  if (const auto tick = EarliestRewindTick(state.world)) response.set_earliest_rewind_tick(*tick);
  if (const auto tick = EarliestPastTick(state)) response.set_earliest_past_tick(*tick);
  response.set_identity(state.log.identity());
  if (state.origin) *response.mutable_origin() = *state.origin;
  if (state.lag > 0) *response.mutable_lag() = wire::ToDuration(state.lag);
  response.set_paused(world.paused);
  response.set_tick_rate(world.tick_rate());
  for (const Population& population : world.Populations())
    Describe(population, *response.add_populations());
  *response.mutable_frame_timings() = state.meter.Report();
  if (request.with_frames()) state.meter.ListFrames(*response.mutable_frame_timings());
  ListViewers(world, response);
  return {};
}

Status HandleGetEntities(WorldState& state, const v1::GetEntitiesRequest& request,
                         v1::GetEntitiesResponse& response) {
  if (std::cmp_greater(request.ids_size() + request.keys_size(), wire::kMaxEntitiesInReply)) {
    return TooMany(request, wire::kMaxEntitiesInReply);
  }
  std::size_t bytes = 0;
  const auto add = [&](const EntityInfo& info) {
    v1::Entity& entity = *response.add_entities();
    wire::Describe(info, state.world.attribute_names(), entity);
    bytes += entity.ByteSizeLong();
    return bytes <= wire::kMaxReplyBytes ? Status()
                                         : TooMany(request, response.entities_size() - 1);
  };
  const GetEntitiesQuery query{.ids = wire::ToIds(request.ids()),
                               .projected = request.projected(),
                               .keys = wire::ToStrings(request.keys()),
                               .skip_missing = request.skip_missing()};
  TICKWELL_ASSIGN_OR_RETURN(const Skipped skipped, VisitEntities(state.world, query, add));
  wire::ReplyCapacity capacity;
  wire::AddSkipped(skipped, response, capacity);
  if (bytes + response.skipped().ByteSizeLong() <= wire::kMaxReplyBytes) return {};
  return TooMany(request, response.entities_size());
}

Status HandleQuery(WorldState& state, const v1::QueryRequest& request,
                   v1::QueryResponse& response) {
  TICKWELL_ASSIGN_OR_RETURN(const QuerySpec spec, ToQuerySpec(request));
  if (!request.summarize()) return ReadPage(state.world, spec, request, response);
  if (!request.page_token().empty()) {
    return InvalidArgument("page_token: a summary has no pages; leave it or `summarize` out");
  }
  if (request.has_order_by())
    return InvalidArgument("order_by: a summary has no order; leave it or `summarize` out");
  return ReadSummary(state.world, spec, *response.mutable_summary());
}

Status HandleForecast(WorldState& state, const v1::ForecastRequest& request,
                      v1::ForecastResponse& response) {
  const auto query = wire::WithTargetsOf<ForecastQuery>(
      request, {.attributes = wire::ToStrings(request.attributes()),
                .steps = {.delta = wire::If(request.has_step(), wire::ToMicros(request.step())),
                          .frames = std::max(request.steps(), 1U)}});
  TICKWELL_RETURN_IF_ERROR(CheckForecastFits(state.world, query));
  TICKWELL_ASSIGN_OR_RETURN(const wire::EventTypes types, wire::ToEventTypes(request.types()));
  ForecastWriter writer(state.world, types, response);
  TICKWELL_ASSIGN_OR_RETURN(const Skipped skipped, Forecast(state.world, query, writer));
  wire::AddSkipped(skipped, response, writer.capacity());
  return {};
}

Status HandleListEvents(WorldState& state, const v1::ListEventsRequest& request,
                        v1::ListEventsResponse& response) {
  TICKWELL_ASSIGN_OR_RETURN(const EventFilter filter, EventFilter::Of(request));
  // The names in a later page's request may have left the config since the first.
  if (request.page_token().empty()) TICKWELL_RETURN_IF_ERROR(filter.CheckNames(state.config));
  TICKWELL_ASSIGN_OR_RETURN(std::uint64_t position, EndOfPage(state.log, request.page_token()));

  const std::int64_t size = request.page_size() > 0 ? request.page_size() : kDefaultEventsInPage;
  EventLog::Reader reader(state.log, position, filter.types(),
                          EventLog::Reader::Direction::kBackward);
  std::size_t text_bytes = 0;
  std::size_t scanned = 0;
  while (const LoggedEvent* logged = reader.Next()) {
    const bool matches = filter.Matches(logged->event);
    const bool is_full = response.events_size() == size ||
                         response.events_size() == wire::kMaxEventsInMessage ||
                         text_bytes >= wire::kMaxEventTextBytesInMessage;
    if (scanned++ == kMaxEventsScanned || (matches && is_full)) {
      response.set_next_page_token(state.log.CursorAt(position));
      return {};
    }
    position = logged->position;
    if (matches && logged->event.is_folded()) {
      response.set_missed_events(response.missed_events() + logged->event.count);
    } else if (matches) {
      wire::Describe(logged->event, *response.add_events());
      text_bytes += wire::BytesOfTexts(logged->event);
    }
  }
  response.set_older_events_gone(!state.log.PositionAfter(0, filter.types()));
  return {};
}

}  // namespace tickwell::calls
