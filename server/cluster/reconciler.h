#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <thread>

#include "cluster/components.h"
#include "cluster/locator.h"

namespace tickwell::cluster {

// Keeps what this node runs in line with etcd and the volume, whether or not anyone calls: it
// closes the worlds that it has lost, opens those that it was handed, and takes its share of those
// that have no owner.
class Reconciler {
 public:
  // `on_round` is called on its thread, ten times a second.
  Reconciler(Components& components, Locator& locator, std::function<void()> on_round);

 private:
  using Clock = std::chrono::steady_clock;

  void Run(const std::stop_token& stop);
  void DropLostAndEmptyWorlds(const Member& self);
  void TakeWhatWasHandedOver(const Member& self);
  void TakeShareOfOrphans(const Member& self);
  void Adopt(const std::string& world, bool is_long_deleted);

  Components& components_;
  Locator& locator_;
  std::function<void()> on_round_;
  View view_;
  Clock::time_point next_search_;
  std::jthread thread_;
};

}  // namespace tickwell::cluster
