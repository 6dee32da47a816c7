#include "cluster/node.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <latch>
#include <map>
#include <utility>

#include "cluster/placement.h"
#include "cluster/sleep.h"
#include "host/await.h"

namespace tickwell::cluster {

Node::Node(const Settings& settings, Volume volume, const host::Context& context)
    : components_(settings, std::move(volume), context) {}

Status Node::CheckReady() const {
  if (components_.membership.Self().is_leaving)
    return {StatusCode::kUnavailable, "the server is stopping"};
  return components_.membership.CheckContact();
}

std::vector<host::WorldUsage> Node::Usage() const {
  std::vector<host::WorldUsage> usage;
  for (const auto& ownership : components_.owned_worlds.All()) {
    for (host::WorldUsage& world : ownership->host->Usage()) usage.push_back(std::move(world));
  }
  return usage;
}

Status Node::Join(const std::string& address, const std::stop_token& stop) {
  Membership& membership = components_.membership;
  membership.Join(address);
  while (membership.CopyOfView().MemberWith(membership.Self().lease) == nullptr) {
    if (!SleepUnlessStopped(std::chrono::milliseconds(10), stop))
      return {StatusCode::kCancelled, "stopped before joining"};
  }
  return {};
}

Status Node::CreateIfAbsent(const std::string& world,
                            const std::function<Status(host::Host&)>& create) {
  if (components_.volume.PresenceOf(world) == Presence::kThere) return {};
  return host::Await([&](const host::Done& done) {
    components_.tasks.Add(world, [&, done] {
      const Result<Destination> place = locator_.Resolve({world, Routing::kNewOwner, /*hops=*/1});
      const bool is_to_make = place.ok() && place->ownership && place->ownership->IsEmpty();
      done(is_to_make ? create(*place->ownership->host) : place.status());
    });
  });
}

void Node::HandOverAll() {
  if (!components_.membership.AnnounceLeaving().ok()) return;
  Placement placement(components_.membership.CopyOfView(), components_.membership.Self().lease);
  // The largest first, while there is most room.
  std::multimap<std::uint64_t, std::string, std::greater<>> by_size;
  for (const auto& ownership : components_.owned_worlds.All())
    by_size.emplace(ownership->MemoryBytes(), ownership->world);
  const auto moved = std::make_shared<std::latch>(std::ssize(by_size));
  for (const auto& [bytes, name] : by_size) {
    components_.tasks.Add(name, [this, moved, world = name, successor = placement.Place(bytes)] {
      const Status outcome =
          successor ? components_.owned_worlds.HandOver(world, *successor) : Status();
      if (!outcome.ok())
        spdlog::warn("world {} is left for the others to find: {}", world, outcome.message());
      moved->count_down();
    });
  }
  moved->wait();
}

void Node::Stop() {
  reconciler_.reset();
  components_.owned_worlds.CloseAll();
  components_.membership.Leave();
  components_.peers.DropAll();
}

void Node::AwaitTasks() {
  components_.forks.Join();
  components_.lists.Join();
  components_.tasks.Join();
}

}  // namespace tickwell::cluster
