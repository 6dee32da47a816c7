#include "host/area_index.h"

#include <algorithm>
#include <string>

#include "engine/hosting.h"

namespace tickwell::host {
namespace {

// Rounding lets a point count as inside that is a little further out than the radius.
constexpr double kRoundingMargin = 1.01;

}  // namespace

// Its cells are at least as wide as the sphere.
AreaGrid::Layer& AreaGrid::LayerFor(const Sphere& sphere) {
  const Lattice lattice(4 * kRoundingMargin * sphere.radius);
  return layers_.try_emplace(lattice.side(), Layer{lattice}).first->second;
}

template <typename Visit>
void AreaGrid::ForEachCell(const Layer& layer, const Sphere& sphere, const Visit& visit) {
  const Cell low = layer.CellOf(sphere.center, -kRoundingMargin * sphere.radius);
  const Cell high = layer.CellOf(sphere.center, kRoundingMargin * sphere.radius);
  for (std::int64_t x = low[0]; x <= high[0]; ++x) {
    for (std::int64_t y = low[1]; y <= high[1]; ++y) {
      for (std::int64_t z = low[2]; z <= high[2]; ++z) visit(Cell{x, y, z});
    }
  }
}

void AreaGrid::Insert(const Sphere& surroundings, AreaSubscription* area) {
  Layer& layer = LayerFor(surroundings);
  ForEachCell(layer, surroundings,
              [&](const Cell& cell) { layer.cells[cell].push_back({surroundings, area}); });
}

void AreaGrid::Remove(const Sphere& surroundings, const AreaSubscription* area) {
  Layer& layer = LayerFor(surroundings);
  ForEachCell(layer, surroundings, [&](const Cell& cell) {
    auto& entries = layer.cells.at(cell);
    *std::ranges::find(entries, area, &Entry::area) = entries.back();
    entries.pop_back();
    if (entries.empty()) layer.cells.erase(cell);
  });
  if (layer.cells.empty()) layers_.erase(layer.lattice.side());
}

AreaIndex::Handle AreaIndex::Subscribe(Area area, std::function<void()> on_news) {
  RemoveEnded();
  Handle subscription = subscriptions_.Add(std::move(on_news), true, std::move(area));
  by_viewer_.emplace(subscription->area.spec().viewer, subscription.get());
  return subscription;
}

Result<const AreaUpdate*> AreaIndex::Update(AreaSubscription& subscription, World& world,
                                            const std::function<Status(std::size_t bytes)>& admit) {
  const Status outcome = subscription.area.UpdateChanged(world, admit, update_);
  // Its surroundings may have moved even if it is unfinished.
  if (outcome.ok() || IsUnfinished(outcome)) Refile(subscription);
  subscription.has_news = IsUnfinished(outcome);
  TICKWELL_RETURN_IF_ERROR(outcome);
  return &update_;
}

void AreaIndex::Refile(AreaSubscription& subscription) {
  constexpr std::size_t kChangesForANeighbour = 8;
  constexpr std::size_t kChangesForASearch = 512;
  const Area& area = subscription.area;
  const std::size_t weight = kChangesForASearch + kChangesForANeighbour * area.neighbour_count();
  weight_ += weight - std::exchange(subscription.weight, weight);

  std::optional<Sphere>& in_grid = subscription.in_grid;
  if (!in_grid || in_grid->center != area.surroundings().center) {
    if (in_grid) grid_.Remove(*in_grid, &subscription);
    grid_.Insert(in_grid.emplace(area.surroundings()), &subscription);
  }
  if (subscription.in_schedule && (*subscription.in_schedule)->first == area.due_at()) return;
  Unschedule(subscription);
  if (area.due_at() != kNever)
    subscription.in_schedule = schedule_.emplace(area.due_at(), &subscription);
}

// Flips and ends of effects are skipped here. If time causes one, the area has already scheduled a
// visit for that instant. If a command does, NoteChanges gets the entity in its Touched.
void AreaIndex::NoteEvents(const World& world, std::span<const Event> events) {
  if (empty() || MarkAllIfCheaper(events.size())) return;
  std::vector<EntityId> ids;
  for (const Event& event : events) {
    if (event.type == EventType::kDespawned) Mark(event.id, event.position);
    if (event.type != EventType::kSpawned && event.type != EventType::kTierChanged) continue;
    if (MarkAllIfCheaper(event.count)) return;
    for (std::uint32_t i = 0; i < event.count; ++i) ids.push_back(event.id + i);
  }
  VisitPositions(world, ids, [&](std::size_t i, const Position& at) { Mark(ids[i], at); });
}

void AreaIndex::NoteChanges(const calls::WorldState& state, const Touched& touched) {
  RemoveEnded();
  const double time_scale = calls::TimeScaleNow(state);
  if (std::exchange(time_scale_, time_scale) != time_scale) {
    for (const auto& subscription : subscriptions_) Notify(*subscription);
  }
  if (empty()) return;
  MarkTouched(state.world, touched);
  NotifyThoseDue(state.world.time());
  const DistanceWalked before = std::exchange(walked_, DistanceWalkedIn(state.world));
  if (walked_.Since(before) == 0) return;
  for (const auto& subscription : subscriptions_) {
    if (subscription->area.IsMarginUsedUp(state.world)) Notify(*subscription);
  }
}

void AreaIndex::MarkAll() {
  for (const auto& subscription : subscriptions_) {
    subscription->area.NoteChangeOfAll();
    // Even one that is waiting out its interval must hear at once that its world has closed.
    subscription->has_news = false;
    Notify(*subscription);
  }
}

void AreaIndex::Notify(AreaSubscription& subscription) {
  if (!std::exchange(subscription.has_news, true)) subscription.on_news();
}

bool AreaIndex::MarkAllIfCheaper(std::size_t changes) {
  if (changes > weight_) MarkAll();
  return changes > weight_;
}

void AreaIndex::Mark(EntityId id, const Position& position) const {
  grid_.ForEachAround(position, [id](AreaSubscription& subscription) {
    subscription.area.NoteChange(id);
    Notify(subscription);
  });
}

void AreaIndex::MarkTouched(const World& world, const Touched& touched) {
  if (MarkAllIfCheaper(touched.ids().size())) return;
  const std::span<const EntityId> ids = touched.ids();
  std::span<const Touched::Departure> departures = touched.departures();
  const auto mark_departure = [&] {
    Mark(departures.front().id, departures.front().from);
    departures = departures.subspan(1);
  };
  VisitPositions(world, ids, [&](std::size_t i, const Position& position) {
    Mark(ids[i], position);
    // Departures follow the order of `ids`. Most moves are short, so their cell is still cached.
    while (!departures.empty() && departures.front().id == ids[i]) mark_departure();
  });
  while (!departures.empty()) mark_departure();
  for (const std::string& viewer : touched.viewers()) {
    for (auto [entry, end] = by_viewer_.equal_range(viewer); entry != end; ++entry) {
      entry->second->area.NoteChangeOfViewer();
      Notify(*entry->second);
    }
  }
}

void AreaIndex::NotifyThoseDue(Micros now) {
  while (!schedule_.empty() && schedule_.begin()->first <= now) {
    AreaSubscription& subscription = *schedule_.begin()->second;
    Unschedule(subscription);
    Notify(subscription);
  }
}

void AreaIndex::Unschedule(AreaSubscription& subscription) {
  if (const auto filed_at = std::exchange(subscription.in_schedule, std::nullopt))
    schedule_.erase(*filed_at);
}

void AreaIndex::RemoveEnded() {
  subscriptions_.RemoveEnded([this](AreaSubscription& subscription) {
    Unschedule(subscription);
    if (subscription.in_grid) grid_.Remove(*subscription.in_grid, &subscription);
    const auto [first, end] = by_viewer_.equal_range(subscription.area.spec().viewer);
    by_viewer_.erase(
        std::find_if(first, end, [&](const auto& entry) { return entry.second == &subscription; }));
    weight_ -= subscription.weight;
  });
}

}  // namespace tickwell::host
