// Watches and retries over real connections.
#include <gmock/gmock.h>

#include <csignal>
#include <cstdint>
#include <string>
#include <vector>

#include "end_to_end/flaky_proxy.h"
#include "end_to_end/process.h"
#include "support/messages.h"
#include "support/status_matchers.h"
#include "tickwell/client.h"

namespace tickwell {
namespace {

class Streams : public testing::Test {
 protected:
  // Entities that starve after a second, and are then removed.
  void CreateWorld(int entities) {
    Must(direct_.CreateWorld(FromJson<v1::CreateWorldRequest>(R"({config: {
        schemas: {vital: {attributes: [{name: 'Hunger', initial: 1}]}, combat: {}, support: {}},
        regeneration_profiles: [{id: 'p', rules: [{target: 'Hunger', constant_rate: -1}]}],
        entity_configs: [{name: 'e', attributes: {}, regeneration: {profile: 'p'},
                          thresholds: [{name: 'starved', attribute: 'Hunger', at_most: 0, despawn: true}]}],
        entities: [{entity_config: 'e', count: )" + std::to_string(entities) +
                                                              "}]}}")));
  }

  void Step() { Must(direct_.Step(FromJson<v1::StepRequest>("{delta: '1s'}"))); }

  ServerProcess server_;
  Client direct_{{server_.address()}};
};

TEST_F(Streams, AMillionEntitiesStarvingInOneFrameAllReachTheReader) {
  CreateWorld(1'000'000);
  std::uint64_t next_id = 1;
  Must(direct_.Watch({}, [&](const v1::WatchResponse& message) {
    if (message.header().tick() == 0) Step();
    for (const v1::Event& event : message.events()) {
      if (event.id() != next_id++) return false;
    }
    // Life goes on meanwhile.
    Must(direct_.Spawn(FromJson<v1::SpawnRequest>("{entity_config: 'e'}")));
    return next_id <= 1'000'000;
  }));
  EXPECT_EQ(next_id, 1'000'001);
}

TEST_F(Streams, ClientRetriesAChangeWhoseReplyWasLostAndItIsAppliedOnce) {
  CreateWorld(1);
  FlakyProxy proxy(server_.address());
  proxy.CutAt("Hunger");
  const auto reply =
      Must(Client({proxy.address()})
               .Modify(FromJson<v1::ModifyRequest>("{ids: [1], add: [{attribute: 'Hunger', values: "
                                                   "[5]}], return_attributes: ['Hunger']}")));
  EXPECT_EQ(proxy.cuts(), 1);
  EXPECT_EQ(reply.columns(0).values(0), 6);
  EXPECT_EQ(Must(direct_.GetWorld({})).header().sequence(), 1);
}

TEST_F(Streams, ClientResumesAWatchWithoutAGapOrARepeat) {
  CreateWorld(1);
  FlakyProxy proxy(server_.address());
  std::vector<std::uint64_t> ids;
  Must(Client({proxy.address()}).Watch({}, [&](const v1::WatchResponse& message) {
    for (const v1::Event& event : message.events()) ids.push_back(event.id());
    if (ids.size() == 3) return false;
    proxy.CutAt("starved");
    Step();
    Must(direct_.Spawn(FromJson<v1::SpawnRequest>("{entity_config: 'e'}")));
    return true;
  }));
  EXPECT_THAT(ids, testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(proxy.cuts(), 3);
}

TEST_F(Streams, ReaderThatNeverReadsStallsNeitherFramesNorShutdown) {
  CreateWorld(500'000);
  const Client client({.address = server_.address(), .retry_for = {}});
  const Status outcome = client.Watch({}, [&](const v1::WatchResponse& message) {
    if (message.header().tick() > 0) return true;
    for (int frame = 0; frame < 50; ++frame) Step();
    server_.Signal(SIGTERM);
    EXPECT_EQ(server_.Wait(), 0);
    return true;
  });
  EXPECT_THAT(outcome, IsRefused(StatusCode::kUnavailable));
}

}  // namespace
}  // namespace tickwell
