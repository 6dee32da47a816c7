#pragma once

#include <cstdint>
#include <string>

#include <string_view>
#include "engine/status.h"

namespace tickwell::api {

struct ListenAddress {
  std::string host;  // A name or a number. An IPv6 address is in brackets.
  std::uint16_t port = 0;
  bool is_loopback = false;

  std::string ToString() const { return host + ":" + std::to_string(port); }
  std::string BareHost() const {
    return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  }
};

// Brackets are optional around any host, so that one template serves for IPv4 and IPv6.
Result<ListenAddress> ParseAddress(std::string_view flag, const std::string& text);

// Parses HOST:PORT and checks that it can be listened on. So a mistake shows before the worlds are
// opened, even if only one of a name's addresses is taken.
Result<ListenAddress> ParseAndCheckAddress(std::string_view flag, const std::string& text);

}  // namespace tickwell::api
