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

void AreaGrid::Insert(const Entry& entry) {
  Layer& layer = LayerFor(entry.surroundings);
  ForEachCell(layer, entry.surroundings,
              [&](const Cell& cell) { layer.cells[cell].push_back(entry); });
}

void AreaGrid::Remove(const Entry& entry) {
  Layer& layer = LayerFor(entry.surroundings);
  ForEachCell(layer, entry.surroundings, [&](const Cell& cell) {
    auto& entries = layer.cells.at(cell);
    *std::ranges::find(entries, entry.neighbourhood, &Entry::neighbourhood) = entries.back();
    entries.pop_back();
    if (entries.empty()) layer.cells.erase(cell);
  });
  if (layer.cells.empty()) layers_.erase(layer.lattice.side());
}

AreaIndex::Handle AreaIndex::Subscribe(Area area, std::function<void()> on_news) {
  RemoveEnded();
  Handle subscription = subscriptions_.Add(std::move(on_news), true, std::move(area));
  if (const AreaSpec& spec = subscription->area.spec(); spec.is_prefix) {
    with_prefix_.push_back(subscription.get());
  } else {
    by_viewer_.emplace(spec.viewer, subscription.get());
  }
  return subscription;
}

Result<const AreaUpdate*> AreaIndex::Update(AreaSubscription& subscription, World& world,
                                            const Area::Admit& admit) {
  const Status outcome =
      subscription.area.UpdateChanged(world, admit, RefileInGrid(subscription), update_);
  if (outcome.ok() || IsUnfinished(outcome)) Reschedule(subscription);
  subscription.has_news = IsUnfinished(outcome);
  TICKWELL_RETURN_IF_ERROR(outcome);
  return &update_;
}

Area::Refile AreaIndex::RefileInGrid(AreaSubscription& subscription) {
  return [this, &subscription](Neighbourhood& own, const Sphere* from, const Sphere* to) {
    if (from != nullptr) grid_.Remove({*from, &subscription, &own});
    if (to != nullptr) grid_.Insert({*to, &subscription, &own});
  };
}

void AreaIndex::Reschedule(AreaSubscription& subscription) {
  constexpr std::size_t kChangesForANeighbour = 8;
  constexpr std::size_t kChangesForASearch = 512;
  const Area& area = subscription.area;
  const std::size_t weight =
      kChangesForASearch * area.viewer_count() + kChangesForANeighbour * area.neighbour_count();
  weight_ += weight - std::exchange(subscription.weight, weight);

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
  MarkViewers(touched.viewers());
  NotifyThoseDue(state.world.time());
  const DistanceWalked before = std::exchange(walked_, DistanceWalkedIn(state.world));
  if (walked_.Since(before) == 0) return;
  for (const auto& subscription : subscriptions_) {
    if (!subscription->has_news && subscription->area.IsMarginUsedUp(state.world))
      Notify(*subscription);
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

void AreaIndex::NoteRewind(const World& world) {
  for (const auto& subscription : subscriptions_) {
    subscription->area.NoteRewind(world);
    subscription->was_rewound = true;
  }
  MarkAll();
}

void AreaIndex::Notify(AreaSubscription& subscription) {
  if (!std::exchange(subscription.has_news, true)) subscription.on_news();
}

bool AreaIndex::MarkAllIfCheaper(std::size_t changes) {
  if (changes > weight_) MarkAll();
  return changes > weight_;
}

void AreaIndex::Mark(EntityId id, const Position& position) const {
  grid_.ForEachAround(position, [id](const AreaGrid::Entry& entry) {
    entry.subscription->area.NoteChange(*entry.neighbourhood, id);
    Notify(*entry.subscription);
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
}

void AreaIndex::MarkViewers(std::span<const std::string> viewers) {
  const auto mark = [](AreaSubscription& subscription) {
    subscription.area.NoteChangeOfViewers();
    Notify(subscription);
  };
  for (const std::string& viewer : viewers) {
    for (auto [entry, end] = by_viewer_.equal_range(viewer); entry != end; ++entry)
      mark(*entry->second);
  }
  for (AreaSubscription* subscription : with_prefix_) {
    const auto has_prefix = [&](const std::string& viewer) {
      return viewer.starts_with(subscription->area.spec().viewer);
    };
    if (std::ranges::any_of(viewers, has_prefix)) mark(*subscription);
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
    subscription.area.Unfile(RefileInGrid(subscription));
    weight_ -= subscription.weight;
    if (std::erase(with_prefix_, &subscription) > 0) return;
    const auto [first, end] = by_viewer_.equal_range(subscription.area.spec().viewer);
    by_viewer_.erase(
        std::find_if(first, end, [&](const auto& entry) { return entry.second == &subscription; }));
  });
}

}  // namespace tickwell::host
