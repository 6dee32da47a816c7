#include "cluster/router.h"

#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include "api/host_exchanges.h"
#include "api/methods.h"
#include "cluster/cluster_calls.h"
#include "cluster/forward.h"

namespace tickwell::cluster {
namespace {

// Holds back every answer of a world, refusals too, until the fence has confirmed its owner.
class FencedExchange final : public api::Exchange {
 public:
  FencedExchange(Fence& fence, std::shared_ptr<Tenure> tenure, std::shared_ptr<api::Exchange> inner)
      : fence_(fence), tenure_(std::move(tenure)), inner_(std::move(inner)) {}

  void Advance(const api::Then& then) override {
    inner_->Advance([&fence = fence_, lease = tenure_->lease, then](const Result<api::Next>& next) {
      fence.Confirm(lease, [then, next](const Status& confirmed) {
        then(confirmed.ok() ? next : confirmed);
      });
    });
  }

  void Cancel() override { inner_->Cancel(); }

 private:
  Fence& fence_;
  std::shared_ptr<Tenure> tenure_;
  std::shared_ptr<api::Exchange> inner_;
};

Search SearchFor(const api::Envelope& envelope) {
  const std::string_view method = envelope.method.name();
  Search search{.world = envelope.world, .hops = envelope.caller.hops};
  if (method == "ForkWorld")
    search.world = api::RequestIn<v1::ForkWorldRequest>(envelope).new_world();
  if (method == "CreateWorld" || method == "Restore" || method == "ForkWorld")
    search.intent = Intent::kCreate;
  if (method == "DeleteWorld") search.intent = Intent::kDelete;
  if (method == "Watch" || method == "MigrateWorld") search.intent = Intent::kLook;
  if (method == "Record" && api::RequestIn<v1::RecordRequest>(envelope).follow())
    search.intent = Intent::kLook;
  return search;
}

}  // namespace

// Finds the call's place on its first turn.
class Router::RoutedExchange final : public api::Exchange,
                                     public std::enable_shared_from_this<RoutedExchange> {
 public:
  RoutedExchange(Router& router, api::Envelope& envelope) : router_(router), envelope_(envelope) {}

  void Advance(const api::Then& then) override {
    if (inner_) {
      inner_->Advance(then);
      return;
    }
    router_.locator_.Locate(
        SearchFor(envelope_), [self = shared_from_this(), then](const Result<Place>& place) {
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
  Status Open(const Place& place) {
    const std::scoped_lock lock(mutex_);
    if (envelope_.is_cancelled) return {StatusCode::kCancelled, "the caller has left"};
    TICKWELL_ASSIGN_OR_RETURN(inner_, router_.OpenAt(place, envelope_));
    return {};
  }

  Router& router_;
  api::Envelope& envelope_;
  std::mutex mutex_;  // For Cancel.
  std::shared_ptr<api::Exchange> inner_;
};

api::Opened Router::Route(api::Envelope& envelope) {
  if (envelope.method.name() == "ListWorlds") return ListWorlds(parts_, envelope);
  if (envelope.method.name() == "ListNodes") return ListNodes(parts_, envelope);
  if (envelope.world.empty()) return envelope.method.open(parts_.empty_host, envelope);
  return {std::make_shared<RoutedExchange>(*this, envelope)};
}

api::Opened Router::OpenAt(const Place& place, api::Envelope& envelope) {
  if (place.peer) return Forward(envelope, *place.peer);
  if (envelope.method.name() == "MigrateWorld") return MigrateWorld(parts_, envelope);
  if (!place.tenure) return envelope.method.open(parts_.empty_host, envelope);
  const api::Opened opened =
      envelope.method.name() == "ForkWorld"
          ? ForkWorld(parts_, std::bind_front(&Router::Route, this), *place.tenure->host, envelope)
          : envelope.method.open(*place.tenure->host, envelope);
  const api::Opened inner =
      opened.ok() ? opened
                  : api::AnswerOnce([opened](const host::Done& done) { done(opened.status()); });
  return {std::make_shared<FencedExchange>(parts_.fence, place.tenure, *inner)};
}

}  // namespace tickwell::cluster
