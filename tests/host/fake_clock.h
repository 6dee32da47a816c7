#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <set>
#include <utility>

#include "host/wall_clock.h"

namespace tickwell::host {

// Time that passes only when a test says so. For one thread.
class FakeClock final : public WallClock {
 public:
  WallTime Now() override { return now_ += cost_of_a_look_; }
  std::chrono::system_clock::time_point Date() override {
    return date_at_zero_ + now_.time_since_epoch();
  }
  std::unique_ptr<Timer> MakeTimer() override { return std::make_unique<FakeTimer>(timers_); }

  // Sets the system's date forward or back, while no time passes.
  void ShiftDate(std::chrono::seconds shift) { date_at_zero_ += shift; }

  // Makes work seem slow: each call of Now then takes this long.
  void SetCostOfALook(std::chrono::microseconds cost) { cost_of_a_look_ = cost; }

  // Jumps ahead, and fires each timer that is then due.
  void Advance(std::chrono::microseconds time) {
    now_ += time;
    for (FakeTimer* timer : std::set(timers_)) timer->FireIfDue(now_);
  }

 private:
  class FakeTimer final : public Timer {
   public:
    explicit FakeTimer(std::set<FakeTimer*>& timers) : timers_(timers) { timers_.insert(this); }
    ~FakeTimer() override { timers_.erase(this); }

    void FireAt(WallTime deadline, std::function<void()> on_due) override {
      deadline_ = deadline;
      on_due_ = std::move(on_due);
    }

    void FireIfDue(WallTime now) {
      if (on_due_ && deadline_ <= now) std::exchange(on_due_, nullptr)();
    }

   private:
    std::set<FakeTimer*>& timers_;
    WallTime deadline_;
    std::function<void()> on_due_;
  };

  WallTime now_{std::chrono::hours(1)};
  std::chrono::system_clock::time_point date_at_zero_ =
      std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
  std::chrono::microseconds cost_of_a_look_{};
  std::set<FakeTimer*> timers_;
};

}  // namespace tickwell::host
