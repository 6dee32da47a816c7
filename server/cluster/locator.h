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

#include "cluster/parts.h"
#include "engine/status.h"

namespace tickwell::cluster {

enum class Intent : std::uint8_t {
  kUse,
  kLook,  // The same, but a handover does not wait for it.
  kCreate,
  kDelete,
};

struct Search {
  std::string world;
  Intent intent = Intent::kUse;
  int hops = 0;  // How many nodes have passed the call on.
};

// With neither, there is no such world.
struct Place {
  std::shared_ptr<Tenure> tenure;
  std::optional<Peer> peer;
};

// Finds where a call on a world belongs, and finds an owner for a world that has none. Threads may
// share it.
class Locator {
 public:
  explicit Locator(Parts& parts) : parts_(parts) {}

  // `found` is called at once, or later on another thread.
  void Locate(const Search& search, const std::function<void(Result<Place>)>& found);
  // Goes by etcd, and not by the view. It blocks, and must run as an errand of the world.
  Result<Place> Settle(const Search& search);

 private:
  std::optional<Result<Place>> Here(const Search& search) const;
  Result<Place> There(const Search& search, Lease lease, const std::string& address) const;
  bool NeedsOwner(const Search& search) const;
  Result<std::shared_ptr<void>> MakeRoomForWorld();
  std::optional<Member> ChooseOwner(const std::string& world);

  Parts& parts_;
  std::mutex mutex_;
  // Each world that is being claimed has a copy, and this one stands for the next.
  const std::shared_ptr<void> room_ = std::make_shared<bool>();
  // Choices that the view may not show yet, so that a burst of new worlds is spread too.
  std::map<std::string, std::pair<Lease, std::chrono::steady_clock::time_point>> chosen_;
};

}  // namespace tickwell::cluster
