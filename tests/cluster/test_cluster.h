#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "end_to_end/flaky_proxy.h"
#include "end_to_end/process.h"
#include "support/scratch_directory.h"
#include "tickwell/client.h"

namespace tickwell {

// Three members of etcd and three nodes, on a loopback address of this process's own. So their
// ports can be fixed, and stay free while one restarts.
class TestCluster {
 public:
  static constexpr std::size_t kSize = 3;

  struct Options {
    std::string program = "tickwell-server";
    std::vector<std::string> node_flags;
    std::vector<std::string> etcd_flags;
    // Folder with ca.pem, own.pem and own.key, for mutual TLS on every connection.
    std::string certificates;
    // Whether each node reaches etcd through proxies, so that it can be cut off.
    bool has_proxies = false;
  };

  // It starts etcd, but no node.
  explicit TestCluster(Options options);

  static std::string Ip();
  static std::string AddressOf(std::size_t node);
  static std::string EtcdAddress(std::size_t member);
  std::string volume() const { return scratch_ / "volume"; }

  void StartNode(std::size_t node);
  void StartNodes();
  Process& node(std::size_t index) { return *nodes_[index]; }
  void CutOffFromEtcd(std::size_t node, bool is_cut_off);

  void StartEtcd(std::size_t member);
  void KillEtcd(std::size_t member) { members_[member].reset(); }
  // With all its data. The nodes must be stopped.
  void RebuildEtcd();
  std::size_t LeaderOfEtcd();
  // From now on etcd lets in only the user `root`, with this password.
  void ProtectEtcd(const std::string& password);

  // Asks the node `through`.
  static std::size_t OwnerOf(const std::string& world, std::size_t through = 0);
  static Client ClientOf(std::size_t node);
  std::string Logs() const;

 private:
  std::string UrlOf(std::size_t member) const;

  Options options_;
  ScratchDirectory scratch_;
  std::array<std::optional<Process>, kSize> members_;
  std::array<std::deque<FlakyProxy>, kSize> proxies_;
  std::array<std::optional<Process>, kSize> nodes_;
};

}  // namespace tickwell
