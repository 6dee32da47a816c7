#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "calls/table.h"
#include "cluster/components.h"
#include "engine/status.h"

namespace tickwell::cluster {

using calls::Routing;

struct RouteQuery {
  std::string world;
  Routing routing = Routing::kOwner;
  int hops = 0;  // How many nodes have passed the call on.
};

// Where a call belongs: on this node, or on a peer. With neither, there is no such
// world.
struct Destination {
  std::shared_ptr<Ownership> ownership;
  std::optional<Peer> peer;
};

// Finds where a call on a world belongs, and finds an owner for a world that has none. Threads may
// share it.
class Locator {
 public:
  explicit Locator(Components& components) : components_(components) {}

  // `found` is called at once, or later on another thread.
  void Locate(const RouteQuery& query, const std::function<void(Result<Destination>)>& found);
  // Goes by etcd, and not by the view. It blocks, and must run as a task of the world.
  Result<Destination> Resolve(const RouteQuery& query);

 private:
  std::optional<Result<Destination>> LocalDestination(const RouteQuery& query) const;
  Result<Destination> PeerDestination(const RouteQuery& query, Lease lease,
                                      const std::string& address) const;
  bool NeedsOwner(const RouteQuery& query) const;
  Result<std::shared_ptr<void>> MakeRoomForWorld();
  std::optional<Member> ChooseOwner(const std::string& world);

  Components& components_;
  std::mutex mutex_;
  // How many new worlds are being claimed. They count toward --max-worlds already.
  std::uint64_t new_worlds_ = 0;
  // Choices that the view may not show yet, so that a burst of new worlds is spread too.
  std::map<std::string, std::pair<Lease, std::chrono::steady_clock::time_point>> chosen_;
};

}  // namespace tickwell::cluster
