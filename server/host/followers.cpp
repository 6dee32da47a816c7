#include "host/followers.h"

#include <numeric>
#include <utility>

#include "calls/recorder.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMostBytesBehind = std::size_t{64} << 20;
constexpr std::size_t kBytesInPart = std::size_t{1} << 20;

std::size_t BytesOf(const std::string& change) { return 2 * sizeof(std::string) + change.size(); }

void EndWith(Follower& follower, Status reason) {
  follower.changes = {};
  follower.memory.Set(0);
  follower.end = std::move(reason);
}

Status MakeRoomFor(const std::string& change, Follower& follower, const calls::Limits& limits) {
  if (follower.memory.amount() > kMostBytesBehind) {
    return {StatusCode::kOutOfRange,
            "the recording has fallen 64 MiB behind the world; read it faster"};
  }
  return follower.memory.Resize(follower.memory.amount() + BytesOf(change), limits,
                                "a recording that is behind");
}

}  // namespace

v1::SavedChanges Follower::TakeSome() {
  v1::SavedChanges some;
  std::size_t bytes = 0;
  for (; !changes.empty() && bytes < kBytesInPart; changes.pop_front()) {
    bytes += BytesOf(changes.front());
    some.add_changes()->ParseFromString(changes.front());
  }
  memory.Set(memory.amount() - bytes);
  return some;
}

std::shared_ptr<Follower> Followers::Add(std::uint32_t hash_interval,
                                         std::shared_ptr<calls::Tally> memory) {
  std::erase_if(followers_, [](const auto& follower) { return follower.expired(); });
  auto follower = std::make_shared<Follower>(hash_interval, std::move(memory));
  followers_.push_back(follower);
  return follower;
}

void Followers::Append(const v1::ChangeRecord& record, const calls::Limits& limits) {
  if (followers_.empty()) return;
  const std::string change = record.SerializeAsString();
  std::erase_if(followers_, [&](const std::weak_ptr<Follower>& entry) {
    const std::shared_ptr<Follower> follower = entry.lock();
    if (!follower) return true;
    const Status fits = MakeRoomFor(change, *follower, limits);
    if (fits.ok()) {
      follower->changes.push_back(change);
    } else {
      EndWith(*follower, fits);
    }
    return !fits.ok();
  });
}

void Followers::EndAll(const Status& reason) {
  for (const auto& entry : std::exchange(followers_, {})) {
    if (const auto follower = entry.lock()) EndWith(*follower, reason);
  }
}

std::uint32_t Followers::DearHashInterval() const {
  std::uint32_t interval = calls::Recorder::kDearHashInterval;
  for (const auto& entry : followers_) {
    if (const auto follower = entry.lock()) interval = std::gcd(interval, follower->hash_interval);
  }
  return interval;
}

}  // namespace tickwell::host
