#include "calls/schedule.h"

#include <algorithm>

#include "calls/handlers.h"
#include "common/refusals.h"
#include "engine/commands.h"

namespace tickwell::calls {
namespace {

constexpr std::size_t kMaxWaiting = 100'000;
constexpr std::size_t kMaxBytesWaiting = std::size_t{64} << 20;

std::size_t SizeOf(const Schedule::Entry& entry) { return entry ? entry->size() : 0; }

bool CanBeScheduled(const v1::Command& command) {
  return command.has_spawn() || command.has_despawn() || command.has_modify() ||
         command.has_move() || command.has_walk() || command.has_update_viewers() ||
         command.has_pin_lod() || command.has_import_entities();
}

}  // namespace

void Schedule::Totals::Replace(const Entry& before, const Entry& after) {
  count += (after ? 1U : 0U);
  count -= (before ? 1U : 0U);
  bytes += SizeOf(after) - SizeOf(before);
}

Schedule::Entry Schedule::Find(const Key& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second : nullptr;
}

Status Schedule::CheckRoom(const Key& key, const Entry& entry) const {
  Totals after = waiting_;
  after.Replace(Find(key), entry);
  if (after.count <= std::max(waiting_.count, kMaxWaiting) &&
      after.bytes <= std::max(waiting_.bytes, kMaxBytesWaiting))
    return {};
  return ResourceExhausted(
      "commands: {} transactions of {} bytes would be waiting, past the limit of {} or {} MiB; "
      "remove some, or let them run",
      after.count, after.bytes, kMaxWaiting, kMaxBytesWaiting >> 20);
}

void Schedule::Put(const Key& key, Entry entry) {
  Entry& slot = entries_[key];
  if (key.first > tick_) waiting_.Replace(slot, entry);
  bytes_ += SizeOf(entry) - SizeOf(slot);
  slot = std::move(entry);
  if (!slot) entries_.erase(key);
}

std::deque<Schedule::Entry> Schedule::Entries() const {
  const auto entries = std::views::values(entries_);
  return {entries.begin(), entries.end()};
}

void Schedule::Follow(const World& world) {
  const std::uint64_t before = std::exchange(tick_, world.tick());
  for (const auto& [key, entry] : Between(std::min(before, tick_), std::max(before, tick_)))
    before < tick_ ? waiting_.Replace(entry, nullptr) : waiting_.Replace(nullptr, entry);
  const std::uint64_t earliest = EarliestRewindTick(world).value_or(tick_);
  while (!entries_.empty() && entries_.begin()->first.first <= earliest)
    bytes_ -= entries_.extract(entries_.begin()).mapped()->size();
}

Status CheckScheduled(const v1::ScheduleRequest& request) {
  if (request.key().size() > kMaxNameBytes) {
    return InvalidArgument("key: its {} bytes are past the limit of {}; use a shorter one",
                           request.key().size(), kMaxNameBytes);
  }
  TICKWELL_RETURN_IF_ERROR(CheckCommandCount(request.commands()));
  for (int i = 0; i < request.commands_size(); ++i) {
    if (CanBeScheduled(request.commands(i))) continue;
    return InvalidArgument(
        "commands[{}]: it cannot be scheduled; use spawn, despawn, modify, move, walk, "
        "update_viewers, pin_lod or import_entities",
        i);
  }
  return {};
}

}  // namespace tickwell::calls
