// Most calls are one job for their world, with a handler in calls/handlers.h. The others are
// functions of the host, which this file finds by the call's name.
#include "api/host_handlers.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "calls/job.h"
#include "host/area_stream.h"

namespace tickwell::api {
namespace {

using host::Host;
using HostHandler = std::function<Opened(Host&, RequestContext&)>;

host::IsAbandoned HasLeft(const RequestContext& context) {
  return [&context] { return context.is_cancelled.load(); };
}

Opened SubmitJob(Host& host, RequestContext& context) {
  // Only the first try is checked, since a later one may follow transactions that stand.
  const auto run = [&context, is_admitted = calls::IsUrgent(*context.request)](
                       calls::WorldState& state) mutable {
    if (!std::exchange(is_admitted, true)) TICKWELL_RETURN_IF_ERROR(context.check_client());
    TICKWELL_RETURN_IF_ERROR(calls::JobFor(*context.request, *context.response)(state));
    return context.count_response();
  };
  const calls::Job job(run, &*context.request);
  return AnswerOnce([&host, &context, job](const host::Done& done) {
    host.Submit(context.world, job, done, HasLeft(context));
  });
}

// The function may take an IsAbandoned as well.
template <typename Request, typename Response, typename... IsAbandoned>
HostHandler Unary(void (Host::*handle)(const Request&, Response&, host::Done, IsAbandoned...)) {
  return [handle](Host& host, RequestContext& context) {
    return AnswerOnce([&, handle](const host::Done& done) {
      (host.*handle)(RequestIn<Request>(context), ResponseIn<Response>(context), done,
                     IsAbandoned(HasLeft(context))...);
    });
  };
}

template <typename Response, typename Request, typename Stream>
HostHandler Streamed(Result<std::shared_ptr<Stream>> (Host::*open)(const Request&)) {
  return [open](Host& host, RequestContext& context) -> Opened {
    TICKWELL_ASSIGN_OR_RETURN(auto stream, (host.*open)(RequestIn<Request>(context)));
    return Opened(std::make_shared<StreamResponder<Stream, Response>>(
        std::move(stream), ResponseIn<Response>(context)));
  };
}

Opened HandleListWorlds(Host& host, RequestContext& context) {
  const v1::ListWorldsResponse all = host.ListWorlds();
  for (const v1::WorldSummary& world : all.worlds()) {
    if (context.permissions->Covers(world.name()))
      *ResponseIn<v1::ListWorldsResponse>(context).add_worlds() = world;
  }
  return AnswerOnce([](const host::Done& done) { done({}); });
}

Opened HandleRestore(Host& host, RequestContext& context) {
  return {std::make_shared<RestoreResponder>(host.Restore(), context)};
}

// A cluster's router answers these itself.
Opened RefuseOutsideCluster(Host& /*host*/, RequestContext& /*context*/) {
  return Status(StatusCode::kFailedPrecondition,
                "this server is in no cluster; start it with --etcd");
}

}  // namespace

Opened OpenOnHost(Host& host, RequestContext& context) {
  if (context.method.handler) return SubmitJob(host, context);
  static const std::map<std::string, HostHandler> kHandlers = {
      {"ApplyEach", SubmitJob},
      {"ListWorlds", HandleListWorlds},
      {"Survey", Unary(&Host::Survey)},
      {"Watch", Streamed<v1::WatchResponse>(&Host::Watch)},
      {"WatchArea", Streamed<v1::WatchAreaResponse>(&Host::WatchArea)},
      {"WatchAreas", Streamed<v1::WatchAreasResponse>(&Host::WatchAreas)},
      {"Snapshot", Streamed<v1::SnapshotResponse>(&Host::Snapshot)},
      {"Record", Streamed<v1::RecordResponse>(&Host::Record)},
      {"CreateWorld", Unary(&Host::CreateWorld)},
      {"ForkWorld", Unary(&Host::ForkWorld)},
      {"Restore", HandleRestore},
      {"DeleteWorld", Unary(&Host::DeleteWorld)},
      {"ListNodes", RefuseOutsideCluster},
      {"MigrateWorld", RefuseOutsideCluster},
  };
  return kHandlers.at(context.method.name)(host, context);
}

}  // namespace tickwell::api
