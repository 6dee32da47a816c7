#include "host/followers.h"

#include <numeric>
#include <utility>

#include "calls/recorder.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMostBytesBehind = std::size_t{64} << 20;
constexpr std::size_t kBytesInPart = std::size_t{1} << 20;

std::size_t BytesOf(const v1::ChangeRecord& record) {
  return sizeof(record) + record.ByteSizeLong();
}

void EndWith(Follower& follower, Status reason) { follower = {.end = std::move(reason)}; }

}  // namespace

v1::SavedChanges Follower::TakeSome() {
  v1::SavedChanges some;
  for (const std::size_t before = bytes; !changes.empty() && before - bytes < kBytesInPart;
       changes.pop_front()) {
    bytes -= BytesOf(changes.front());
    *some.add_changes() = std::move(changes.front());
  }
  return some;
}

std::shared_ptr<Follower> Followers::Add(std::uint32_t hash_interval) {
  std::erase_if(followers_, [](const auto& follower) { return follower.expired(); });
  auto follower = std::make_shared<Follower>(Follower{hash_interval});
  followers_.push_back(follower);
  return follower;
}

void Followers::Append(const v1::ChangeRecord& record) {
  std::erase_if(followers_, [&](const std::weak_ptr<Follower>& entry) {
    const std::shared_ptr<Follower> follower = entry.lock();
    if (!follower) return true;
    if (follower->bytes > kMostBytesBehind) {
      EndWith(*follower, {StatusCode::kOutOfRange,
                          "the recording has fallen 64 MiB behind the world; read it faster"});
      return true;
    }
    follower->changes.push_back(record);
    follower->bytes += BytesOf(record);
    return false;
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
