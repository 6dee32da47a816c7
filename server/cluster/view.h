// What etcd holds. Each key has its node's lease, so all of a node's keys go at once:
//
//   nodes/LEASE   ADDRESS VOLUME serving|leaving
//   worlds/NAME   ADDRESS
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "cluster/etcd.h"

namespace tickwell::cluster {

// One life of one node. It gets a new lease whenever it starts, or has lost the last.
struct Member {
  Lease lease = Lease::kNone;
  std::string address;
  std::string volume;
  bool is_leaving = false;

  bool operator==(const Member&) const = default;

  Entry ToEntry() const;
};

std::string KeyOfMember(Lease lease);
std::string KeyOfWorld(const std::string& world);

struct View {
  Revision revision = 0;
  std::map<std::string, Member> members;  // By key.
  std::map<std::string, Lease> owners;    // By world.

  void Apply(const Entries& changes);

  // Null if there is none.
  const Member* MemberWith(Lease lease) const;
  const Member* OwnerOf(const std::string& world) const;
};

// As it is now, which a view that follows a watch may not be. It blocks.
Result<View> ReadView(Etcd& etcd);

// Deals worlds to the members that own the fewest. All nodes with the same view deal alike.
class Dealer {
 public:
  explicit Dealer(const View& view, Lease excluded = Lease::kNone);

  // Nothing if all are leaving.
  std::optional<Member> Deal();

 private:
  std::multimap<std::size_t, Member> by_load_;
};

}  // namespace tickwell::cluster
