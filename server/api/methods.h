#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "api/exchange.h"
#include "api/rights.h"
#include "host/host.h"

namespace tickwell::api {

enum class Shape : std::uint8_t { kUnary, kWatch, kDownload, kUpload, kConversation };

struct Method {
  std::string path;  // As gRPC has it: /package.Service/Name.
  Role role = Role::kAdmin;
  Shape shape = Shape::kUnary;
  const Message* request = nullptr;  // Prototypes.
  const Message* response = nullptr;
  // Has this server's own worlds answer.
  std::function<Opened(host::Host&, Envelope&)> open;

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
};

// Null if there is none. A method that is not listed with a role is not served at all.
const Method* FindMethod(std::string_view path);

std::string PathOf(std::string_view name_in_tickwell_service);

}  // namespace tickwell::api
