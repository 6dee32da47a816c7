#include "cluster/node.h"

#include <spdlog/spdlog.h>

#include <chrono>
#include <latch>
#include <map>
#include <utility>

#include "cluster/pause.h"
#include "cluster/placement.h"
#include "host/await.h"

namespace tickwell::cluster {

Node::Node(const Settings& settings, Volume volume, const host::Context& context)
    : parts_(settings, std::move(volume), context) {}

Status Node::CheckReady() const {
  if (parts_.membership.Self().is_leaving)
    return {StatusCode::kUnavailable, "the server is stopping"};
  return parts_.membership.CheckContact();
}

std::vector<host::WorldUsage> Node::Usage() const {
  std::vector<host::WorldUsage> usage;
  for (const auto& tenure : parts_.tenures.All()) {
    for (host::WorldUsage& world : tenure->host->Usage()) usage.push_back(std::move(world));
  }
  return usage;
}

Status Node::Join(const std::string& address, const std::stop_token& stop) {
  Membership& membership = parts_.membership;
  membership.Join(address);
  while (membership.CopyOfView().MemberWith(membership.Self().lease) == nullptr) {
    if (!Pause(std::chrono::milliseconds(10), stop))
      return {StatusCode::kCancelled, "stopped before joining"};
  }
  return {};
}

Status Node::CreateIfAbsent(const std::string& world,
                            const std::function<Status(host::Host&)>& create) {
  if (parts_.volume.PresenceOf(world) == Presence::kThere) return {};
  return host::Await([&](const host::Done& done) {
    parts_.errands.Add(world, [&, done] {
      const Result<Place> place = locator_.Settle({world, Intent::kCreate, /*hops=*/1});
      const bool is_to_make = place.ok() && place->tenure && place->tenure->IsEmpty();
      done(is_to_make ? create(*place->tenure->host) : place.status());
    });
  });
}

void Node::HandOverAll() {
  if (!parts_.membership.AnnounceLeaving().ok()) return;
  Placement placement(parts_.membership.CopyOfView(), parts_.membership.Self().lease);
  // The largest first, while there is most room.
  std::multimap<std::uint64_t, std::string, std::greater<>> by_size;
  for (const auto& tenure : parts_.tenures.All())
    by_size.emplace(tenure->MemoryBytes(), tenure->world);
  const auto moved = std::make_shared<std::latch>(std::ssize(by_size));
  for (const auto& [bytes, name] : by_size) {
    parts_.errands.Add(name, [this, moved, world = name, successor = placement.Place(bytes)] {
      const Status outcome = successor ? parts_.tenures.HandOver(world, *successor) : Status();
      if (!outcome.ok())
        spdlog::warn("world {} is left for the others to find: {}", world, outcome.message());
      moved->count_down();
    });
  }
  moved->wait();
}

void Node::Stop() {
  steward_.reset();
  parts_.tenures.CloseAll();
  parts_.membership.Leave();
  parts_.peers.DropAll();
}

void Node::AwaitErrands() {
  parts_.forks.Join();
  parts_.lists.Join();
  parts_.errands.Join();
}

}  // namespace tickwell::cluster
