#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cluster/settings.h"

namespace grpc {
class Channel;
}

namespace tickwell::cluster {

// To etcd or another node. It notices within half a second that the other end is back.
std::shared_ptr<grpc::Channel> OpenChannel(const std::string& address,
                                           const std::optional<Credentials>& tls);

}  // namespace tickwell::cluster
