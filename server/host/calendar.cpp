#include "host/calendar.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <string>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/hosting.h"
#include "host/log.h"
#include "host/real_time_clock.h"
#include "wire/config.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

using google::protobuf::util::TimeUtil;
using std::chrono::microseconds;

constexpr Micros kDefaultMaxCatchUp = microseconds(std::chrono::days(30)).count();
constexpr std::chrono::seconds kMaxWaitForCatchUp(1);

constexpr Micros StartOfYear(int year) {
  return microseconds(std::chrono::sys_days(std::chrono::year(year) / 1 / 1).time_since_epoch())
      .count();
}

// A machine that has lost its clock starts in 1970 or 2000.
bool IsPlausible(Micros date) { return date >= StartOfYear(2020) && date < StartOfYear(2100); }

std::string DateText(Micros date) {
  return TimeUtil::ToString(TimeUtil::SecondsToTimestamp(date / kSecond));
}
double InSeconds(Micros time) { return static_cast<double>(time) / kSecond; }

}  // namespace

void Calendar::Load(const google::protobuf::Timestamp& lived_until, Micros downtime_owed,
                    bool was_running) {
  lived_until_ = TimeUtil::TimestampToMicroseconds(lived_until);
  is_down_ = was_running;
  owed_before_ = std::clamp<Micros>(downtime_owed, 0, kMaxTime);
  owed_ = 0;
}

void Calendar::EndDowntime(const calls::WorldState& state) {
  const bool catches_up = std::exchange(is_down_, false) && RunsInRealTime(state) &&
                          state.config.downtime() == v1::DOWNTIME_CATCH_UP;
  if (!catches_up && owed_before_ == 0) return;
  const Micros downtime =
      std::exchange(owed_before_, 0) + (catches_up ? DowntimeToCredit(state) : 0);
  time_scale_ = state.clock_setting.time_scale;
  span_ = owed_ = std::min(Rescale(downtime, 1, time_scale_), kMaxTime - state.world.time());
  catch_up_start_ = clock_.Now();
  FollowDate();
  if (owed_ > 0)
    Log().info("world {}: catching up on {:.3f}s of world time", state.name, InSeconds(owed_));
}

void Calendar::FollowClock(const calls::WorldState& state) {
  const auto& [clock, scale] = state.clock_setting;
  if (owed_ > 0 && clock != v1::CLOCK_REALTIME_) {
    Log().warn("world {} has the manual clock now, and skips the last {:.3f}s of its catch-up",
               state.name, InSeconds(std::exchange(owed_, 0)));
  }
  was_catching_up_ = IsCatchingUp(state);
  if (scale == time_scale_) return;
  owed_ = Rescale(owed_, time_scale_, scale);
  span_ = Rescale(span_, std::exchange(time_scale_, scale), scale);
}

Status Calendar::CheckCaughtUp(const calls::WorldState& state) const {
  if (!IsCatchingUp(state) || clock_.Now() - catch_up_start_ < kMaxWaitForCatchUp) return {};
  return Refusal(StatusCode::kUnavailable,
                 "world {} is catching up on its downtime: {}% done, {:.0f}s of {:.0f}s; try again "
                 "later, or pause it",
                 Quoted(state.name), (span_ - owed_) * 100 / span_, InSeconds(span_ - owed_),
                 InSeconds(span_));
}

Micros Calendar::NextFrame(const World& world) const {
  return NextFrameOfSpan(world, span_, owed_);
}

// The date stands still during a catch-up. The first frame after it covers the real time it took.
google::protobuf::Timestamp Calendar::Stamp(Micros lag) {
  if (!is_down_ && !was_catching_up_) FollowDate();
  return TimeUtil::MicrosecondsToTimestamp(lived_until_ - Rescale(lag, time_scale_, 1));
}

Micros Calendar::DowntimeOwed(const calls::WorldState& state) const {
  if (state.clock_setting.clock != v1::CLOCK_REALTIME_) return 0;
  return owed_before_ + std::llround(static_cast<double>(owed_) / time_scale_);
}

Micros Calendar::Today() const { return clock_.Date().time_since_epoch() / microseconds(1); }

Micros Calendar::DowntimeToCredit(const calls::WorldState& state) const {
  const Micros today = Today();
  const Micros downtime = today - lived_until_;
  const bool is_plausible = IsPlausible(today) && IsPlausible(lived_until_) &&
                            std::abs(downtime) <= wire::kLongestDowntime;
  if (!is_plausible || downtime < 0) {
    Log().warn(
        "world {} catches up on nothing: it has lived until {}, and the system's date, {}, is {}",
        state.name, DateText(lived_until_), DateText(today),
        is_plausible ? "behind that" : "implausible after that");
    return 0;
  }
  const v1::WorldConfig& config = state.config;
  const Micros most =
      config.has_max_catch_up() ? wire::ToMicros(config.max_catch_up()) : kDefaultMaxCatchUp;
  if (downtime <= most) return downtime;
  Log().warn("world {} was down for {:.0f}s, of which max_catch_up allows {}s", state.name,
             InSeconds(downtime), InSeconds(most));
  return most;
}

void Calendar::FollowDate() {
  const Micros today = Today();
  if (!IsPlausible(today)) {
    // While the system's date is wrong, count on by the steady clock, so no time is credited twice.
    const WallTime now = clock_.Now();
    lived_until_ += (now - stamped_at_.value_or(now)) / microseconds(1);
    stamped_at_ = now;
    return;
  }
  stamped_at_.reset();
  // If today is implausibly far before the stored date, it is the stored date that was wrong.
  if (today > lived_until_ || lived_until_ - today > wire::kLongestDowntime) lived_until_ = today;
}

}  // namespace tickwell::host
