#include "cluster/peers.h"

#include <vector>

namespace tickwell::cluster {

Peer Peers::Of(Lease lease, const std::string& address) {
  const std::scoped_lock lock(mutex_);
  if (!by_lease_.contains(lease))
    by_lease_.emplace(lease, Peer{std::make_shared<Endpoint>(address, tls_)});
  return by_lease_.at(lease);
}

void Peers::DropThoseNotIn(const View& view) {
  // A newcomer may not have reached the view yet.
  const auto long_ago = std::chrono::steady_clock::now() - std::chrono::seconds(1);
  std::vector<Peer> gone;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(by_lease_, [&](const auto& entry) {
      const bool is_gone =
          view.MemberWith(entry.first) == nullptr && entry.second.met_at < long_ago;
      if (is_gone) gone.push_back(entry.second);
      return is_gone;
    });
  }
  for (const Peer& peer : gone) peer.is_gone.request_stop();
}

void Peers::DropAll() {
  std::unique_lock lock(mutex_);
  const std::map<Lease, Peer> all = std::exchange(by_lease_, {});
  lock.unlock();
  for (const auto& [lease, peer] : all) peer.is_gone.request_stop();
}

}  // namespace tickwell::cluster
