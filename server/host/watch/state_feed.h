#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/units.h"
#include "engine/world.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::host {

// Sends the state of a watch's chosen entities when it differs from what was sent last. So it
// follows their LOD's cadence by itself, and a reader that lags gets only the latest.
class StateFeed {
 public:
  static constexpr int kMostEntities = 1'000;

  explicit StateFeed(const v1::WatchRequest& request);

  // Has every entity sent again, as a new config can change its forecasts and names.
  void ResendAll();

  // Adds the entities that have changed, as far as they fit. The next call goes on from there.
  void AddChanges(const World& world, v1::WatchResponse& response);

 private:
  struct Chosen {
    EntityId id{};
    std::string key;  // If there is no id.
    std::vector<double> sent;
  };

  std::vector<Chosen> chosen_;
  std::size_t next_ = 0;
  std::vector<double> present_;
};

}  // namespace tickwell::host
