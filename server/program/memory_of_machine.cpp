#include "program/memory_of_machine.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

namespace tickwell {
namespace {

// A container sees its own group at the mount, whatever its path says, so a missing file is no
// fault.
std::uint64_t LeastLimitAbove(const std::filesystem::path& mount, std::filesystem::path group,
                              const char* file) {
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (;; group = group.parent_path()) {
    if (std::uint64_t limit = 0; std::ifstream(mount / group / file) >> limit)
      least = std::min(least, limit);
    if (group.empty()) return least;
  }
}

}  // namespace

std::uint64_t MemoryOfMachine(const std::filesystem::path& root) {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const std::filesystem::path mount = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is `NUMBER:CONTROLLERS:/PATH`.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    const std::filesystem::path group = std::filesystem::path(path).relative_path();
    if (controllers.empty()) bytes = std::min(bytes, LeastLimitAbove(mount, group, "memory.max"));
    if (controllers == "memory")
      bytes = std::min(bytes, LeastLimitAbove(mount / "memory", group, "memory.limit_in_bytes"));
  }
  return bytes;
}

}  // namespace tickwell
