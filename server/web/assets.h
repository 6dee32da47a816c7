#pragma once

#include <span>
#include <string_view>

namespace tickwell::web {

struct Asset {
  std::string_view name;
  std::string_view contents;
};

// The inspector's files, which embed.cmake builds into the program.
std::span<const Asset> AllAssets();

}  // namespace tickwell::web
