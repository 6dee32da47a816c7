#include "api/permissions.h"

#include <cstddef>

#include "engine/base/names.h"

namespace tickwell::api {

Status Permissions::CheckRole(Role needed, std::string_view method) const {
  if (role >= needed) return {};
  return Refusal(StatusCode::kPermissionDenied,
                 "authorization: {} needs the role {}, and this token has {}; use another token",
                 method, kRoleNames[static_cast<std::size_t>(needed)],
                 kRoleNames[static_cast<std::size_t>(role)]);
}

Status Permissions::CheckWorld(const std::string& world) const {
  if (Covers(world)) return {};
  return Refusal(StatusCode::kPermissionDenied,
                 "world: this token does not cover {}; name another world, or use another token",
                 Quoted(world));
}

}  // namespace tickwell::api
