// The driver of the C++ client. driver.py describes its commands.
#include <fmt/ranges.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/time_util.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <exception>
#include <future>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/hosting.h"
#include "support/from_json.h"
#include "tickwell/area_mirror.h"
#include "tickwell/client.h"
#include "wire/json.h"

namespace tickwell {
namespace {

using Command = google::protobuf::Map<std::string, google::protobuf::Value>;
using wire::JsonString;

const std::map<StatusCode, std::string> kCodeNames = {
    {StatusCode::kAlreadyExists, "ALREADY_EXISTS"},
    {StatusCode::kDeadlineExceeded, "DEADLINE_EXCEEDED"},
    {StatusCode::kFailedPrecondition, "FAILED_PRECONDITION"},
    {StatusCode::kInvalidArgument, "INVALID_ARGUMENT"},
    {StatusCode::kNotFound, "NOT_FOUND"},
    {StatusCode::kOutOfRange, "OUT_OF_RANGE"},
    {StatusCode::kPermissionDenied, "PERMISSION_DENIED"},
    {StatusCode::kResourceExhausted, "RESOURCE_EXHAUSTED"},
    {StatusCode::kUnauthenticated, "UNAUTHENTICATED"},
    {StatusCode::kUnavailable, "UNAVAILABLE"}};

template <typename... Args>
Status Answer(fmt::format_string<Args...> fields, Args&&... args) {
  std::cout << "{" << fmt::format(fields, std::forward<Args>(args)...) << "}\n" << std::flush;
  return {};
}

std::string ListOf(const std::vector<std::string>& items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::string EventsOf(const google::protobuf::RepeatedPtrField<v1::Event>& events) {
  std::vector<std::string> items;
  for (const v1::Event& event : events) {
    items.push_back(fmt::format(R"({{"id":"{}","key":{},"threshold":{},"entered":{}}})", event.id(),
                                JsonString(event.key()), JsonString(event.threshold()),
                                event.entered()));
  }
  return ListOf(items);
}

std::string ToJson(const AreaMirror::Entity& entity) {
  std::vector<std::string> values;
  for (const auto& [name, value] : entity.values)
    values.push_back(fmt::format("{}:{}", JsonString(name), value));
  return fmt::format(R"({{"id":"{}","key":{},"x":{},"values":{{{}}}}})", entity.id,
                     JsonString(entity.key), entity.position[0], fmt::join(values, ","));
}

std::chrono::milliseconds MillisOf(const google::protobuf::Value& value) {
  return std::chrono::milliseconds(static_cast<std::int64_t>(value.number_value()));
}

ClientOptions OptionsOf(Command& command) {
  ClientOptions options{.address = command["address"].string_value(),
                        .token = command["token"].string_value()};
  if (command.contains("timeout_ms")) options.timeout = MillisOf(command["timeout_ms"]);
  if (command.contains("retry_for_ms")) options.retry_for = MillisOf(command["retry_for_ms"]);
  if (command.contains("tls")) {
    Command tls = command["tls"].struct_value().fields();
    options.tls = {tls["ca"].string_value(), tls["certificate"].string_value(),
                   tls["key"].string_value()};
  }
  return options;
}

Status Spawn(const Client& client, Command& command) {
  v1::SpawnRequest request;
  request.set_entity_config(command["entity_config"].string_value());
  for (const auto& key : command["keys"].list_value().values())
    request.add_keys(key.string_value());
  for (const auto& x : command["x"].list_value().values())
    request.mutable_positions()->add_x(x.number_value());
  request.set_count(static_cast<std::uint32_t>(request.keys_size()));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.Spawn(request));
  return Answer(R"("first_id":"{}","sequence":"{}")", reply.first_id(), reply.header().sequence());
}

Status Modify(const Client& client, Command& command) {
  v1::ModifyRequest request;
  for (const auto& id : command["ids"].list_value().values())
    request.add_ids(std::stoull(id.string_value()));
  for (const auto& key : command["keys"].list_value().values())
    request.add_keys(key.string_value());
  v1::AttributeColumn& column = *request.add_add();
  column.set_attribute(command["attribute"].string_value());
  column.add_values(command["add"].number_value());
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.Modify(request));
  return Answer(R"("sequence":"{}","events":{})", reply.header().sequence(),
                EventsOf(reply.events()));
}

v1::ModifyRequest Earning(const google::protobuf::Value& key) {
  auto request = FromJson<v1::ModifyRequest>("{add: [{attribute: 'Gold', values: [1]}]}");
  request.add_keys(key.string_value());
  return request;
}

Status Burst(const Client& client, Command& command) {
  std::vector<std::future<Result<v1::ModifyResponse>>> calls;
  for (const auto& key : command["keys"].list_value().values())
    calls.push_back(std::async(std::launch::async, &Client::Modify, &client, Earning(key)));
  std::vector<std::string> outcomes;
  for (auto& call : calls) {
    const Result<v1::ModifyResponse> reply = call.get();
    const Status& status = reply.status();
    outcomes.push_back(JsonString(reply.ok()
                                      ? std::to_string(reply->header().sequence())
                                      : kCodeNames.at(status.code()) + ": " + status.message()));
  }
  return Answer(R"("outcomes":{})", ListOf(outcomes));
}

Status Each(const Client& client, Command& command) {
  v1::ApplyEachRequest request;
  for (const auto& key : command["keys"].list_value().values())
    *request.add_transactions()->add_commands()->mutable_modify() = Earning(key);
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.ApplyEach(request));
  std::vector<std::string> codes;
  for (const auto& result : reply.results()) codes.push_back(std::to_string(result.code()));
  return Answer(R"("codes":{})", ListOf(codes));
}

Status Walk(const Client& client, Command& command) {
  v1::WalkRequest request;
  request.add_keys(command["key"].string_value());
  for (const auto& x : command["x"].list_value().values())
    request.add_waypoints()->add_x(x.number_value());
  request.set_relative(command["relative"].bool_value());
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.Walk(request));
  return Answer(R"("sequence":"{}")", reply.header().sequence());
}

Status Follow(const Client& client, Command& command) {
  v1::UpdateViewersRequest request;
  v1::Viewer& viewer = *request.add_set();
  viewer.set_name(command["viewer"].string_value());
  viewer.set_follow_key(command["key"].string_value());
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.UpdateViewers(request));
  return Answer(R"("sequence":"{}")", reply.header().sequence());
}

Status Step(const Client& client, Command& command) {
  v1::StepRequest request;
  request.set_frames(static_cast<std::uint32_t>(command["frames"].number_value()));
  *request.mutable_delta() = google::protobuf::util::TimeUtil::MillisecondsToDuration(
      MillisOf(command["delta_ms"]).count());
  request.set_with_hash(true);
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.Step(request));
  return Answer(R"("tick":"{}","sequence":"{}","hash":"{}","events":{})", reply.header().tick(),
                reply.header().sequence(), reply.hash(), EventsOf(reply.events()));
}

std::string EntitiesOf(const v1::QueryResponse& page) {
  std::vector<std::string> entities;
  for (int i = 0; i < page.ids_size(); ++i) {
    AreaMirror::Entity entity{
        .id = page.ids(i), .key = page.keys(i), .position = {page.positions().x(i)}};
    for (const auto& column : page.columns()) entity.values[column.attribute()] = column.values(i);
    entities.push_back(ToJson(entity));
  }
  return ListOf(entities);
}

Status Query(const Client& client, Command& command) {
  v1::QueryRequest request;
  request.set_projected(true);
  request.set_with_keys(true);
  request.set_with_positions(true);
  request.set_page_size(static_cast<std::uint32_t>(command["page_size"].number_value()));
  std::vector<std::string> pages;
  TICKWELL_RETURN_IF_ERROR(client.QueryPages(request, [&](const v1::QueryResponse& page) {
    pages.push_back(EntitiesOf(page));
    return true;
  }));
  return Answer(R"("pages":{})", ListOf(pages));
}

Status Watch(const Client& client, Command& command) {
  v1::WatchRequest request;
  if (command.contains("after_sequence"))
    request.set_after_sequence(std::stoull(command["after_sequence"].string_value()));
  return client.Watch(request, [](const v1::WatchResponse& message) {
    return Answer(R"("events":{})", EventsOf(message.events())).ok();
  });
}

Status Mirror(const Client& client, Command& command) {
  v1::WatchAreaRequest request;
  request.set_viewer(command["viewer"].string_value());
  request.set_radius(command["radius"].number_value());
  request.set_leave_radius(command["leave_radius"].number_value());
  AreaMirror mirror;
  return client.WatchArea(request, [&](const v1::WatchAreaResponse& message) {
    mirror.Apply(message);
    if (!message.complete()) return true;
    const AreaMirror::WorldTime time(
        google::protobuf::util::TimeUtil::DurationToMicroseconds(message.header().time()));
    std::vector<std::string> entities;
    std::vector<double> vx;
    for (const auto& entity : mirror.Entities(time)) {
      if (mirror.PositionOf(entity.id, time) != entity.position)
        throw std::logic_error("the mirror gives two positions for one entity");
      entities.push_back(ToJson(entity));
      vx.push_back(entity.velocity[0]);
    }
    return Answer(R"("sequence":"{}","entities":{},"vx":[{}])", message.header().sequence(),
                  ListOf(entities), fmt::join(vx, ","))
        .ok();
  });
}

Status Mirrors(const Client& client, Command& command) {
  v1::WatchAreasRequest request;
  request.set_viewer_prefix(command["prefix"].string_value());
  request.set_radius(command["radius"].number_value());
  AreaMirror mirror;
  return client.WatchAreas(request, [&](const v1::WatchAreasResponse& message) {
    mirror.Apply(message);
    if (!message.entities().complete()) return true;
    std::vector<std::string> areas;
    for (const std::string& viewer : mirror.Viewers()) {
      std::vector<std::string> keys;
      for (const auto& entity : mirror.EntitiesNear(viewer)) keys.push_back(JsonString(entity.key));
      areas.push_back(JsonString(viewer) + ":" + ListOf(keys));
    }
    return Answer(R"("sequence":"{}","keys":{{{}}})", mirror.header()->sequence(),
                  fmt::join(areas, ","))
        .ok();
  });
}

std::string snapshot;

Status Snapshot(const Client& client, Command& /*command*/) {
  snapshot.clear();
  TICKWELL_RETURN_IF_ERROR(client.Snapshot({}, [](const v1::FilePiece& piece) {
    snapshot += piece.data();
    return true;
  }));
  return Answer("");
}

Status Restore(const Client& client, Command& command) {
  v1::RestoreRequest request;
  request.set_world(command["world"].string_value());
  std::istringstream file(snapshot);
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, client.Restore(request, file));
  return Answer(R"("hash":"{}")", reply.hash());
}

void AnswerFailure(const Status& outcome) {
  if (outcome.ok()) return;
  std::ignore = Answer(R"("error":{{"code":"{}","message":{}}})", kCodeNames.at(outcome.code()),
                       JsonString(outcome.message()));
}

Status Fork(const Client& client, Command& command) {
  const pid_t child = fork();
  if (child == 0) {
    AnswerFailure(Step(client, command));
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  return {};
}

void Run() {
  const std::map<std::string, Status (*)(const Client&, Command&)> operations = {
      {"spawn", Spawn},     {"modify", Modify},  {"step", Step},     {"query", Query},
      {"watch", Watch},     {"mirror", Mirror},  {"fork", Fork},     {"snapshot", Snapshot},
      {"restore", Restore}, {"walk", Walk},      {"follow", Follow}, {"burst", Burst},
      {"each", Each},       {"mirrors", Mirrors}};
  Client client;
  for (std::string line; std::getline(std::cin, line);) {
    Command command = FromJson<google::protobuf::Struct>(line).fields();
    const std::string name = command["op"].string_value();
    if (name == "connect") client = Client(OptionsOf(command));
    AnswerFailure(name == "connect" ? Answer("") : operations.at(name)(client, command));
  }
}

}  // namespace
}  // namespace tickwell

int main() try { tickwell::Run(); } catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
