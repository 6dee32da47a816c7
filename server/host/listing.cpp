#include "host/listing.h"

#include "engine/world/world_impl.h"

#include <algorithm>

namespace tickwell::host {

void Listing::Show(const Facts& facts) {
  const std::scoped_lock lock(mutex_);
  if (facts.header.sequence() < summary_.header().sequence()) return;
  *summary_.mutable_header() = facts.header;
  summary_.set_entity_count(static_cast<std::uint32_t>(facts.entity_count));
  summary_.set_clock(facts.clock);
  summary_.set_paused(facts.paused);
}

void Listing::ShowProblem(const Status& problem) {
  const std::scoped_lock lock(mutex_);
  summary_.set_problem(problem.message());
}

void Listing::ShowUsage(const calls::WorldState& state) {
  WorldUsage usage{.frames = state.meter.totals(),
                   .events = state.log.end(),
                   .memory_bytes = state.quota->bytes()};
  for (const Cohort& cohort : state.world.impl().entities.cohorts())
    usage.entities[IndexOf(cohort.tier)] += cohort.size;
  const std::scoped_lock lock(mutex_);
  usage_ = usage;
}

std::shared_ptr<WatchPosition> Listing::AddWatcher(std::uint64_t position) {
  auto watcher = std::make_shared<WatchPosition>(position);
  const std::scoped_lock lock(mutex_);
  if (watchers_.size() == watchers_.capacity())
    std::erase_if(watchers_, [](const auto& other) { return other.expired(); });
  watchers_.push_back(watcher);
  return watcher;
}

v1::WorldSummary Listing::Get() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

WorldUsage Listing::GetUsage() const {
  const std::scoped_lock lock(mutex_);
  WorldUsage usage = usage_;
  usage.name = summary_.name();
  usage.has_problem = !summary_.problem().empty();
  std::uint64_t slowest = usage.events;
  for (const auto& watcher : watchers_) {
    const std::shared_ptr<WatchPosition> position = watcher.lock();
    if (!position) continue;
    ++usage.watchers;
    slowest = std::min(slowest, position->load());
  }
  usage.watcher_lag = usage.events - slowest;
  return usage;
}

}  // namespace tickwell::host
