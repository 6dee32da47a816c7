#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <mutex>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace tickwell {

// Counts request ids in lanes, as service.proto describes, so that a server keeps only a few of
// them. Threads may share it.
class Lanes {
  struct Lane {
    std::string name;
    std::uint64_t batch = 0;
  };

 public:
  // The ids of one call. Its lane is free again when it goes, so it must outlive all retries.
  class Batch {
   public:
    explicit Batch(Lanes& lanes)
        : lanes_(lanes),
          lane_(lanes.Take()),
          prefix_(fmt::format("~{}.{}.", lane_.name, ++lane_.batch)) {}
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch() {
      const std::scoped_lock lock(lanes_.mutex_);
      lanes_.free_.push_back(std::move(lane_));
    }

    std::string NextId() { return prefix_ + std::to_string(count_++); }

   private:
    Lanes& lanes_;
    Lane lane_;
    std::string prefix_;
    int count_ = 0;
  };

 private:
  Lane Take() {
    const std::scoped_lock lock(mutex_);
    if (free_.empty()) {
      std::random_device random;
      return {fmt::format("{:08x}{:08x}{:08x}", random(), random(), random())};
    }
    Lane lane = std::move(free_.back());
    free_.pop_back();
    return lane;
  }

  std::mutex mutex_;
  std::vector<Lane> free_;
};

}  // namespace tickwell
