#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <utility>
#include "api/responder.h"
#include "cluster/components.h"
#include "cluster/locator.h"
#include "cluster/reconciler.h"
#include "cluster/router.h"
#include "engine/status.h"
#include "host/usage.h"

namespace tickwell::cluster {

// This server as one of a cluster's.
class Node {
 public:
  // `context` needs storage, but no directory.
  Node(const Settings& settings, Volume volume, const host::Context& context);

  // These may be called on any thread.
  api::Opened Route(api::RequestContext& context) { return router_.Route(context); }
  Status CheckReady() const;
  std::vector<host::WorldUsage> Usage() const;

  // The rest block, and come in this order.

  // Waits for as long as etcd is out of reach.
  Status Join(const std::string& address, const std::stop_token& stop);
  // Calls `create` on the owner's host, if there is no such world yet and the owner is this node.
  Status CreateIfAbsent(const std::string& world, const std::function<Status(host::Host&)>& create);
  // From now on it takes worlds over, and calls `on_round` ten times a second.
  void StartReconciling(std::function<void()> on_round) {
    reconciler_.emplace(components_, locator_, std::move(on_round));
  }
  // Moves every world to the other nodes, if there are any. Calls still go through.
  void HandOverAll();
  // Closes what is left, and gives up the lease.
  void Stop();
  // Once no more calls can come.
  void AwaitTasks();

 private:
  // These come first, since tasks that are left over use them.
  Locator locator_{components_};
  Router router_{components_, locator_};
  Components components_;
  std::optional<Reconciler> reconciler_;
};

}  // namespace tickwell::cluster
