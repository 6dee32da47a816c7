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

void StartMessage(const calls::WorldState& state, v1::WatchAreaResponse& message) {
  message.Clear();
  *message.mutable_header() = state.Header();
  message.set_time_scale(calls::TimeScaleNow(state));
}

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

// Writes an update of an area into `first`. What does not fit in one message goes into more, which
// are appended to `rest`.
void DescribeUpdate(const calls::WorldState& state, const Area& area, const AreaUpdate& update,
                    v1::WatchAreaResponse& first, std::list<v1::WatchAreaResponse>& rest) {
  const std::span<const Slot> slots = area.slots();
  const bool has_states = area.spec().with_effects || area.spec().with_thresholds;
  // The names of the columns, and one row more, fit in what is left.
  const std::size_t room = wire::kMaxReplyBytes - slots.size() * 3 * kMaxNameBytes;
  v1::WatchAreaResponse* message = &first;
  StartMessage(state, *message);
  for (const EntityId id : update.left) message->add_left(ToNumber(id));
  std::size_t bytes = update.left.size() * sizeof(EntityId);
  for (const AreaUpdate::Row& row : update.rows) {
    if (bytes > room) {
      message = &rest.emplace_back();
      StartMessage(state, *message);
      bytes = 0;
    }
    if (message->ids().empty()) AddColumnNames(state.world, slots, *message);
    bytes += AddRow(row, *message);
    if (has_states) bytes += AddState(*row.extrapolation, *message);
    if (row.has_entered) bytes += AddArrival(state.world, row.id, *message);
  }
  message->set_complete(true);
}

}  // namespace

AreaStream::AreaStream(std::shared_ptr<HostedWorld> world, v1::WatchAreaRequest request,
                       const Context& context)
    : PullStream(std::move(world), context.clock),
      request_(std::move(request)),
      limits_(context.limits),
      memory_(context.memory, &calls::Limits::memory) {}

Result<PullStream::Interval> AreaStream::Begin(const calls::WorldState& state) {
  TICKWELL_ASSIGN_OR_RETURN(const Interval progress_interval, ProgressIntervalOf(request_));
  TICKWELL_ASSIGN_OR_RETURN(interval_, ToInterval("interval", request_.interval(), {}));
  Area area({.viewer = request_.viewer(),
             .radius = request_.radius(),
             .entity_configs = wire::ToStrings(request_.entity_configs()),
             .attributes = wire::ToStrings(request_.attributes()),
             .leave_radius = request_.leave_radius(),
             .with_effects = request_.with_effects(),
             .with_thresholds = request_.with_thresholds()});
  TICKWELL_RETURN_IF_ERROR(area.Resolve(state.world));
  TICKWELL_RETURN_IF_ERROR(
      state.quota->ReserveSpatialIndex(state.world, request_.entity_configs(), "radius"));
  config_sequence_ = state.config_sequence;
  subscription_ = world().SubscribeToArea(std::move(area), WakeIfAlive());
  listed_ = world().listing().AddWatcher(kCaughtUp);
  // A message without rows says that nothing has changed, so it must not overtake an update.
  return std::max(progress_interval, interval_);
}

Result<bool> AreaStream::FillMessage(const calls::WorldState& state, bool even_without_news,
                                     Message& response) {
  auto& message = static_cast<v1::WatchAreaResponse&>(response);
  if (!unsent_.empty()) {
    message = std::move(unsent_.front());
    unsent_.pop_front();
    return true;
  }
  if (!subscription_->has_news && !even_without_news) return false;
  const WallTime now = clock().Now();
  if (now < not_before_) {
    WakeAt(not_before_);
    return false;
  }
  TICKWELL_RETURN_IF_ERROR(FollowConfig(state));
  const Result<const AreaUpdate*> updated = Update();
  if (IsUnfinished(updated.status())) {
    world().RecountMemory();
    WakeIfAlive()();
    return false;
  }
  TICKWELL_ASSIGN_OR_RETURN(const AreaUpdate* update, updated);
  const double time_scale = calls::TimeScaleNow(state);
  const bool has_news = std::exchange(sent_time_scale_, time_scale) != time_scale ||
                        !update->rows.empty() || !update->left.empty();
  if (!has_news && !even_without_news && !is_first_message_) return false;
  DescribeUpdate(state, subscription_->area, *update, message, unsent_);
  message.set_reset(std::exchange(is_first_message_, false));
  world().listing().CountAreaRows(update->rows.size());
  not_before_ = now + interval_;
  return true;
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
