#include <gmock/gmock.h>
#include <grpc/health/v1/health.grpc.pb.h>
#include <grpc/reflection/v1alpha/reflection.grpc.pb.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "end_to_end/outside.h"
#include "end_to_end/process.h"
#include "support/messages.h"
#include "support/status_matchers.h"
#include "tickwell/client.h"

namespace tickwell {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Server, TicksTheMillionEntitiesOfTheExampleWorld) {
  const ServerProcess server({"--config", "config/survival.yaml"});
  const Client client({server.address()});
  while (Must(client.GetWorld({})).header().tick() < 3) std::this_thread::sleep_for(10ms);
  const v1::GetWorldResponse world = Must(client.GetWorld({}));
  EXPECT_EQ(world.entity_count(), 1'000'000);
  EXPECT_GT(world.populations(0).high(), 0);

  std::uint64_t next_id = 1;
  Must(client.QueryPages(
      FromJson<v1::QueryRequest>("{attributes: ['Health'], page_size: 4000000000}"),
      [&](const v1::QueryResponse& page) {
        for (const std::uint64_t id : page.ids()) next_id += id == next_id ? 1 : 0;
        return true;
      }));
  EXPECT_EQ(next_id, 1'000'000);  // The last is the sky, which has no attributes.
}

TEST(Server, GivesTheSameHashOnAnyNumberOfThreads) {
  const auto hash_on = [](const std::string& threads) {
    const ServerProcess server({"--threads", threads});
    const Client client({server.address()});
    Must(client.CreateWorld(FromJson<v1::CreateWorldRequest>(R"({config: {
        schemas: {vital: {attributes: [{name: 'A'}]}, combat: {}, support: {}},
        regeneration_profiles: [{id: 'p', rules: [{target: 'A', rate_attribute: 'A'}]}],
        entity_configs: [{name: 'e', attributes: {}, regeneration: {profile: 'p'}, simulation_lod: {}}],
        entities: [{entity_config: 'e', count: 200000,
                    scatter: {x: {max: 50000}, attributes: [{attribute: 'A', max: 1}]}}],
        viewers: [{name: 'v'}]}})")));
    return Must(client.Step(FromJson<v1::StepRequest>("{frames: 10, with_hash: true}"))).hash();
  };
  const std::uint64_t hash = hash_on("1");
  EXPECT_NE(hash, 0);
  EXPECT_EQ(hash, hash_on("4"));
}

TEST(Server, AppliesEveryWriteOfManyClientsOnce) {
  const ServerProcess server({"--config", "config/minimal.yaml"});
  const Client client({server.address()});
  Must(client.Spawn(FromJson<v1::SpawnRequest>("{entity_config: 'troll'}")));
  const auto add_one = FromJson<v1::ModifyRequest>(
      "{ids: [1], add: [{attribute: 'RegenerationPower', values: [1]}]}");
  {
    std::vector<std::jthread> writers(8);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        for (int i = 0; i < 100; ++i) EXPECT_TRUE(client.Modify(add_one).ok());
      });
    }
  }
  const auto reply = Must(client.GetEntities(FromJson<v1::GetEntitiesRequest>("{ids: [1]}")));
  EXPECT_EQ(reply.entities(0).attributes().at("RegenerationPower"), 808);
  EXPECT_EQ(reply.header().sequence(), 801);
}

TEST(Server, RefusalWithHundredsOfProblemsStillReachesTheClient) {
  const ServerProcess server;
  v1::CreateWorldRequest request;
  for (int i = 0; i < 400; ++i) request.mutable_config()->add_entity_configs()->set_parent("ёж");
  EXPECT_THAT(Client({server.address()}).CreateWorld(request),
              IsInvalid("entity_configs[0].name", " more"));
}

TEST(Server, AnswersHealthChecks) {
  const ServerProcess server;
  grpc::ClientContext context;
  grpc::health::v1::HealthCheckResponse response;
  ASSERT_TRUE(
      grpc::health::v1::Health::NewStub(ChannelTo(server))->Check(&context, {}, &response).ok());
  EXPECT_EQ(response.status(), response.SERVING);
}

TEST(Server, DescribesItsServicesByReflection) {
  namespace reflection = grpc::reflection::v1alpha;
  const ServerProcess server;
  grpc::ClientContext context;
  const auto stub = reflection::ServerReflection::NewStub(ChannelTo(server));
  const auto stream = stub->ServerReflectionInfo(&context);
  for (const char* service : {"tickwell.v1.TickwellService", "grpc.health.v1.Health"}) {
    reflection::ServerReflectionRequest request;
    reflection::ServerReflectionResponse response;
    request.set_file_containing_symbol(service);
    ASSERT_TRUE(stream->Write(request) && stream->Read(&response));
    EXPECT_TRUE(response.has_file_descriptor_response()) << service;
  }
}

TEST(Server, TellsAnUnknownMethodFromAMalformedRequest) {
  const ServerProcess server;
  EXPECT_EQ(CallAnyMethod(server, "/tickwell.v1.TickwellService/Fly", ""), grpc::UNIMPLEMENTED);
  EXPECT_EQ(CallAnyMethod(server, "/tickwell.v1.TickwellService/GetWorld", "\x0a\x01\xff"),
            grpc::INVALID_ARGUMENT);
}

TEST(Server, FailsIfThePortIsTaken) {
  const ServerProcess first;
  const std::string port = first.address().substr(first.address().find(':'));
  for (const std::string& address : {first.address(), "localhost" + port}) {
    Process second("tickwell-server", {"--listen", address});
    EXPECT_EQ(second.Wait(), 1);
    EXPECT_THAT(second.err(), HasSubstr("already in use"));
  }
}

TEST(Server, FailsOnABadWorldFileOrFlag) {
  Process bad_file("tickwell-server", {"--listen", "127.0.0.1:0", "--config", "CMakePresets.json"});
  EXPECT_EQ(bad_file.Wait(), 1);
  EXPECT_THAT(bad_file.err(), HasSubstr("CMakePresets.json:2:3: error: unknown key `version`"));
  EXPECT_EQ(Process("tickwell-server", {"--threads", "0"}).Wait(), 2);
}

TEST(Server, StopsCleanlyOnASignalEvenDuringALongStep) {
  for (const int signal : {SIGINT, SIGTERM}) {
    ServerProcess server({"--config", "config/minimal.yaml"});
    const Client client({.address = server.address(), .retry_for = 0s});
    Must(client.CreateWorld(
        FromJson<v1::CreateWorldRequest>("{world: 'live', config: {clock: 'CLOCK_REALTIME'}}")));
    auto steps = std::async(std::launch::async, [&] {
      while (client.Step(FromJson<v1::StepRequest>("{frames: 10000000, delta: '0s'}")).ok()) {
      }
    });
    std::this_thread::sleep_for(50ms);
    server.Signal(signal);
    EXPECT_EQ(server.Wait(), 0) << server.err();
    steps.get();
  }
}

}  // namespace
}  // namespace tickwell
