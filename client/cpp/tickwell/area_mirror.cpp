#include "tickwell/area_mirror.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace tickwell {
namespace {

AreaMirror::WorldTime ToWorldTime(const google::protobuf::Duration& duration) {
  return AreaMirror::WorldTime(google::protobuf::util::TimeUtil::DurationToMicroseconds(duration));
}

double ToSeconds(AreaMirror::WorldTime time) { return std::chrono::duration<double>(time).count(); }

// As the server matches the names of attributes.
bool IsSameAttribute(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace

void AreaMirror::Entity::TakeState(const v1::AreaState& state, WorldTime age) {
  thresholds.assign(state.thresholds().begin(), state.thresholds().end());
  effects.clear();
  for (const v1::ActiveEffect& sent : state.effects()) {
    Effect& effect = effects.emplace_back(
        Effect{sent.name(), sent.strength(), {}, sent.source(), sent.dormant()});
    if (sent.has_time_left())
      effect.time_left = std::max(
          ToWorldTime(sent.time_left()) - (state.frozen() ? WorldTime() : age), WorldTime());
  }
}

AreaMirror::Point AreaMirror::PointAt(const v1::Positions& columns, int row) {
  const auto at = [row](const auto& column) { return column.empty() ? 0.0 : column[row]; };
  return {at(columns.x()), at(columns.y()), at(columns.z())};
}

void AreaMirror::Apply(const v1::WatchAreaResponse& message) { Apply(message, {}); }

void AreaMirror::Apply(const v1::WatchAreasResponse& message) {
  Apply(message.entities(), message.viewers());
}

void AreaMirror::Apply(const v1::WatchAreaResponse& entities, const ViewerUpdates& viewers) {
  const std::scoped_lock lock(mutex_);
  if (entities.reset()) incomplete_.clear();
  if (!entities.complete()) {
    incomplete_.emplace_back(entities, viewers);
    return;
  }
  for (const auto& [earlier_entities, earlier_viewers] : std::exchange(incomplete_, {})) {
    TakeRows(earlier_entities);
    TakeViewers(earlier_viewers);
  }
  TakeRows(entities);
  TakeViewers(viewers);
  header_ = entities.header();
  received_at_ = std::chrono::steady_clock::now();
  time_scale_ = entities.time_scale();
}

std::optional<v1::ResponseHeader> AreaMirror::header() const {
  const std::scoped_lock lock(mutex_);
  return header_;
}

AreaMirror::WorldTime AreaMirror::Now() const {
  const std::scoped_lock lock(mutex_);
  return EstimateNow();
}

std::optional<double> AreaMirror::Value(std::uint64_t id, std::string_view attribute,
                                        std::optional<WorldTime> time) const {
  const std::scoped_lock lock(mutex_);
  const auto row = rows_.find(id);
  const auto name = std::ranges::find_if(
      attributes_, [&](const std::string& own) { return IsSameAttribute(own, attribute); });
  if (row == rows_.end() || name == attributes_.end()) return std::nullopt;
  return row->second.ValueAt(static_cast<std::size_t>(name - attributes_.begin()),
                             time.value_or(EstimateNow()));
}

std::optional<AreaMirror::Point> AreaMirror::PositionOf(std::uint64_t id,
                                                        std::optional<WorldTime> time) const {
  const std::scoped_lock lock(mutex_);
  const auto row = rows_.find(id);
  if (row == rows_.end()) return std::nullopt;
  return row->second.PositionAt(time.value_or(EstimateNow()));
}

std::vector<AreaMirror::Entity> AreaMirror::Entities(std::optional<WorldTime> time) const {
  const std::scoped_lock lock(mutex_);
  const WorldTime now = time.value_or(EstimateNow());
  std::vector<Entity> entities;
  entities.reserve(rows_.size());
  for (const auto& [id, row] : rows_) entities.push_back(EntityAt(id, row, now));
  return entities;
}

std::vector<std::string> AreaMirror::Viewers() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> viewers;
  viewers.reserve(ids_by_viewer_.size());
  for (const auto& [viewer, ids] : ids_by_viewer_) viewers.push_back(viewer);
  return viewers;
}

std::vector<AreaMirror::Entity> AreaMirror::EntitiesNear(std::string_view viewer,
                                                         std::optional<WorldTime> time) const {
  const std::scoped_lock lock(mutex_);
  const auto ids = ids_by_viewer_.find(viewer);
  if (ids == ids_by_viewer_.end()) return {};
  const WorldTime now = time.value_or(EstimateNow());
  std::vector<Entity> entities;
  for (const std::uint64_t id : ids->second) entities.push_back(EntityAt(id, rows_.at(id), now));
  return entities;
}

std::vector<std::uint64_t> AreaMirror::IdsNear(std::string_view viewer) const {
  const std::scoped_lock lock(mutex_);
  const auto ids = ids_by_viewer_.find(viewer);
  return ids != ids_by_viewer_.end() ? ids->second : std::vector<std::uint64_t>();
}

AreaMirror::Entity AreaMirror::EntityAt(std::uint64_t id, const Row& row, WorldTime now) const {
  Entity entity{id, row.entity_config, row.key, row.PositionAt(now), row.velocity};
  entity.TakeState(row.state, now - row.time);
  for (std::size_t column = 0; column < attributes_.size(); ++column)
    entity.values[attributes_[column]] = row.ValueAt(column, now);
  return entity;
}

double AreaMirror::Row::ValueAt(std::size_t column, WorldTime now) const {
  return values[column] + rates[column] * ToSeconds(now - time);
}

AreaMirror::Point AreaMirror::Row::PositionAt(WorldTime now) const {
  Point point = position;
  for (std::size_t axis = 0; axis < point.size(); ++axis)
    point[axis] += velocity[axis] * ToSeconds(now - time);
  return point;
}

void AreaMirror::TakeRows(const v1::WatchAreaResponse& message) {
  if (message.reset()) {
    rows_.clear();
    ids_by_viewer_.clear();
  }
  for (const std::uint64_t id : message.left()) rows_.erase(id);
  if (message.ids().empty()) return;
  attributes_.clear();
  for (const v1::AttributeColumn& column : message.columns())
    attributes_.push_back(column.attribute());
  for (const v1::Arrival& arrival : message.entered())
    rows_[arrival.id()] = {arrival.entity_config(), arrival.key()};

  for (int i = 0; i < message.ids_size(); ++i) {
    Row& row = rows_[message.ids(i)];
    row.position = PointAt(message.positions(), i);
    row.velocity = PointAt(message.velocities(), i);
    row.time = ToWorldTime(message.header().time());
    if (!message.states().empty()) row.state = message.states(i);
    row.values.clear();
    row.rates.clear();
    for (const v1::AttributeColumn& column : message.columns())
      row.values.push_back(column.values(i));
    for (const v1::AttributeColumn& column : message.rates()) row.rates.push_back(column.values(i));
  }
}

void AreaMirror::TakeViewers(const ViewerUpdates& viewers) {
  std::vector<std::uint64_t> staying;
  for (const v1::ViewerUpdate& update : viewers) {
    if (update.gone()) {
      ids_by_viewer_.erase(update.viewer());
      continue;
    }
    std::vector<std::uint64_t>& ids = ids_by_viewer_[update.viewer()];
    staying.resize(ids.size());
    staying.erase(std::ranges::set_difference(ids, update.left(), staying.begin()).out,
                  staying.end());
    ids.resize(staying.size() + static_cast<std::size_t>(update.entered_size()));
    std::ranges::merge(staying, update.entered(), ids.begin());
  }
}

AreaMirror::WorldTime AreaMirror::EstimateNow() const {
  if (!header_) return {};
  const auto since = (std::chrono::steady_clock::now() - received_at_) * time_scale_;
  return ToWorldTime(header_->time()) + std::chrono::duration_cast<WorldTime>(since);
}

}  // namespace tickwell
