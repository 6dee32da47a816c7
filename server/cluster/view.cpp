#include "cluster/view.h"

#include <fmt/core.h>

#include <cstdint>
#include <sstream>
#include <string_view>
#include <utility>

namespace tickwell::cluster {
namespace {

constexpr std::string_view kMembersPrefix = "nodes/";
constexpr std::string_view kWorldsPrefix = "worlds/";

Member ToMember(const Entry& entry) {
  Member member{entry.lease};
  std::string state;
  std::istringstream(entry.value) >> member.address >> member.volume >> state;
  member.is_leaving = state == "leaving";
  return member;
}

}  // namespace

Entry Member::ToEntry() const {
  return {KeyOfMember(lease),
          fmt::format("{} {} {}", address, volume, is_leaving ? "leaving" : "serving"), lease};
}

std::string KeyOfMember(Lease lease) {
  return fmt::format("{}{:x}", kMembersPrefix, static_cast<std::int64_t>(lease));
}

std::string KeyOfWorld(const std::string& world) { return std::string(kWorldsPrefix) + world; }

void View::Apply(const Entries& changes) {
  revision = changes.revision;
  for (const Entry& entry : changes.entries) {
    const bool is_gone = entry.lease == Lease::kNone;
    if (entry.key.starts_with(kMembersPrefix)) {
      members[entry.key] = ToMember(entry);
      if (is_gone) members.erase(entry.key);
    } else if (entry.key.starts_with(kWorldsPrefix)) {
      const std::string world = entry.key.substr(kWorldsPrefix.size());
      owners[world] = entry.lease;
      if (is_gone) owners.erase(world);
    }
  }
}

const Member* View::MemberWith(Lease lease) const {
  const auto found = members.find(KeyOfMember(lease));
  return found != members.end() ? &found->second : nullptr;
}

const Member* View::OwnerOf(const std::string& world) const {
  const auto found = owners.find(world);
  return found != owners.end() ? MemberWith(found->second) : nullptr;
}

Result<View> ReadView(Etcd& etcd) {
  TICKWELL_ASSIGN_OR_RETURN(const Entries all, etcd.GetAll());
  View view;
  view.Apply(all);
  return view;
}

Dealer::Dealer(const View& view, Lease excluded) {
  std::map<Lease, std::size_t> loads;
  for (const auto& [world, lease] : view.owners) ++loads[lease];
  for (const auto& [key, member] : view.members) {
    if (!member.is_leaving && member.lease != excluded)
      by_load_.emplace(loads[member.lease], member);
  }
}

std::optional<Member> Dealer::Deal() {
  if (by_load_.empty()) return std::nullopt;
  auto least = by_load_.extract(by_load_.begin());
  ++least.key();
  return by_load_.insert(std::move(least))->second;
}

}  // namespace tickwell::cluster
