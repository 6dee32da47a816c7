#pragma once

#include <cstdint>
#include <string>

#include "engine/status.h"

namespace tickwell::rpc {

struct ListenAddress {
  std::string host;  // A name or a number. An IPv6 address keeps its brackets.
  std::uint16_t port = 0;

  std::string ToString() const { return host + ":" + std::to_string(port); }
};

// Parses HOST:PORT and checks that it can be listened on. gRPC would not say why it can't, and is
// content if only one of a name's addresses is free.
Result<ListenAddress> ClaimableAddress(const std::string& text);

}  // namespace tickwell::rpc
