#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "cluster/settings.h"

namespace grpc {
class Channel;
}

namespace tickwell::cluster {

// The way to a member of etcd or another node. It notices within about half a second that the other
// end is back, even at a new address. Threads may share it.
class Endpoint {
 public:
  Endpoint(std::string address, SharedCredentials tls)
      : address_(std::move(address)), tls_(std::move(tls)) {}

  const std::string& address() const { return address_; }
  // For one call.
  std::shared_ptr<grpc::Channel> Channel();

 private:
  const std::string address_;
  const SharedCredentials tls_;

  std::mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_ptr<const Credentials> credentials_;  // Those of the channel.
  std::chrono::steady_clock::time_point opened_at_;
};

}  // namespace tickwell::cluster
