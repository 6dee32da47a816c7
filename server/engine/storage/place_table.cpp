#include "engine/storage/place_table.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "common/buffers.h"

namespace tickwell {
namespace {

// Unlike `reserve`, it also shrinks.
template <typename Vector>
void SetCapacity(Vector& items, std::size_t capacity) {
  Vector moved;
  moved.reserve(capacity);
  moved.assign(std::move_iterator(items.begin()), std::move_iterator(items.end()));
  items = std::move(moved);
}

template <typename Vector>
void ReplaceWithLast(Vector& items, std::size_t index) {
  std::swap(items[index], items.back());
  items.pop_back();
}

// Columns grow and shrink by less than a vector would, as they are a large part of a world.
std::size_t WithSpareRoom(std::size_t size) { return size + size / 8 + 1; }
bool IsOversized(std::size_t size, std::size_t capacity) { return size + size / 3 + 4 < capacity; }

}  // namespace

template <typename Visit>
void PlaceTable::ForEachColumn(const Visit& visit) {
  const auto if_used = [&](auto& column) {
    if (!column.empty()) visit(column);
  };
  if_used(offsets_);
  if_used(tethers);
  if_used(leaves);
  if_used(route_indexes);
  if_used(dice);
  if_used(aura_checks);
  visit(positions);
  visit(locations);
}

std::size_t PlaceTable::Search(std::size_t offset) const {
  const auto found = std::ranges::find(offsets_, offset);
  return found != offsets_.end() ? static_cast<std::size_t>(found - offsets_.begin()) : kNone;
}

std::optional<std::size_t> PlaceTable::FirstOffsetFrom(std::size_t offset) const {
  std::size_t first = offset;
  if (indexes_) {
    while (first < kIds && (*indexes_)[first] == kNone) ++first;
  } else if (offsets_.empty()) {
    first = offset < size() ? offset : kIds;
  } else {
    first = kIds;
    for (const std::size_t used : offsets_) first = std::min(first, used >= offset ? used : kIds);
  }
  return first < kIds ? std::optional(first) : std::nullopt;
}

std::size_t PlaceTable::Add(std::size_t offset, std::size_t more_to_come) {
  const std::size_t index = size();
  if (index == locations.capacity())
    Reserve(std::min(std::max(WithSpareRoom(index), index + 1 + more_to_come), kIds));
  locations.emplace_back();
  positions.emplace_back();
  if (!tethers.empty()) tethers.emplace_back();
  if (!leaves.empty()) leaves.emplace_back();
  if (!route_indexes.empty()) route_indexes.push_back(kNone);
  if (!dice.empty()) dice.emplace_back();
  if (!aura_checks.empty()) aura_checks.push_back(kInfinity);
  if (offsets_.empty() && offset == index) return index;
  ListOffsets();
  offsets_.back() = static_cast<std::uint16_t>(offset);
  if (indexes_) (*indexes_)[offset] = static_cast<std::uint16_t>(index);
  MakeOrDropTable();
  return index;
}

void PlaceTable::Remove(std::size_t index) {
  RemoveRoute(index);
  const std::size_t last = size() - 1;
  if (index != last) ListOffsets();
  if (indexes_) {
    (*indexes_)[offsets_[last]] = static_cast<std::uint16_t>(index);
    (*indexes_)[offsets_[index]] = kNone;
  }
  if (!tethers.empty()) recheck_index.Note(index, tethers[last].recheck);
  if (!aura_checks.empty()) aura_index.Note(index, aura_checks[last]);
  if (RouteIndexOf(last) != kNone) walkers[route_indexes[last]] = static_cast<std::uint16_t>(index);
  ForEachColumn([&](auto& column) { ReplaceWithLast(column, index); });
  if (IsOversized(size(), locations.capacity())) Reserve(WithSpareRoom(size()));
  MakeOrDropTable();
}

// Gives every entity an item in `offsets_`. Those that had none get their index.
void PlaceTable::ListOffsets() {
  offsets_.reserve(locations.capacity());
  while (offsets_.size() < size()) offsets_.push_back(static_cast<std::uint16_t>(offsets_.size()));
}

void PlaceTable::MakeOrDropTable() {
  if (size() < kMaxSearched / 2) indexes_.reset();
  if (indexes_ || offsets_.size() <= kMaxSearched) return;
  indexes_ = std::make_unique<std::array<std::uint16_t, kIds>>();
  indexes_->fill(kNone);
  for (std::uint16_t index = 0; const std::size_t offset : offsets_) (*indexes_)[offset] = index++;
}

void PlaceTable::Reserve(std::size_t entities) {
  ForEachColumn([&](auto& column) { SetCapacity(column, entities); });
}

template <typename Column, typename Item>
void PlaceTable::AddColumn(Column& column, const Item& item) {
  if (!column.empty()) return;
  column.reserve(locations.capacity());
  column.resize(size(), item);
}

void PlaceTable::AddTethers() {
  AddColumn(tethers, Tether());
  AddColumn(leaves, 0U);
}

void PlaceTable::AddDice() { AddColumn(dice, Dice()); }
void PlaceTable::AddAuraChecks() { AddColumn(aura_checks, kInfinity); }

void PlaceTable::SetRoute(std::size_t index, Route route) {
  AddColumn(route_indexes, kNone);
  if (route_indexes[index] == kNone) {
    if (routes.size() == routes.capacity())
      ReserveRoutes(std::min(WithSpareRoom(routes.size()), locations.capacity()));
    route_indexes[index] = static_cast<std::uint16_t>(routes.size());
    routes.emplace_back();
    walkers.push_back(static_cast<std::uint16_t>(index));
    expiries.push_back(kInfinity);
  }
  Route& stored = routes[route_indexes[index]];
  waypoint_bytes_ += route.bytes() - stored.bytes();
  stored = std::move(route);
  NotePace(index);
}

void PlaceTable::RemoveRoute(std::size_t index) {
  const std::size_t removed = RouteIndexOf(index);
  if (removed == kNone) return;
  if (fastest_ == IdAt(index)) fastest_.reset();
  waypoint_bytes_ -= routes[removed].bytes();
  route_indexes[walkers.back()] = route_indexes[index];
  route_indexes[index] = kNone;
  expiry_index.Note(removed, expiries.back());
  ReplaceWithLast(routes, removed);
  ReplaceWithLast(walkers, removed);
  ReplaceWithLast(expiries, removed);
  if (IsOversized(routes.size(), routes.capacity())) ReserveRoutes(WithSpareRoom(routes.size()));
}

void PlaceTable::ReserveRoutes(std::size_t count) {
  SetCapacity(routes, count);
  SetCapacity(walkers, count);
  SetCapacity(expiries, count);
}

void PlaceTable::NotePace(std::size_t index) {
  const double pace = routes[route_indexes[index]].pace;
  if (pace >= fastest_pace_) {
    fastest_pace_ = pace;
    fastest_ = IdAt(index);
  } else if (fastest_ == IdAt(index)) {
    fastest_.reset();
  }
}

double PlaceTable::FastestPace() {
  if (fastest_) return fastest_pace_;
  // Many have the same pace, so the search seldom goes far before it reaches the bound.
  const double bound = std::exchange(fastest_pace_, 0);
  for (std::size_t i = 0; i < routes.size() && fastest_pace_ < bound; ++i) NotePace(walkers[i]);
  return fastest_pace_;
}

std::size_t PlaceTable::bytes() const {
  constexpr std::size_t kOverhead = 128;
  return sizeof(PlaceTable) + kOverhead + (indexes_ ? sizeof(*indexes_) : 0) + route_bytes() +
         BytesOfBuffers(locations, positions, tethers, leaves, offsets_, dice, aura_checks) +
         recheck_index.bytes() + aura_index.bytes();
}

std::size_t PlaceTable::route_bytes() const {
  return waypoint_bytes_ + BytesOfBuffers(route_indexes, routes, walkers, expiries) +
         expiry_index.bytes();
}

}  // namespace tickwell
