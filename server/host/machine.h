// What this process may use: the machine's, or the least limit of its cgroup and those above it, in
// version 1 or 2. `root` holds /proc and /sys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace tickwell::host {

// In bytes.
std::uint64_t MemoryOfMachine(const std::filesystem::path& root = "/");

// What worlds may take of it by default. The rest is for requests and the allocator's slack.
inline std::uint64_t MemoryForWorlds() { return MemoryOfMachine() / 5 * 4; }

// It goes by the CPU affinity too. Part of a core counts as one.
std::size_t CoresOfMachine(const std::filesystem::path& root = "/");

}  // namespace tickwell::host
