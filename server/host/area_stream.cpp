#include "host/area_stream.h"

#include <algorithm>
#include <cstddef>
#include <list>
#include <span>
#include <string>
#include <utility>

#include "calls/world_state.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "host/hosted_world.h"
#include "tickwell/v1/area.pb.h"
#include "wire/limits.h"
#include "wire/reads.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

void AddColumnNames(const World& world, std::span<const Slot> slots,
                    v1::WatchAreaResponse& message) {
  for (const Slot slot : slots) {
    message.add_columns()->set_attribute(world.attribute_names()[slot]);
    message.add_rates()->set_attribute(world.attribute_names()[slot]);
  }
}

void Append(const Position& position, v1::Positions& positions) {
  positions.add_x(position[0]);
  positions.add_y(position[1]);
  positions.add_z(position[2]);
}

// Each of these three returns the most bytes that it can have added.
std::size_t AddRow(const AreaUpdate::Row& row, v1::WatchAreaResponse& message) {
  const Position& velocity = row.extrapolation->velocity;
  if (velocity != Position{} || message.has_velocities()) {
    v1::Positions& velocities = *message.mutable_velocities();
    while (velocities.x_size() < message.ids_size()) Append({}, velocities);
    Append(velocity, velocities);
  }
  message.add_ids(ToNumber(row.id));
  Append(row.position, *message.mutable_positions());
  for (int column = 0; const auto& [value, rate] : row.extrapolation->lines) {
    message.mutable_columns(column)->add_values(value);
    message.mutable_rates(column++)->add_values(rate);
  }
  return sizeof(row.id) + 2 * sizeof(Position) + row.extrapolation->lines.size() * sizeof(Line);
}

std::size_t AddState(const Extrapolation& extrapolation, v1::WatchAreaResponse& message) {
  constexpr std::size_t kBytesOfTag = 4;
  v1::AreaState& state = *message.add_states();
  for (const EffectState& effect : extrapolation.effects)
    wire::Describe(effect, *state.add_effects());
  for (const Name& threshold : extrapolation.thresholds) state.add_thresholds(threshold.text());
  state.set_frozen(extrapolation.is_frozen);
  return kBytesOfTag + state.ByteSizeLong();
}

std::size_t AddArrival(const World& world, EntityId id, v1::WatchAreaResponse& message) {
  constexpr std::size_t kBytesWithoutTexts = 24;
  v1::Arrival& arrival = *message.add_entered();
  arrival.set_id(ToNumber(id));
  arrival.set_entity_config(world.EntityConfigOf(id).text());
  arrival.set_key(world.KeyOf(id).text());
  return kBytesWithoutTexts + arrival.entity_config().size() + arrival.key().size();
}

std::size_t BytesOf(const AreaUpdate::Viewer& viewer) {
  constexpr std::size_t kBytesOfTags = 24;
  return kBytesOfTags + viewer.name.size() +
         (viewer.entered.size() + viewer.left.size()) * sizeof(EntityId);
}

void AddViewer(const AreaUpdate::Viewer& viewer, v1::WatchAreasResponse& message) {
  v1::ViewerUpdate& added = *message.add_viewers();
  added.set_viewer(viewer.name);
  added.set_gone(viewer.is_gone);
  if (viewer.is_gone) return;
  for (const EntityId id : viewer.entered) added.add_entered(ToNumber(id));
  for (const EntityId id : viewer.left) added.add_left(ToNumber(id));
}

// Spreads an update over as many messages as it takes.
class Messages {
 public:
  Messages(const calls::WorldState& state, std::size_t room) : state_(state), room_(room) {
    Start();
  }

  // One that has room for this many bytes more.
  v1::WatchAreasResponse& WithRoom(std::size_t bytes = 0) {
    if (bytes_ + bytes > room_) Start();
    return messages_.back();
  }
  void Count(std::size_t bytes) { bytes_ += bytes; }

  std::list<v1::WatchAreasResponse> Finish() && {
    messages_.back().mutable_entities()->set_complete(true);
    return std::move(messages_);
  }

 private:
  void Start() {
    v1::WatchAreaResponse& entities = *messages_.emplace_back().mutable_entities();
    *entities.mutable_header() = state_.Header();
    entities.set_time_scale(calls::TimeScaleNow(state_));
    bytes_ = 0;
  }

  const calls::WorldState& state_;
  std::size_t room_;
  std::size_t bytes_ = 0;
  std::list<v1::WatchAreasResponse> messages_;
};

std::list<v1::WatchAreasResponse> DescribeUpdate(const calls::WorldState& state, const Area& area,
                                                 const AreaUpdate& update) {
  const std::span<const Slot> slots = area.slots();
  const bool has_states = area.spec().with_effects || area.spec().with_thresholds;
  // The names of the columns, and one row more, fit in what is left.
  Messages messages(state, wire::kMaxReplyBytes - slots.size() * 3 * kMaxNameBytes);
  for (const EntityId id : update.left) {
    messages.WithRoom().mutable_entities()->add_left(ToNumber(id));
    messages.Count(sizeof(id));
  }
  for (const AreaUpdate::Row& row : update.rows) {
    v1::WatchAreaResponse& message = *messages.WithRoom().mutable_entities();
    if (message.ids().empty()) AddColumnNames(state.world, slots, message);
    messages.Count(AddRow(row, message));
    if (has_states) messages.Count(AddState(*row.extrapolation, message));
    if (row.has_entered) messages.Count(AddArrival(state.world, row.id, message));
  }
  if (area.spec().is_prefix) {
    for (const AreaUpdate::Viewer& viewer : update.viewers) {
      AddViewer(viewer, messages.WithRoom(BytesOf(viewer)));
      messages.Count(BytesOf(viewer));
    }
  }
  return std::move(messages).Finish();
}

template <typename Request>
AreaSpec SpecOf(const Request& request) {
  AreaSpec spec{.radius = request.radius(),
                .entity_configs = wire::ToStrings(request.entity_configs()),
                .attributes = wire::ToStrings(request.attributes()),
                .leave_radius = request.leave_radius(),
                .with_effects = request.with_effects(),
                .with_thresholds = request.with_thresholds()};
  if constexpr (requires { request.viewer_prefix(); }) {
    spec.viewer = request.viewer_prefix();
    spec.is_prefix = true;
  } else {
    spec.viewer = request.viewer();
  }
  return spec;
}

}  // namespace

template <typename Request>
AreaStream::AreaStream(std::shared_ptr<HostedWorld> world, const Request& request,
                       const Context& context)
    : PullStream(std::move(world), context.clock),
      spec_(SpecOf(request)),
      longest_silence_(ProgressIntervalOf(request)),
      interval_(ToInterval("interval", request.interval(), {})),
      limits_(context.limits),
      memory_(context.memory, &calls::Limits::memory) {}

template AreaStream::AreaStream(std::shared_ptr<HostedWorld>, const v1::WatchAreaRequest&,
                                const Context&);
template AreaStream::AreaStream(std::shared_ptr<HostedWorld>, const v1::WatchAreasRequest&,
                                const Context&);

Result<PullStream::Interval> AreaStream::Begin(const calls::WorldState& state) {
  TICKWELL_RETURN_IF_ERROR(longest_silence_.status());
  TICKWELL_RETURN_IF_ERROR(interval_.status());
  Area area(spec_);
  TICKWELL_RETURN_IF_ERROR(area.Resolve(state.world));
  TICKWELL_RETURN_IF_ERROR(
      state.quota->ReserveSpatialIndex(state.world, spec_.entity_configs, "radius"));
  config_sequence_ = state.config_sequence;
  subscription_ = world().SubscribeToArea(std::move(area), WakeIfAlive());
  listed_ = world().listing().AddWatcher(kCaughtUp);
  // A message without rows says that nothing has changed, so it must not overtake an update.
  return std::max(*longest_silence_, *interval_);
}

Result<bool> AreaStream::FillMessage(const calls::WorldState& state, bool even_without_news,
                                     Message& response) {
  if (unsent_.empty()) TICKWELL_RETURN_IF_ERROR(DescribeNews(state, even_without_news));
  if (unsent_.empty()) return false;
  v1::WatchAreasResponse& next = unsent_.front();
  next.mutable_entities()->set_reset(std::exchange(is_first_message_, false));
  if (spec_.is_prefix) {
    static_cast<v1::WatchAreasResponse&>(response) = std::move(next);
  } else {
    static_cast<v1::WatchAreaResponse&>(response) = std::move(*next.mutable_entities());
  }
  unsent_.pop_front();
  return true;
}

// Puts the messages of the next update in `unsent_`, if one is due.
Status AreaStream::DescribeNews(const calls::WorldState& state, bool even_without_news) {
  if (!subscription_->has_news && !even_without_news) return {};
  const WallTime now = clock().Now();
  if (now < not_before_) {
    WakeAt(not_before_);
    return {};
  }
  TICKWELL_RETURN_IF_ERROR(FollowConfig(state));
  const Result<const AreaUpdate*> updated = Update();
  if (IsUnfinished(updated.status())) {
    world().RecountMemory();
    WakeIfAlive()();
    return {};
  }
  TICKWELL_ASSIGN_OR_RETURN(const AreaUpdate* update, updated);
  const double time_scale = calls::TimeScaleNow(state);
  const bool has_news = std::exchange(sent_time_scale_, time_scale) != time_scale ||
                        !update->rows.empty() || !update->viewers.empty();
  const bool was_rewound = std::exchange(subscription_->was_rewound, false);
  if (!has_news && !was_rewound && !even_without_news && !is_first_message_) return {};
  unsent_ = DescribeUpdate(state, subscription_->area, *update);
  world().listing().CountAreaRows(update->rows.size());
  not_before_ = now + *interval_;
  return {};
}

Status AreaStream::FollowConfig(const calls::WorldState& state) {
  if (std::exchange(config_sequence_, state.config_sequence) == state.config_sequence) return {};
  const Status resolved = subscription_->area.Resolve(state.world);
  if (resolved.ok()) return {};
  return Refusal(StatusCode::kFailedPrecondition, "the world has a new config, and under it {}",
                 resolved.message());
}

Result<const AreaUpdate*> AreaStream::Update() {
  // The messages of an update can take as much again.
  const auto admit = [this](std::size_t bytes) {
    return memory_.Resize(2 * bytes, limits_, "radius");
  };
  return world().UpdateArea(*subscription_, admit);
}

}  // namespace tickwell::host
