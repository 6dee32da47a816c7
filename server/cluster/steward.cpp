#include "cluster/steward.h"

#include <spdlog/spdlog.h>

#include <memory>
#include <utility>

#include "cluster/pause.h"
#include "cluster/placement.h"

namespace tickwell::cluster {

Steward::Steward(Parts& parts, Locator& locator, std::function<void()> on_round)
    : parts_(parts),
      locator_(locator),
      on_round_(std::move(on_round)),
      thread_(std::bind_front(&Steward::Run, this)) {}

void Steward::Run(const std::stop_token& stop) {
  while (Pause(std::chrono::milliseconds(100), stop)) {
    on_round_();
    const bool has_changed = parts_.membership.RevisionOfView() != view_.revision;
    if (has_changed) {
      const View before = std::exchange(view_, parts_.membership.CopyOfView());
      if (before.members != view_.members) next_search_ = {};
    }
    parts_.peers.DropThoseNotIn(view_);

    const Member self = parts_.membership.Self();
    TendTenures(self);
    if (self.is_leaving || !parts_.membership.CheckContact().ok()) continue;
    const bool is_due = Clock::now() >= next_search_;
    if (has_changed || is_due) TakeWhatWasHandedOver(self);
    if (is_due) TakeShareOfOrphans(self);
  }
}

void Steward::TendTenures(const Member& self) {
  for (const std::shared_ptr<Tenure>& tenure : parts_.tenures.All()) {
    const bool is_lost = tenure->lease != self.lease;
    if ((!is_lost && !tenure->IsEmpty()) || parts_.errands.IsBusyWith(tenure->world)) continue;
    parts_.errands.Add(tenure->world, [&tenures = parts_.tenures, world = tenure->world, is_lost] {
      if (is_lost) {
        tenures.Close(world);
      } else {
        tenures.ReleaseIfEmpty(world, /*forgets=*/false);
      }
    });
  }
}

void Steward::TakeWhatWasHandedOver(const Member& self) {
  for (const auto& [world, lease] : view_.owners) {
    if (lease == self.lease && !parts_.tenures.Find(world, /*is_a_call=*/false))
      Adopt(world, false);
  }
}

// Views differ for a moment, so a world may be given to two nodes or to none. etcd settles the
// first case, and the next search the second.
void Steward::TakeShareOfOrphans(const Member& self) {
  next_search_ = Clock::now() + std::chrono::seconds(10);
  const auto names = parts_.volume.Names();
  if (!names.ok()) {
    spdlog::error("{}", names.status().message());
    return;
  }
  Placement placement(view_);
  for (const std::string& world : *names) {
    if (view_.owners.contains(world)) continue;
    const Presence presence = parts_.volume.PresenceOf(world);
    if (presence == Presence::kNone || presence == Presence::kLatelyDeleted) continue;
    next_search_ = Clock::now() + std::chrono::seconds(1);
    if (const auto member = placement.Place(); member && member->lease == self.lease)
      Adopt(world, presence == Presence::kLongDeleted);
  }
}

void Steward::Adopt(const std::string& world, bool is_long_deleted) {
  if (parts_.errands.IsBusyWith(world)) return;
  parts_.errands.Add(world, [&parts = parts_, &locator = locator_, world, is_long_deleted] {
    const Status outcome =
        locator.Settle({world, is_long_deleted ? Intent::kDelete : Intent::kUse, /*hops=*/1})
            .status();
    if (!outcome.ok()) spdlog::warn("{}", outcome.message());
    if (is_long_deleted) parts.tenures.ReleaseIfEmpty(world, /*forgets=*/true);
  });
}

}  // namespace tickwell::cluster
