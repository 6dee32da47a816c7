#pragma once

#include <google/protobuf/timestamp.pb.h>

#include <optional>

#include "calls/world_state.h"
#include "engine/units.h"
#include "host/wall_clock.h"

namespace tickwell::host {

// Keeps the date up to which a world has lived, which is stored with each change, and works out the
// downtime that the world is owed. The system's date can be wrong, and then right again. So this
// date does not follow it backwards, and no span of the calendar is caught up on twice.
//
// It belongs to the world's strand.
class Calendar {
 public:
  explicit Calendar(WallClock& clock) : clock_(clock) {}

  // For a world that has been read from its files. `was_running` is whether real time was passing.
  void Load(const google::protobuf::Timestamp& lived_until, bool was_running);
  // Real time may pass again. Decides how much to catch up on, by the state's config, and logs it.
  void EndDowntime(const calls::WorldState& state);

  bool is_catching_up() const { return owed_ > 0; }
  // The length of the next frame of the catch-up, which the caller must then run.
  Micros TakeFrame(const World& world);

  // What to store with the world's present state.
  google::protobuf::Timestamp Stamp();

 private:
  Micros Today() const;
  // In real time, and after the bound.
  Micros DowntimeToCredit(const calls::WorldState& state) const;
  void FollowDate();

  WallClock& clock_;
  Micros lived_until_ = 0;  // Since 1970. During a catch-up, as it will be afterwards.
  bool is_down_ = false;
  Micros owed_ = 0;  // In world time, as is the next.
  Micros shortest_frame_ = 0;
  double time_scale_ = 1;
  std::optional<WallTime> stamped_at_;  // While the date is implausible.
};

}  // namespace tickwell::host
