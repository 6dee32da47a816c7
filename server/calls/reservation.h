#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "calls/limits.h"
#include "engine/status.h"

namespace tickwell::calls {

// How much of something limited is in use. Threads may share it.
using UsageCounter = std::atomic<std::uint64_t>;

// One holder's part of a counter, which it gives back when it goes.
class Reservation {
 public:
  Reservation(std::shared_ptr<UsageCounter> counter, Limits::Field limit)
      : counter_(std::move(counter)), limit_(limit) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { Set(0); }

  std::uint64_t amount() const { return amount_; }

  // Takes more, unless that would put the counter past its limit.
  Status Grow(std::uint64_t more, const Limits& limits, std::string_view field_name) {
    if (more == 0) return {};
    std::uint64_t total = *counter_;
    do {
      TICKWELL_RETURN_IF_ERROR(limits.Check(limit_, total + more, field_name));
    } while (!counter_->compare_exchange_weak(total, total + more));
    amount_ += more;
    return {};
  }

  // Changes to this amount. A few KiB are never refused, so that a full server still serves those
  // who need little.
  Status Resize(std::uint64_t amount, const Limits& limits, std::string_view field_name) {
    constexpr std::uint64_t kNeverRefused = 16 << 10;
    if (amount > std::max(amount_, kNeverRefused))
      return Grow(amount - amount_, limits, field_name);
    Set(amount);
    return {};
  }

  // Whatever the limit, for what is in use already.
  void Set(std::uint64_t amount) { *counter_ += amount - std::exchange(amount_, amount); }

 private:
  std::shared_ptr<UsageCounter> counter_;
  Limits::Field limit_;
  std::uint64_t amount_ = 0;
};

}  // namespace tickwell::calls
