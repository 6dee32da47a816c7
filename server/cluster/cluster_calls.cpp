#include "cluster/cluster_calls.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/host_exchanges.h"
#include "api/methods.h"
#include "cluster/forward.h"
#include "cluster/placement.h"
#include "engine/names.h"
#include "host/await.h"
#include "tickwell/v1/cluster.pb.h"

namespace tickwell::cluster {
namespace {

// One that is made on behalf of another, with the same rights.
struct InnerCall {
  InnerCall(const api::Envelope& outer, const api::Method& method)
      : envelope{method, outer.caller, outer.rights,
                 std::unique_ptr<api::Message>(method.request->New()),
                 std::unique_ptr<api::Message>(method.response->New())} {}

  api::Envelope envelope;
  std::shared_ptr<api::Exchange> exchange;
};

// Takes the lists of the nodes. When the last has come or failed, it adds the worlds that none of
// them told of, and ends the call.
class WorldList {
 public:
  WorldList(Parts& parts, api::Envelope& envelope, host::Done done)
      : parts_(parts), envelope_(envelope), done_(std::move(done)) {}

  void Add(const v1::ListWorldsResponse& list, const std::string& node) {
    const std::scoped_lock lock(mutex_);
    for (const v1::WorldSummary& world : list.worlds())
      (by_name_[world.name()] = world).set_node(node);
  }

  void Finish() {
    if (envelope_.caller.hops == 0) AddUnreached();
    for (const auto& [name, world] : by_name_) {
      if (envelope_.rights->Covers(name))
        *api::ResponseIn<v1::ListWorldsResponse>(envelope_).add_worlds() = world;
    }
    parts_.fence.Confirm(lease_, done_);
  }

 private:
  void AddUnreached() {
    const auto names = parts_.volume.Names();
    for (const std::string& name : names.ok() ? *names : std::vector<std::string>()) {
      if (by_name_.contains(name) || parts_.volume.PresenceOf(name) != Presence::kThere) continue;
      v1::WorldSummary& world = by_name_[name];
      world.set_name(name);
      world.set_node(parts_.membership.OwnerOf(name).value_or(Member()).address);
      world.set_problem(
          fmt::format("world {} is changing hands, or its node does not answer", Quoted(name)));
    }
  }

  Parts& parts_;
  api::Envelope& envelope_;
  host::Done done_;
  const Lease lease_ = parts_.membership.Self().lease;
  std::mutex mutex_;
  std::map<std::string, v1::WorldSummary> by_name_;
};

void AskForList(Parts& parts, const api::Envelope& outer, const Member& member,
                const std::shared_ptr<WorldList>& list) {
  const auto call = std::make_shared<InnerCall>(outer, outer.method);
  call->envelope.caller.deadline = std::chrono::system_clock::now() + std::chrono::seconds(2);
  call->exchange = Forward(call->envelope, parts.peers.Of(member.lease, member.address));
  call->exchange->Advance([call, list, node = member.address](const Result<api::Next>& next) {
    if (next.ok()) list->Add(api::ResponseIn<v1::ListWorldsResponse>(call->envelope), node);
  });
}

Result<Member> ChooseSuccessor(const View& view, const Member& self, const std::string& wanted,
                               std::uint64_t bytes) {
  if (wanted.empty()) {
    if (auto member = Placement(view, self.lease).Place(bytes)) return *member;
    return Status(StatusCode::kFailedPrecondition,
                  "there is no other node to move the world to; start one");
  }
  for (const auto& [key, member] : view.members) {
    if (member.address == wanted && !member.is_leaving) return member;
  }
  return Refusal(StatusCode::kNotFound,
                 "node: no node serves at {}; list the nodes for their addresses", Quoted(wanted));
}

// Blocks.
Status Ask(Parts& parts, const Member& member, InnerCall& call) {
  call.exchange = Forward(call.envelope, parts.peers.Of(member.lease, member.address));
  return host::Await([&](const host::Done& done) {
    call.exchange->Advance([done](const Result<api::Next>& next) { done(next.status()); });
  });
}

// It asks the node itself, since etcd's figure lags.
Status CheckFits(Parts& parts, const api::Envelope& envelope, const Member& successor,
                 std::uint64_t bytes) {
  InnerCall list(envelope, *api::FindMethod(api::PathOf("ListNodes")));
  TICKWELL_RETURN_IF_ERROR(Ask(parts, successor, list));
  const auto& nodes = api::ResponseIn<v1::ListNodesResponse>(list.envelope).nodes();
  const auto node = std::ranges::find(nodes, successor.address, &v1::Node::address);
  if (node == nodes.end() || node->memory_limit_bytes() == 0) return {};
  const std::uint64_t room = Memory{node->memory_bytes(), node->memory_limit_bytes()}.room();
  if (bytes <= room) return {};
  return ResourceExhausted(
      "node: world {} takes {} bytes of memory, and {} has room for {} (--max-memory); choose "
      "another node, or move a world off that one",
      Quoted(envelope.world), bytes, successor.address, room);
}

Result<Member> Migrate(Parts& parts, const api::Envelope& envelope) {
  if (parts.volume.PresenceOf(envelope.world) != Presence::kThere)
    return Refusal(StatusCode::kNotFound,
                   "world: there is no world {}; list the worlds for their names",
                   Quoted(envelope.world));
  const Member self = parts.membership.Self();
  const std::uint64_t bytes = parts.tenures.MemoryBytesOf(envelope.world);
  TICKWELL_ASSIGN_OR_RETURN(const View view, ReadView(parts.etcd));
  TICKWELL_ASSIGN_OR_RETURN(
      const Member successor,
      ChooseSuccessor(view, self, api::RequestIn<v1::MigrateWorldRequest>(envelope).node(), bytes));
  api::ResponseIn<v1::MigrateWorldResponse>(envelope).set_node(successor.address);
  if (successor.lease == self.lease) return successor;
  TICKWELL_RETURN_IF_ERROR(CheckFits(parts, envelope, successor, bytes));
  TICKWELL_RETURN_IF_ERROR(parts.tenures.HandOver(envelope.world, successor));
  return successor;
}

// So that the world counts toward its new node's memory before the caller can move another there.
// It has moved whatever the answer is.
void AwaitOpening(Parts& parts, const api::Envelope& envelope, const Member& successor,
                  const host::Done& done) {
  const auto look =
      std::make_shared<InnerCall>(envelope, *api::FindMethod(api::PathOf("GetWorld")));
  static_cast<v1::GetWorldRequest&>(*look->envelope.request).set_world(envelope.world);
  look->envelope.caller.hops = 0;
  look->exchange = Forward(look->envelope, parts.peers.Of(successor.lease, successor.address));
  look->exchange->Advance([look, done](const Result<api::Next>& /*next*/) { done({}); });
}

// Blocks. Nothing comes after the last.
Result<std::optional<std::string>> NextPiece(InnerCall& download) {
  const auto& response = api::ResponseIn<v1::SnapshotResponse>(download.envelope);
  if (response.piece().is_last()) return std::optional<std::string>();
  TICKWELL_RETURN_IF_ERROR(host::Await([&](const host::Done& done) {
    download.exchange->Advance([done](const Result<api::Next>& next) { done(next.status()); });
  }));
  return std::optional(response.piece().data());
}

}  // namespace

api::Opened ListWorlds(Parts& parts, api::Envelope& envelope) {
  TICKWELL_RETURN_IF_ERROR(parts.membership.CheckContact());
  return api::AnswerOnce([&parts, &envelope](const host::Done& done) {
    const auto whole = std::make_shared<WorldList>(parts, envelope, done);
    // Its deleter runs when the last node's call has let go of it.
    const std::shared_ptr<WorldList> list(whole.get(), [&parts, whole](WorldList* /*list*/) {
      parts.lists.executor()([whole] { whole->Finish(); });
    });
    const Member self = parts.membership.Self();
    for (const auto& tenure : parts.tenures.All()) {
      if (tenure->lease == self.lease) list->Add(tenure->host->ListWorlds(), self.address);
    }
    if (envelope.caller.hops > 0) return;
    const View view = parts.membership.CopyOfView();
    for (const auto& [key, member] : view.members) {
      if (member.address != self.address) AskForList(parts, envelope, member, list);
    }
  });
}

api::Opened ListNodes(Parts& parts, api::Envelope& envelope) {
  TICKWELL_RETURN_IF_ERROR(parts.membership.CheckContact());
  const auto list = [&parts, &envelope]() -> Status {
    TICKWELL_ASSIGN_OR_RETURN(const View view, ReadView(parts.etcd));
    std::vector<v1::Node> nodes;
    std::map<Lease, v1::Node> by_lease;
    for (const auto& [world, lease] : view.owners) {
      if (envelope.rights->Covers(world)) by_lease[lease].add_worlds(world);
    }
    for (const auto& [key, member] : view.members) {
      v1::Node& node = nodes.emplace_back(by_lease[member.lease]);
      node.set_address(member.address);
      node.set_is_leaving(member.is_leaving);
      const Memory memory = member.lease == parts.membership.Self().lease
                                ? parts.membership.OwnMemory()
                                : view.MemoryOf(member.lease).value_or(Memory());
      node.set_memory_bytes(memory.used);
      node.set_memory_limit_bytes(memory.limit);
    }
    std::ranges::sort(nodes, {}, &v1::Node::address);
    api::ResponseIn<v1::ListNodesResponse>(envelope).mutable_nodes()->Add(nodes.begin(),
                                                                          nodes.end());
    return {};
  };
  return api::AnswerOnce([&parts, list](const host::Done& done) {
    parts.lists.executor()([list, done] { done(list()); });
  });
}

api::Opened MigrateWorld(Parts& parts, api::Envelope& envelope) {
  TICKWELL_RETURN_IF_ERROR(journal::CheckWorldName(envelope.world));
  return api::AnswerOnce([&parts, &envelope](const host::Done& done) {
    parts.errands.Add(envelope.world, [&parts, &envelope, done] {
      const Result<Member> successor = Migrate(parts, envelope);
      if (successor.ok()) {
        AwaitOpening(parts, envelope, *successor, done);
      } else {
        done(successor.status());
      }
    });
  });
}

api::Opened ForkWorld(Parts& parts, const api::Router& router, host::Host& host_of_copy,
                      api::Envelope& envelope) {
  const auto fork = [router, &host_of_copy, &envelope]() -> Status {
    InnerCall download(envelope, *api::FindMethod(api::PathOf("Snapshot")));
    download.envelope.world = envelope.world;
    download.envelope.caller.hops = 0;
    static_cast<v1::SnapshotRequest&>(*download.envelope.request).set_world(envelope.world);
    TICKWELL_ASSIGN_OR_RETURN(download.exchange, router(download.envelope));
    return host_of_copy.ForkFromSnapshot(api::RequestIn<v1::ForkWorldRequest>(envelope),
                                         api::ResponseIn<v1::ForkWorldResponse>(envelope),
                                         [&] { return NextPiece(download); });
  };
  return api::AnswerOnce([&parts, fork](const host::Done& done) {
    parts.forks.executor()([fork, done] { done(fork()); });
  });
}

}  // namespace tickwell::cluster
