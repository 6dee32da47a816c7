#include "cluster/router.h"

#include <functional>
#include <mutex>
#include <utility>

#include "api/host_handlers.h"
#include "api/host_responders.h"
#include "cluster/cluster_calls.h"
#include "cluster/forward.h"
#include "wire/fields.h"

namespace tickwell::cluster {
namespace {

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

// Finds the call's place on its first turn.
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
    router_.locator_.Locate(RouteQueryFor(context_), [self = shared_from_this(),
                                                      then](const Result<Destination>& place) {
      const Status opened = place.ok() ? self->Open(*place) : place.status();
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
  Status Open(const Destination& place) {
    const std::scoped_lock lock(mutex_);
    if (context_.is_cancelled) return {StatusCode::kCancelled, "the caller has left"};
    TICKWELL_ASSIGN_OR_RETURN(inner_, router_.OpenAt(place, context_));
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

api::Opened Router::OpenAt(const Destination& place, api::RequestContext& context) {
  if (place.peer) return Forward(context, *place.peer);
  if (context.method.name == "MigrateWorld") return HandleMigrateWorld(components_, context);
  if (!place.ownership) return api::OpenOnHost(components_.empty_host, context);
  host::Host& host = *place.ownership->host;
  const api::Opened opened =
      context.method.name == "ForkWorld"
          ? HandleForkWorld(components_, std::bind_front(&Router::Route, this), host, context)
          : api::OpenOnHost(host, context);
  const api::Opened inner =
      opened.ok() ? opened
                  : api::AnswerOnce([opened](const host::Done& done) { done(opened.status()); });
  return {std::make_shared<FencedResponder>(components_.fence, place.ownership, *inner)};
}

}  // namespace tickwell::cluster
