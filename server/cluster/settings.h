#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tickwell::cluster {

// In PEM. An empty CA means the system's.
struct Credentials {
  std::string ca;
  std::string certificate;
  std::string key;
};

struct Settings {
  std::vector<std::string> etcd_endpoints;
  std::string etcd_prefix;
  std::optional<Credentials> etcd_tls;
  std::optional<Credentials> peer_tls;
  // How long a world's calls may take to end before it moves.
  std::chrono::microseconds drain_timeout{};
};

}  // namespace tickwell::cluster
