#pragma once

#include <cstdint>
#include <filesystem>

namespace tickwell {

// The bytes that this process may use: the machine's, or the least limit of its cgroup and those
// above it, in version 1 or 2. `root` holds /proc and /sys.
std::uint64_t MemoryOfMachine(const std::filesystem::path& root = "/");

}  // namespace tickwell
