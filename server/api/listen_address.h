#pragma once

#include <cstdint>
#include <string>

#include <string_view>
#include "engine/status.h"

namespace tickwell::api {

struct ListenAddress {
  std::string host;  // A name or a number. An IPv6 address keeps its brackets.
  std::uint16_t port = 0;
  bool is_loopback = false;

  std::string ToString() const { return host + ":" + std::to_string(port); }
  std::string BareHost() const {
    return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  }
};

Result<ListenAddress> ParseAddress(std::string_view flag, const std::string& text);

// Parses HOST:PORT and checks that it can be listened on. gRPC would not say why it can't, and is
// content if only one of a name's addresses is free.
Result<ListenAddress> ClaimableAddress(std::string_view flag, const std::string& text);

}  // namespace tickwell::api
