#pragma once

#include <chrono>
#include <cstdint>

namespace tickwell::host {

struct StoragePolicy {
  // Whether a reply waits for the disk, or only for the operating system.
  bool syncs_before_replies = true;
  // A world gets a snapshot after this much journal, or this long after its first change since the
  // last.
  std::uint64_t snapshot_bytes = std::uint64_t{16} << 20;
  std::chrono::microseconds snapshot_interval = std::chrono::minutes(5);
  // How much of the files before its newest snapshot a world keeps, for recordings.
  std::uint64_t history_bytes = std::uint64_t{64} << 20;
};

}  // namespace tickwell::host
