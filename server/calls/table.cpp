#include "calls/table.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "calls/handlers.h"
#include "calls/world_state.h"
#include "tickwell/v1/apply.pb.h"
#include "tickwell/v1/area.pb.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/cluster.pb.h"
#include "tickwell/v1/copies.pb.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/survey.pb.h"
#include "tickwell/v1/watch.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::calls {

namespace {

template <typename Request, typename Response>
Method Row(Role role, Routing routing = Routing::kOwner, Shape shape = Shape::kUnary) {
  const std::string type(Request::descriptor()->name());
  return {.name = type.substr(0, type.rfind("Request")),
          .request = &Request::default_instance(),
          .response = &Response::default_instance(),
          .role = role,
          .shape = shape,
          .routing = routing};
}

// Gives the messages their types back, and holds the request to the operator's limits.
template <typename Request, typename Response, typename... Capacity>
Method RowWithHandler(Status (*handle)(WorldState&, const Request&, Response&, Capacity&...),
                      Role role, bool changes_world) {
  Method method = Row<Request, Response>(role);
  method.changes_world = changes_world;
  method.handler = [handle](WorldState& state, const Message& any_request, Message& response,
                            [[maybe_unused]] wire::ReplyCapacity& capacity) {
    const auto& request = static_cast<const Request&>(any_request);
    TICKWELL_RETURN_IF_ERROR(state.Reserve(request));
    return handle(state, request, static_cast<Response&>(response),
                  static_cast<Capacity&>(capacity)...);
  };
  return method;
}

template <typename Request, typename Response>
Method Reads(ReadHandler<Request, Response>* handle) {
  return RowWithHandler(handle, Role::kRead, /*changes_world=*/false);
}

template <typename Request, typename Response>
Method Changes(ChangeHandler<Request, Response>* handle, Role role = Role::kWrite) {
  return RowWithHandler(handle, role, /*changes_world=*/true);
}

std::vector<Method> MakeTable() {
  using enum Role;
  using enum Routing;
  return {
      Reads(HandleGetWorld),
      Reads(HandleGetEntities),
      Reads(HandleQuery),
      Reads(HandleForecast),
      Reads(HandleListEvents),
      Reads(HandleListScheduled),

      Changes(HandleSpawn),
      Changes(HandleDespawn),
      Changes(HandleModify),
      Changes(HandleMove),
      Changes(HandleWalk),
      Changes(HandleExportEntities),
      Changes(HandleImportEntities),
      Changes(HandleUpdateViewers),
      Changes(HandlePinLod),
      Changes(HandleStep),
      Changes(HandleFastForward),
      Changes(HandlePause),
      Changes(HandleResume),
      Changes(HandleSetClock),
      Changes(HandleApply),
      Changes(HandleSchedule),
      Changes(HandleRewind),
      Changes(HandleUpdateConfig, kAdmin),

      Row<v1::ApplyEachRequest, v1::ApplyEachResponse>(kWrite),
      Row<v1::ListWorldsRequest, v1::ListWorldsResponse>(kRead, kAnyNode),
      Row<v1::SurveyRequest, v1::SurveyResponse>(kRead),
      Row<v1::WatchRequest, v1::WatchResponse>(kRead, kOwnerUnwaited, Shape::kWatch),
      Row<v1::WatchAreaRequest, v1::WatchAreaResponse>(kRead, kOwnerUnwaited, Shape::kWatch),
      Row<v1::WatchAreasRequest, v1::WatchAreasResponse>(kRead, kOwnerUnwaited, Shape::kWatch),
      Row<v1::SnapshotRequest, v1::SnapshotResponse>(kRead, kOwner, Shape::kDownload),
      Row<v1::RecordRequest, v1::RecordResponse>(kRead, kOwner, Shape::kDownload),
      Row<v1::CreateWorldRequest, v1::CreateWorldResponse>(kAdmin, kNewOwner),
      Row<v1::ForkWorldRequest, v1::ForkWorldResponse>(kAdmin, kNewOwner),
      Row<v1::RestoreRequest, v1::RestoreResponse>(kAdmin, kNewOwner, Shape::kUpload),
      Row<v1::DeleteWorldRequest, v1::DeleteWorldResponse>(kAdmin, kOwnerEvenIfDeleted),
      Row<v1::ListNodesRequest, v1::ListNodesResponse>(kRead, kAnyNode),
      Row<v1::MigrateWorldRequest, v1::MigrateWorldResponse>(kAdmin, kOwnerUnwaited),
  };
}

}  // namespace

std::span<const Method> AllMethods() {
  static const std::vector<Method> kTable = MakeTable();
  return kTable;
}

const Method* FindMethod(std::string_view name) {
  const std::span<const Method> methods = AllMethods();
  const auto found = std::ranges::find(methods, name, &Method::name);
  return found != methods.end() ? &*found : nullptr;
}

const Method& MethodOf(const Message& request) {
  using Descriptor = google::protobuf::Descriptor;
  static const auto kByRequest = [] {
    std::unordered_map<const Descriptor*, const Method*> methods;
    for (const Method& method : AllMethods()) methods[method.request->GetDescriptor()] = &method;
    return methods;
  }();
  return *kByRequest.at(request.GetDescriptor());
}

}  // namespace tickwell::calls
