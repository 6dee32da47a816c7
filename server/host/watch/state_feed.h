#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/world.h"
#include "host/watch/change_index.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::host {

// Sends the state of a watch's chosen entities when it differs from what was sent last. So it
// follows their LOD's cadence by itself, and a reader that lags gets only the latest.
class StateFeed {
 public:
  static constexpr int kMostEntities = 1'000;

  explicit StateFeed(ChangeIndex::Handle subscription)
      : subscription_(std::move(subscription)), sent_(subscription_->size()) {}

  ChangeIndex::Subscription& subscription() { return *subscription_; }

  // Forgets what was sent, as a new config can change forecasts and names.
  void Forget() { std::ranges::fill(sent_, 0); }

  // Adds the entities that have changed, as far as they fit. The next call goes on from there.
  void AddChanges(const World& world, v1::WatchResponse& response);

 private:
  ChangeIndex::Handle subscription_;
  std::vector<std::uint64_t> sent_;  // A hash of each entity's state.
};

}  // namespace tickwell::host
