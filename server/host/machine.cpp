#include "host/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace tickwell::host {
namespace {

// The folders of the process's cgroups for a controller, and of those above them. A container sees
// its own group at the mount, whatever its path says, so some of them may not exist.
std::vector<std::filesystem::path> FoldersOf(const std::string& controller,
                                             const std::filesystem::path& root) {
  std::vector<std::filesystem::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is `NUMBER:CONTROLLERS:/PATH`. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() &&
        ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
      continue;
    const std::filesystem::path mount =
        root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
      folders.push_back(mount / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

std::size_t CoresOfAffinity() {
  cpu_set_t allowed;
  // It fails on a machine with more cores than the set can hold.
  if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return std::thread::hardware_concurrency();
  return static_cast<std::size_t>(CPU_COUNT(&allowed));
}

}  // namespace

std::uint64_t MemoryOfMachine(const std::filesystem::path& root) {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const std::filesystem::path& folder : FoldersOf("memory", root)) {
    for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::uint64_t limit = 0; std::ifstream(folder / file) >> limit)
        bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

std::size_t CoresOfMachine(const std::filesystem::path& root) {
  std::size_t cores = CoresOfAffinity();
  for (const std::filesystem::path& folder : FoldersOf("cpu", root)) {
    // Without a limit, the quota is `max` or -1.
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
    if (quota > 0 && period > 0)
      cores = std::min(cores, static_cast<std::size_t>((quota + period - 1) / period));
  }
  return std::max<std::size_t>(cores, 1);
}

}  // namespace tickwell::host
