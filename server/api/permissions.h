#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>

#include "calls/table.h"
#include "engine/status.h"

namespace tickwell::api {

using calls::Role;

inline constexpr std::array<std::string_view, 3> kRoleNames = {"read", "write", "admin"};

struct Permissions {
  Role role = Role::kRead;
  std::set<std::string> worlds;  // Empty for all.

  bool Covers(const std::string& world) const { return worlds.empty() || worlds.contains(world); }

  Status CheckRole(Role needed, std::string_view method) const;
  Status CheckWorld(const std::string& world) const;
};

}  // namespace tickwell::api
