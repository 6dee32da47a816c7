#include "cluster/router.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "api/host_handlers.h"
#include "cluster/peers.h"
#include "cluster/view.h"
#include "common/refusals.h"
#include "common/text.h"
#include "host/context.h"
#include "tickwell/v1/cluster.pb.h"
#include "wire/fields.h"

namespace tickwell::cluster {
namespace {

// A call that is made on behalf of another, with the same permissions.
struct InnerCall {
  InnerCall(const api::RequestContext& outer, const api::Method& method)
      : context{method, outer.caller, outer.permissions, api::OwnedMessage(method.request->New()),
                std::unique_ptr<api::Message>(method.response->New())} {}

  api::RequestContext context;
  std::shared_ptr<api::Responder> responder;
};

// Merges the nodes' lists of worlds. Once every node has answered or failed, it adds the worlds
// that no node listed, and ends the call.
class WorldList {
 public:
  WorldList(Components& components, api::RequestContext& context, host::Done done)
      : components_(components), context_(context), done_(std::move(done)) {}

  void Add(const v1::ListWorldsResponse& list, const std::string& node) {
    const std::scoped_lock lock(mutex_);
    for (const v1::WorldSummary& world : list.worlds())
      (by_name_[world.name()] = world).set_node(node);
  }

  void Finish() {
    if (context_.caller.hops == 0) AddUnreached();
    for (const auto& [name, world] : by_name_) {
      if (context_.permissions->Covers(name))
        *api::ResponseIn<v1::ListWorldsResponse>(context_).add_worlds() = world;
    }
    components_.fence.Confirm(lease_, done_);
  }

 private:
  void AddUnreached() {
    const auto names = components_.volume.Names();
    for (const std::string& name : names.ok() ? *names : std::vector<std::string>()) {
      if (by_name_.contains(name) || components_.volume.PresenceOf(name) != Presence::kThere)
        continue;
      v1::WorldSummary& world = by_name_[name];
      world.set_name(name);
      world.set_node(components_.membership.OwnerOf(name).value_or(Member()).address);
      world.set_problem(
          fmt::format("world {} is changing hands, or its node does not answer", Quoted(name)));
    }
  }

  Components& components_;
  api::RequestContext& context_;
  host::Done done_;
  const Lease lease_ = components_.membership.Self().lease;
  std::mutex mutex_;
  std::map<std::string, v1::WorldSummary> by_name_;
};

void AskForList(Components& components, const api::RequestContext& outer, const Member& member,
                const std::shared_ptr<WorldList>& list) {
  const auto call = std::make_shared<InnerCall>(outer, outer.method);
  call->context.caller.deadline = std::chrono::system_clock::now() + std::chrono::seconds(2);
  call->responder = Forward(call->context, components.peers.Of(member.lease, member.address));
  call->responder->Advance([call, list, node = member.address](const Result<api::Next>& next) {
    if (next.ok()) list->Add(api::ResponseIn<v1::ListWorldsResponse>(call->context), node);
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
Status Ask(Components& components, const Member& member, InnerCall& call) {
  call.responder = Forward(call.context, components.peers.Of(member.lease, member.address));
  return host::Await([&](const host::Done& done) {
    call.responder->Advance([done](const Result<api::Next>& next) { done(next.status()); });
  });
}

// It asks the node itself, since etcd's figure lags.
Status CheckFits(Components& components, const api::RequestContext& context,
                 const Member& successor, std::uint64_t bytes) {
  InnerCall list(context, *calls::FindMethod("ListNodes"));
  TICKWELL_RETURN_IF_ERROR(Ask(components, successor, list));
  const auto& nodes = api::ResponseIn<v1::ListNodesResponse>(list.context).nodes();
  const auto node = std::ranges::find(nodes, successor.address, &v1::Node::address);
  if (node == nodes.end()) return {};
  const std::uint64_t room = Memory{node->memory_bytes(), node->memory_limit_bytes()}.room();
  if (bytes <= room) return {};
  return ResourceExhausted(
      "node: world {} takes {} bytes of memory, and {} has room for {} (--max-memory); choose "
      "another node, or move a world off that one",
      Quoted(context.world), bytes, successor.address, room);
}

Result<Member> Migrate(Components& components, const api::RequestContext& context) {
  if (components.volume.PresenceOf(context.world) != Presence::kThere)
    return Refusal(StatusCode::kNotFound,
                   "world: there is no world {}; list the worlds for their names",
                   Quoted(context.world));
  const Member self = components.membership.Self();
  const std::uint64_t bytes = components.owned_worlds.MemoryBytesOf(context.world);
  TICKWELL_ASSIGN_OR_RETURN(const View view, ReadView(components.etcd));
  TICKWELL_ASSIGN_OR_RETURN(
      const Member successor,
      ChooseSuccessor(view, self, api::RequestIn<v1::MigrateWorldRequest>(context).node(), bytes));
  api::ResponseIn<v1::MigrateWorldResponse>(context).set_node(successor.address);
  if (successor.lease == self.lease) return successor;
  TICKWELL_RETURN_IF_ERROR(CheckFits(components, context, successor, bytes));
  TICKWELL_RETURN_IF_ERROR(components.owned_worlds.HandOver(context.world, successor));
  return successor;
}

// So that the world counts toward its new node's memory before the caller can move another there.
// It has moved whatever the answer is.
void AwaitOpening(Components& components, const api::RequestContext& context,
                  const Member& successor, const host::Done& done) {
  const auto look = std::make_shared<InnerCall>(context, *calls::FindMethod("GetWorld"));
  static_cast<v1::GetWorldRequest&>(*look->context.request).set_world(context.world);
  look->context.caller.hops = 0;
  look->responder = Forward(look->context, components.peers.Of(successor.lease, successor.address));
  look->responder->Advance([look, done](const Result<api::Next>& /*next*/) { done({}); });
}

// Blocks. Nothing comes after the last.
Result<std::optional<std::string>> NextPiece(InnerCall& download) {
  const auto& response = api::ResponseIn<v1::SnapshotResponse>(download.context);
  if (response.piece().is_last()) return std::optional<std::string>();
  TICKWELL_RETURN_IF_ERROR(host::Await([&](const host::Done& done) {
    download.responder->Advance([done](const Result<api::Next>& next) { done(next.status()); });
  }));
  return std::optional(response.piece().data());
}

api::Opened HandleListWorlds(Components& components, api::RequestContext& context) {
  TICKWELL_RETURN_IF_ERROR(components.membership.CheckContact());
  return api::AnswerOnce([&components, &context](const host::Done& done) {
    const auto whole = std::make_shared<WorldList>(components, context, done);
    // Its deleter runs when the last node's call has let go of it.
    const std::shared_ptr<WorldList> list(whole.get(), [&components, whole](WorldList* /*list*/) {
      components.lists.executor()([whole] { whole->Finish(); });
    });
    const Member self = components.membership.Self();
    for (const auto& ownership : components.owned_worlds.All()) {
      if (ownership->lease == self.lease) list->Add(ownership->host->ListWorlds(), self.address);
    }
    if (context.caller.hops > 0) return;
    const View view = components.membership.CopyOfView();
    for (const auto& [key, member] : view.members) {
      if (member.address != self.address) AskForList(components, context, member, list);
    }
  });
}

api::Opened HandleListNodes(Components& components, api::RequestContext& context) {
  TICKWELL_RETURN_IF_ERROR(components.membership.CheckContact());
  const auto list = [&components, &context]() -> Status {
    TICKWELL_ASSIGN_OR_RETURN(const View view, ReadView(components.etcd));
    std::vector<v1::Node> nodes;
    std::map<Lease, v1::Node> by_lease;
    for (const auto& [world, lease] : view.owners) {
      if (context.permissions->Covers(world)) by_lease[lease].add_worlds(world);
    }
    for (const auto& [key, member] : view.members) {
      v1::Node& node = nodes.emplace_back(by_lease[member.lease]);
      node.set_address(member.address);
      node.set_is_leaving(member.is_leaving);
      const Memory memory = member.lease == components.membership.Self().lease
                                ? components.membership.OwnMemory()
                                : view.MemoryOf(member.lease);
      node.set_memory_bytes(memory.used);
      node.set_memory_limit_bytes(memory.limit);
    }
    std::ranges::sort(nodes, {}, &v1::Node::address);
    api::ResponseIn<v1::ListNodesResponse>(context).mutable_nodes()->Add(nodes.begin(),
                                                                         nodes.end());
    return {};
  };
  return api::AnswerOnce([&components, list](const host::Done& done) {
    components.lists.executor()([list, done] { done(list()); });
  });
}

// Runs on the world's owner.
api::Opened HandleMigrateWorld(Components& components, api::RequestContext& context) {
  TICKWELL_RETURN_IF_ERROR(journal::CheckWorldName(context.world));
  return api::AnswerOnce([&components, &context](const host::Done& done) {
    components.tasks.Add(context.world, [&components, &context, done] {
      const Result<Member> successor = Migrate(components, context);
      if (successor.ok()) {
        AwaitOpening(components, context, *successor, done);
      } else {
        done(successor.status());
      }
    });
  });
}

// Runs on the owner of the copy, which fetches a snapshot of the original from wherever that is.
api::Opened HandleForkWorld(Components& components, const api::ResponderFactory& router,
                            host::Host& host_of_copy, api::RequestContext& context) {
  const auto fork = [router, &host_of_copy, &context]() -> Status {
    InnerCall download(context, *calls::FindMethod("Snapshot"));
    download.context.world = context.world;
    download.context.caller.hops = 0;
    const auto& request = api::RequestIn<v1::ForkWorldRequest>(context);
    auto& snapshot = static_cast<v1::SnapshotRequest&>(*download.context.request);
    snapshot.set_world(context.world);
    if (request.has_at_tick()) snapshot.set_at_tick(request.at_tick());
    TICKWELL_ASSIGN_OR_RETURN(download.responder, router(download.context));
    return host_of_copy.ForkFromSnapshot(request, api::ResponseIn<v1::ForkWorldResponse>(context),
                                         [&] { return NextPiece(download); });
  };
  return api::AnswerOnce([&components, fork](const host::Done& done) {
    components.forks.executor()([fork, done] { done(fork()); });
  });
}

// Holds back every answer of a world, refusals too, until the fence has confirmed its owner.
class FencedResponder final : public api::Responder {
 public:
  FencedResponder(Fence& fence, std::shared_ptr<Ownership> ownership,
                  std::shared_ptr<api::Responder> inner)
      : fence_(fence), ownership_(std::move(ownership)), inner_(std::move(inner)) {}

  void Advance(const api::Then& then) override {
    inner_->Advance(
        [&fence = fence_, lease = ownership_->lease, then](const Result<api::Next>& next) {
          fence.Confirm(lease, [then, next](const Status& confirmed) {
            then(confirmed.ok() ? next : confirmed);
          });
        });
  }

  void Cancel() override { inner_->Cancel(); }

 private:
  Fence& fence_;
  std::shared_ptr<Ownership> ownership_;
  std::shared_ptr<api::Responder> inner_;
};

RouteQuery RouteQueryFor(const api::RequestContext& context) {
  const api::Message& request = *context.request;
  // A recording that follows its world would keep a handover waiting for good.
  const bool is_endless = wire::HasFlag(request, "follow");
  return {.world = wire::TextField(request, "new_world").value_or(context.world),
          .routing = is_endless ? Routing::kOwnerUnwaited : context.method.routing,
          .hops = context.caller.hops};
}

}  // namespace

// Finds the call's destination on its first turn.
class Router::RoutedResponder final : public api::Responder,
                                      public std::enable_shared_from_this<RoutedResponder> {
 public:
  RoutedResponder(Router& router, api::RequestContext& context)
      : router_(router), context_(context) {}

  void Advance(const api::Then& then) override {
    if (inner_) {
      inner_->Advance(then);
      return;
    }
    router_.locator_.Locate(RouteQueryFor(context_), [self = shared_from_this(), then](
                                                         const Result<Destination>& destination) {
      const Status opened = destination.ok() ? self->Open(*destination) : destination.status();
      if (opened.ok()) {
        self->inner_->Advance(then);
      } else {
        then(opened);
      }
    });
  }

  void Cancel() override {
    const std::scoped_lock lock(mutex_);
    if (inner_) inner_->Cancel();
  }

 private:
  Status Open(const Destination& destination) {
    const std::scoped_lock lock(mutex_);
    if (context_.is_cancelled) return {StatusCode::kCancelled, "the caller has left"};
    TICKWELL_ASSIGN_OR_RETURN(inner_, router_.OpenAt(destination, context_));
    return {};
  }

  Router& router_;
  api::RequestContext& context_;
  std::mutex mutex_;  // For Cancel.
  std::shared_ptr<api::Responder> inner_;
};

api::Opened Router::Route(api::RequestContext& context) {
  if (context.method.routing != Routing::kAnyNode)
    return {std::make_shared<RoutedResponder>(*this, context)};
  if (context.method.name == "ListWorlds") return HandleListWorlds(components_, context);
  if (context.method.name == "ListNodes") return HandleListNodes(components_, context);
  return api::OpenOnHost(components_.empty_host, context);
}

api::Opened Router::OpenAt(const Destination& destination, api::RequestContext& context) {
  if (destination.peer) return Forward(context, *destination.peer);
  if (context.method.name == "MigrateWorld") return HandleMigrateWorld(components_, context);
  if (!destination.ownership) return api::OpenOnHost(components_.empty_host, context);
  host::Host& host = *destination.ownership->host;
  const api::Opened opened =
      context.method.name == "ForkWorld"
          ? HandleForkWorld(components_, std::bind_front(&Router::Route, this), host, context)
          : api::OpenOnHost(host, context);
  const api::Opened inner =
      opened.ok() ? opened
                  : api::AnswerOnce([opened](const host::Done& done) { done(opened.status()); });
  return {std::make_shared<FencedResponder>(components_.fence, destination.ownership, *inner)};
}

}  // namespace tickwell::cluster
