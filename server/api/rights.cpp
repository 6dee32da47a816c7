#include "api/rights.h"

#include <cstddef>

#include "engine/names.h"

namespace tickwell::api {

Status Rights::CheckRole(Role needed, std::string_view method) const {
  if (role >= needed) return {};
  return Refusal(StatusCode::kPermissionDenied,
                 "authorization: {} needs the role {}, and this token has {}; use another token",
                 method, kRoleNames[static_cast<std::size_t>(needed)],
                 kRoleNames[static_cast<std::size_t>(role)]);
}

Status Rights::CheckWorld(const std::string& world) const {
  if (Covers(world)) return {};
  return Refusal(StatusCode::kPermissionDenied,
                 "world: this token does not cover {}; name another world, or use another token",
                 Quoted(world));
}

}  // namespace tickwell::api
