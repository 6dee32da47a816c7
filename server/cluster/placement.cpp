#include "cluster/placement.h"

#include <algorithm>
#include <map>
#include <utility>

namespace tickwell::cluster {

Placement::Placement(const View& view, Lease excluded) {
  std::map<Lease, std::size_t> worlds;
  for (const auto& [world, lease] : view.owners) ++worlds[lease];
  std::uint64_t used = 0;
  Memory roomiest;
  for (const auto& [key, memory] : view.memory) {
    used += memory.used;
    if (memory.room() > roomiest.room()) roomiest = memory;
  }
  mean_bytes_ = used / std::max<std::size_t>(view.owners.size(), 1);
  for (const auto& [key, member] : view.members) {
    if (member.is_leaving || member.lease == excluded) continue;
    candidates_.push_back(
        {member, view.MemoryOf(member.lease).value_or(roomiest).room(), worlds[member.lease]});
  }
}

std::optional<Member> Placement::Place(std::optional<std::uint64_t> bytes) {
  if (candidates_.empty()) return std::nullopt;
  const std::uint64_t most = std::ranges::max(candidates_, {}, &Candidate::room).room;
  const std::uint64_t enough = std::min(most, std::max(most - most / 8, bytes.value_or(0)));
  Candidate& chosen = *std::ranges::min_element(candidates_, {}, [&](const Candidate& candidate) {
    return std::pair(candidate.room < enough, candidate.worlds);
  });
  chosen.room -= std::min(chosen.room, bytes.value_or(mean_bytes_));
  ++chosen.worlds;
  return chosen.member;
}

}  // namespace tickwell::cluster
