#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "compat/protobuf.h"
#include "host/download.h"
#include "host/stored_world.h"
#include "support/allocation_counter.h"
#include "wire/parsed_size.h"

namespace tickwell::host {
namespace {

constexpr std::uint64_t kLimit = 6 << 20;

// Entities that swing, have LOD, and can have 20 effects. Their rows are narrow, so that no chunk
// is large enough to be mapped, where `new` would not see it.
v1::WorldConfig ConfigOfEverything() {
  auto config = FromJson<v1::WorldConfig>(SwingingConfig(1));
  *config.add_entity_configs() = FromJson<v1::EntityConfig>(
      "{name: 'far', parent: 'unit', movement: {speed: 1}, simulation_lod: {variable_ticking: "
      "true, spread: true, off: {policy: 'OFF_POLICY_DEFER'}}}");
  for (int i = 0; i < 20; ++i)
    *config.add_effects() =
        FromJson<v1::Effect>("{name: 'e" + std::to_string(i) + "', duration: '5s'}");
  *config.add_effects() = FromJson<v1::Effect>(
      "{name: 'stack', stacking: 'STACKING_INDEPENDENT', max_instances: 1000, every: '9s', add: "
      "[{attribute: 'Wave', amount: 0.001}]}");
  *config.add_entity_configs() =
      FromJson<v1::EntityConfig>("{name: 'busy', attributes: {}, effects: ['stack', 'stack']}");
  return config;
}

std::size_t EstimateOf(const google::protobuf::Message& request) {
  const std::string bytes = request.SerializeAsString();
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  return wire::EstimateParsedSize(input, request);
}

// Sends calls of one kind, or of all, until the server refuses them, and compares after each what
// was reckoned with what was allocated.
class Reckoning : public testing::TestWithParam<std::string> {
 protected:
  using Kinds = std::map<std::string, std::function<Status()>>;

  Kinds AllKinds() {
    return {{"Spawn", [this] { return Change<v1::SpawnResponse>(Spawning(Some(3'000))); }},
            {"SpawnWithKeys", [this] { return SpawnWithKeys(); }},
            {"Churn", [this] { return Churn(); }},
            {"Effects", [this] { return ApplyEffects(); }},
            {"Stacks", [this] { return Stack(); }},
            {"StartingEffects",
             [this] { return AboutNew<v1::MoveRequest>(Some(3'000), "busy").status(); }},
            {"Sources", [this] { return CastFromManySources(); }},
            {"Selections", [this] { return SelectNear(); }},
            {"Pins", [this] { return Pin(); }},
            {"Moves", [this] { return Move(); }},
            {"Routes", [this] { return Walk(); }},
            {"Viewers", [this] { return AddViewers(); }},
            {"RequestIds", [this] { return RememberRequests(); }},
            {"LongSteps", [this] { return StepFar(); }},
            {"UpdateConfig", [this] { return UpdateConfig(); }},
            {"CreateWorld", [this] { return CreateWorld(); }},
            {"Fork", [this] { return Fork(); }},
            {"Watches", [this] { return Watch(); }},
            {"StalledRecordings", [this] { return RecordAndStall(); }}};
  }

  Status CreateWorld(const std::string& name) {
    v1::CreateWorldRequest request;
    v1::CreateWorldResponse response;
    request.set_world(name);
    *request.mutable_config() = ConfigOfEverything();
    for (std::uint32_t i = Some(1'000); i > 0; --i)
      request.mutable_config()->add_entities()->set_entity_config("far");
    for (int i = 1; i < request.config().entities_size(); ++i)
      *request.mutable_config()->mutable_entities(i)->mutable_positions() = Scattered(1);
    request_bytes_ = EstimateOf(request);
    return server_.Await(
        [&](const Done& done) { server_.host_.CreateWorld(request, response, done); });
  }

  std::uint64_t Reckoned() { return *server_.host_.context().memory; }

  FakeClock clock_;
  TestHost server_{clock_, nullptr, {}, {.memory = kLimit}, /*kept_events=*/1'000};
  std::mt19937_64 random_{1};
  std::size_t request_bytes_ = 0;  // Of the largest request since this was reset.

 private:
  std::uint32_t Some(std::uint32_t most) {
    return 1 + static_cast<std::uint32_t>(random_() % most);
  }
  std::string NewName(std::size_t length) { return fmt::format("{:0{}}", ++names_, length); }

  template <typename Response, typename Request>
  Status Change(const Request& request, Response response = {}) {
    request_bytes_ = std::max(request_bytes_, EstimateOf(request));
    TICKWELL_RETURN_IF_ERROR(server_.Run(JobFor(request, response)));
    if constexpr (requires { response.first_id(); }) first_id_ = response.first_id();
    return {};
  }

  v1::Positions Scattered(std::uint32_t count) {
    v1::Positions positions;
    for (std::uint32_t i = 0; i < count; ++i) positions.add_x(Some(2'000));
    return positions;
  }

  v1::SpawnRequest Spawning(std::uint32_t count) {
    v1::SpawnRequest request;
    request.set_entity_config(Some(2) == 1 ? "unit" : "far");
    request.set_count(count);
    *request.mutable_positions() = Scattered(count);
    return request;
  }

  // A request about `count` entities that it has just spawned.
  template <typename Request>
  Result<Request> AboutNew(std::uint32_t count, const std::string& entity_config = "far") {
    v1::SpawnRequest spawn = Spawning(count);
    spawn.set_entity_config(entity_config);
    TICKWELL_RETURN_IF_ERROR(Change<v1::SpawnResponse>(spawn));
    Request request;
    for (std::uint32_t i = 0; i < count; ++i) request.add_ids(first_id_ + i);
    return request;
  }

  Status SpawnWithKeys() {
    v1::SpawnRequest request = Spawning(Some(1'000));
    for (std::uint32_t i = 0; i < request.count(); ++i) request.add_keys(NewName(128));
    return Change<v1::SpawnResponse>(request);
  }

  Status Churn() {
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::DespawnRequest>(3'000, "unit"));
    request.mutable_ids()->Truncate(3'000 - static_cast<int>(Some(150)));
    return Change<v1::DespawnResponse>(request);
  }

  Status ApplyEffects() {
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::ModifyRequest>(Some(500)));
    for (int i = 0; i < 20; ++i) request.add_apply_effects()->set_name("e" + std::to_string(i));
    return Change<v1::ModifyResponse>(request);
  }

  Status Stack() {
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::ModifyRequest>(Some(60)));
    for (int i = 0; i < 200; ++i) request.add_apply_effects()->set_name("stack");
    return Change<v1::ModifyResponse>(request);
  }

  Status CastFromManySources() {
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::ModifyRequest>(1));
    request.add_apply_effects()->set_name("stack");
    for (int i = 0; i < 400; ++i) {
      request.set_source(NewName(128));
      TICKWELL_RETURN_IF_ERROR(Change<v1::ModifyResponse>(request));
    }
    return {};
  }

  Status SelectNear() {
    TICKWELL_RETURN_IF_ERROR(AboutNew<v1::ModifyRequest>(3'000, "unit").status());
    return Change<v1::ModifyResponse>(FromJson<v1::ModifyRequest>(
        "{select: {near: {radius: 500}}, apply_effects: [{name: 'stack'}]}"));
  }

  Status Pin() {
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::PinLodRequest>(Some(2'000)));
    request.set_lod(v1::LOD_LOW);
    return Change<v1::PinLodResponse>(request);
  }

  Status Move() {
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::MoveRequest>(2'000));
    *request.mutable_positions() = Scattered(2'000);
    TICKWELL_RETURN_IF_ERROR(Change<v1::MoveResponse>(request));
    return Change<v1::ApplyResponse>(
        FromJson<v1::ApplyRequest>(fmt::format("{{commands: [{{update_viewers: {{set: [{{name: "
                                               "'v', position: {{x: {}}}}}]}}}}, {{step: {{}}}}]}}",
                                               Some(2'000))));
  }

  Status Walk() {
    const std::uint32_t count = Some(1'500);
    TICKWELL_ASSIGN_OR_RETURN(auto request, AboutNew<v1::WalkRequest>(count));
    for (std::uint32_t i = Some(2) == 1 ? 1 : Some(40); i > 0; --i)
      *request.add_waypoints() = Scattered(1);
    return Change<v1::WalkResponse>(request);
  }

  Status AddViewers() {
    v1::ApplyRequest request;
    v1::UpdateViewersRequest& viewers = *request.add_commands()->mutable_update_viewers();
    for (std::uint32_t i = Some(1'000); i > 0; --i) viewers.add_set()->set_name(NewName(128));
    request.add_commands()->mutable_step();
    return Change<v1::ApplyResponse>(request);
  }

  // They are never refused, as a change must be safe to retry.
  Status RememberRequests() {
    for (int i = 0; i < 200; ++i) {
      v1::ResumeRequest request;
      request.set_request_id(NewName(128));
      TICKWELL_RETURN_IF_ERROR(Change<v1::ResumeResponse>(request));
    }
    return {};
  }

  Status StepFar() {
    TICKWELL_RETURN_IF_ERROR(AboutNew<v1::DespawnRequest>(10, "unit").status());
    return Change<v1::StepResponse>(FromJson<v1::StepRequest>("{delta: '200s'}"));
  }

  Status UpdateConfig() {
    TICKWELL_RETURN_IF_ERROR(SpawnWithKeys());
    v1::UpdateConfigRequest request;
    *request.mutable_config() = ConfigOfEverything();
    return Change<v1::UpdateConfigResponse>(request);
  }

  Status CreateWorld() { return CreateWorld(NewName(1)); }

  Status Fork() {
    v1::ForkWorldRequest request;
    v1::ForkWorldResponse response;
    request.set_new_world(NewName(1));
    return server_.Await(
        [&](const Done& done) { server_.host_.ForkWorld(request, response, done); });
  }

  Status Watch() {
    v1::WatchRequest request;
    request.set_with_state(Some(2) == 1);
    for (std::uint64_t id = 1; id <= 500; ++id) request.add_ids(id);
    for (int i = 0; i < 500; ++i) request.add_keys(NewName(128));
    request.set_cursor("oldest");
    request.set_allow_gaps(true);
    request_bytes_ = EstimateOf(request);
    TICKWELL_ASSIGN_OR_RETURN(const auto stream, server_.host_.Watch(request));
    streams_.push_back(stream);
    v1::WatchResponse message;
    return server_.Await([&](const Done& done) { stream->Next(message, done); });
  }

  Status RecordAndStall() {
    const auto download =
        Must(server_.host_.Record(FromJson<v1::RecordRequest>("{follow: true, from_now: true}")));
    streams_.push_back(download);
    v1::FilePiece piece;
    TICKWELL_RETURN_IF_ERROR(server_.Await([&](const Done& done) { download->Next(piece, done); }));
    v1::MoveRequest request;
    compat::Resize<std::uint64_t>(*request.mutable_ids(), 3'000, 1);
    *request.mutable_positions() = Scattered(3'000);
    return Change<v1::MoveResponse>(request);
  }

  std::uint64_t names_ = 0;
  std::uint64_t first_id_ = 0;
  std::vector<std::shared_ptr<void>> streams_;
};

INSTANTIATE_TEST_SUITE_P(, Reckoning,
                         testing::Values("Spawn", "SpawnWithKeys", "Churn", "Effects", "Stacks",
                                         "StartingEffects", "Sources", "Selections", "Pins",
                                         "Moves", "Routes", "Viewers", "RequestIds", "LongSteps",
                                         "UpdateConfig", "CreateWorld", "Fork", "Watches",
                                         "StalledRecordings", "All"),
                         [](const auto& test) { return test.param; });

TEST_P(Reckoning, CoversWhatIsAllocated) {
  // A reply, and the one copy of a request that the engine takes at a time.
  constexpr std::size_t kWorkingBytes = 3 << 20;
  constexpr std::size_t kOnceInAProcess = 224 << 10;  // Such as protobuf's descriptors.
  const Kinds kinds = AllKinds();
  const std::size_t before = AllocatedBytes();
  Must(CreateWorld(""));
  for (int call = 0, refusals = 0; call < 60 && refusals < 5; ++call) {
    const auto kind = GetParam() == "All"
                          ? std::next(kinds.begin(), static_cast<int>(random_() % kinds.size()))
                          : kinds.find(GetParam());
    request_bytes_ = 0;
    TakePeakOfAllocatedBytes();
    const Status outcome = kind->second();
    SCOPED_TRACE(fmt::format("call {}, {}: {}", call, kind->first, outcome.message()));
    ASSERT_TRUE(outcome.ok() || outcome.code() == StatusCode::kResourceExhausted);
    refusals += outcome.ok() ? 0 : 1;
    ASSERT_LE(AllocatedBytes() - before, Reckoned() + Reckoned() / 10 + kOnceInAProcess);
    ASSERT_LE(TakePeakOfAllocatedBytes() - before,
              std::max(kLimit, Reckoned()) + 3 * request_bytes_ + kWorkingBytes);
    // Events are never refused, and the last spawn may have doubled a chunk.
    ASSERT_LE(Reckoned(), 2 * kLimit);
  }
}

TEST(Parsing, TakesNoMoreThanItsEstimate) {
  v1::ModifyRequest ids;
  v1::ModifyRequest keys;
  v1::MoveRequest columns;
  v1::CreateWorldRequest batches;
  for (int i = 0; i < 70'000; ++i) {
    ids.add_ids(1);
    keys.add_keys();
    columns.mutable_positions()->add_x(1);
    batches.mutable_config()->add_entities();
  }
  for (const google::protobuf::Message* request :
       std::initializer_list<const google::protobuf::Message*>{&ids, &keys, &columns, &batches}) {
    const std::string bytes = request->SerializeAsString();
    const std::unique_ptr<google::protobuf::Message> parsed(request->New());
    const std::size_t before = AllocatedBytes();
    ASSERT_TRUE(parsed->ParseFromString(bytes));
    const std::size_t taken = AllocatedBytes() - before;
    EXPECT_THAT(EstimateOf(*request),
                testing::AllOf(testing::Ge(taken - taken / 100), testing::Lt(3 * taken)));
  }
}

TEST(AHugeConfig, IsRefusedBeforeAnythingIsBuilt) {
  FakeClock clock;
  TestHost server(clock, nullptr, {}, {.memory = kLimit});
  for (const int batches : {200'000, 600'000}) {
    v1::CreateWorldRequest request;
    v1::CreateWorldResponse response;
    for (int i = 0; i < batches; ++i) request.mutable_config()->add_entities();
    const std::size_t before = AllocatedBytes();
    TakePeakOfAllocatedBytes();
    EXPECT_THAT(
        server.Await([&](const Done& done) { server.host_.CreateWorld(request, response, done); }),
        IsRefused(StatusCode::kResourceExhausted));
    EXPECT_LT(TakePeakOfAllocatedBytes() - before, 1 << 20);
  }
}

}  // namespace
}  // namespace tickwell::host
