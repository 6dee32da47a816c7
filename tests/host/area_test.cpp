#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "calls/calls_fixture.h"
#include "host/area_reader.h"
#include "host/host_fixture.h"
#include "support/messages.h"

namespace tickwell::host {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

// Ann and Bo stand at the origin with the viewer `eye`, and regenerate.
class Areas : public HostFixture {
 protected:
  Areas() {
    Must(Create("", calls::GameConfig()));
    Do("{update_viewers: {set: [{name: 'eye'}]}}");
  }

  void Do(const std::string& commands) {
    Must(Send<v1::ApplyRequest, v1::ApplyResponse>("{commands: [" + commands + "]}"));
  }

  AreaReader Open(const std::string& fields = "radius: 10") {
    return {*this, FromJson<v1::WatchAreaRequest>("{viewer: 'eye', " + fields + "}")};
  }

  Status EndOf(const std::string& fields) {
    AreaReader reader = Open(fields);
    reader.Read();
    return reader.end;
  }

  Status Reload(const std::string& config) {
    return Send<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(
        "{accept_loss: true, config: " + config + "}");
  }
};

TEST_F(Areas, StartWithEveryoneAndThenStaySilentUntilABound) {
  AreaReader reader = Open();
  EXPECT_THAT(reader.Read(), ElementsAre(IsMessage(R"({header: {sequence: 1, time: '0s'},
      reset: true, complete: true, ids: [1, 2], positions: {x: [0, 0], y: [0, 0], z: [0, 0]},
      columns: [{attribute: 'Health', values: [50, 50]}], rates: [{attribute: 'Health', values: [1, 1]}],
      entered: [{id: 1, entity_config: 'unit', key: 'ann'}, {id: 2, entity_config: 'unit', key: 'bo'}]})")));
  Do("{modify: {ids: [1], apply_effects: [{name: 'mark'}]}}, {move: {ids: [2], positions: {x: "
     "[0]}}},"
     "{step: {frames: 1499}}");
  EXPECT_THAT(reader.Read(), IsEmpty());
  EXPECT_EQ(reader.mirror.Value(1, "health", std::chrono::seconds(40)), 90);
  Do("{step: {}}");
  EXPECT_THAT(reader.Read().at(0).rates(0).values(), ElementsAre(0, 0));
  Do("{step: {delta: '999s'}}");
  EXPECT_THAT(reader.Read(), IsEmpty());
}

TEST_F(Areas, NameThoseWhoWalkOutAreLeftBehindOrDespawn) {
  Do("{spawn: {entity_config: 'unit', count: 2, positions: {x: [10, 10.001]}}}");
  AreaReader reader = Open();
  EXPECT_THAT(reader.Read().at(0).ids(), ElementsAre(1, 2, 3));
  Do("{move: {ids: [1], positions: {z: [1e9]}}}, {despawn: {ids: [2]}}");
  EXPECT_THAT(reader.Read().at(0).left(), ElementsAre(1, 2));
  Do("{update_viewers: {set: [{name: 'eye', position: {x: 20.0005}}]}}");
  const auto message = reader.Read().at(0);
  EXPECT_THAT(message.left(), ElementsAre(3));
  EXPECT_THAT(message.ids(), ElementsAre(4));
}

TEST_F(Areas, HearOfAnImportAndNothingOfARefusedBatch) {
  AreaReader reader = Open();
  reader.Read();
  EXPECT_FALSE((Send<v1::ApplyRequest, v1::ApplyResponse>(
                    "{commands: [{move: {ids: [1], positions: {x: [99]}}}, {despawn: {ids: [2]}}, "
                    "{despawn: {ids: [9]}}]}")
                    .ok()));
  EXPECT_THAT(reader.Read(), IsEmpty());
  v1::ExportEntitiesResponse exported;
  Must(Run(JobFor(FromJson<v1::ExportEntitiesRequest>("{ids: [1], despawn: true}"), exported)));
  EXPECT_THAT(reader.Read().at(0).left(), ElementsAre(1));
  v1::ImportEntitiesRequest request;
  v1::ImportEntitiesResponse imported;
  request.set_data(exported.data());
  Must(Run(JobFor(request, imported)));
  EXPECT_EQ(reader.Read().at(0).entered(0).key(), "ann");
}

TEST_F(Areas, GiveASlowReaderTheLatestStateAndHoldNoMoreForIt) {
  AreaReader reader = Open();
  reader.Read(/*pause=*/true);
  for (int i = 0; i < 400; ++i)
    Do(fmt::format("{{move: {{ids: [1, 2], positions: {{x: [{}, 0]}}}}}}", i % 2 == 0 ? 99 : 5));
  const auto messages = reader.Read();
  ASSERT_THAT(messages, SizeIs(1));
  EXPECT_THAT(messages[0].positions().x(), ElementsAre(5));
  EXPECT_THAT(messages[0].left(), IsEmpty());
}

TEST_F(Areas, KeepTheirIntervalAndTellOfProgress) {
  AreaReader reader = Open("radius: 10, interval: '1s', progress_interval: '3s'");
  reader.Read();
  for (const char* x : {"1", "2"})
    Do(std::string("{move: {ids: [1], positions: {x: [") + x + "]}}}");
  Pass(std::chrono::milliseconds(999));
  EXPECT_THAT(reader.Read(), IsEmpty());
  Pass(std::chrono::milliseconds(1));
  EXPECT_THAT(reader.Read().at(0).positions().x(), ElementsAre(2));
  Pass(std::chrono::milliseconds(2999));
  EXPECT_THAT(reader.Read(), IsEmpty());
  Pass(std::chrono::milliseconds(1));
  EXPECT_THAT(reader.Read(),
              ElementsAre(IsMessage("{header: {sequence: 3, time: '0s'}, complete: true}")));
}

TEST_F(Areas, TellHowFastTimePasses) {
  AreaReader reader = Open();
  reader.Read();
  Do("{set_clock: {clock: 'CLOCK_REALTIME', time_scale: 3}}");
  EXPECT_EQ(reader.Read().at(0).time_scale(), 3);
  Do("{pause: {}}");
  EXPECT_EQ(reader.Read().at(0).time_scale(), 0);
}

TEST_F(Areas, SplitALargeUpdateThatAMirrorShowsOnlyWhole) {
  Do("{spawn: {entity_config: 'unit', count: 60000}}");
  const auto messages = Open().Read();
  ASSERT_THAT(messages, SizeIs(2));
  AreaMirror mirror;
  for (const v1::WatchAreaResponse& message : messages) {
    EXPECT_LT(message.ByteSizeLong(), 4 << 20);
    EXPECT_FALSE(mirror.header());
    mirror.Apply(message);
  }
  EXPECT_THAT(mirror.Entities(), SizeIs(60'002));
  EXPECT_EQ(host_.Usage().at(0).area_rows, 60'002);
}

TEST_F(Areas, FollowANewConfigOrEndIfItLacksTheirNames) {
  Must(Reload(calls::GameConfig(", {name: 'Mana', initial: 7}")));
  AreaReader all = Open();
  AreaReader mana = Open("radius: 10, attributes: ['Mana']");
  all.Read();
  mana.Read();
  Must(Reload(calls::GameConfig(", {name: 'Rage', initial: 7}")));
  EXPECT_THAT(all.Read().at(0).ids(), ElementsAre(1, 2));
  EXPECT_EQ(all.mirror.Value(2, "Rage"), 7);
  EXPECT_EQ(all.mirror.Value(2, "Mana"), std::nullopt);
  mana.Read();
  EXPECT_THAT(mana.end, IsRefused(StatusCode::kFailedPrecondition, "new config", "`Mana`"));
}

TEST_F(Areas, EndWithTheirViewerOrTheirWorld) {
  for (const char* ending : {"{update_viewers: {remove: ['eye']}}", "{step: {delta: '5s'}}"}) {
    Do("{update_viewers: {set: [{name: 'eye', ttl: '5s'}]}}");
    AreaReader reader = Open();
    reader.Read();
    Do(ending);
    reader.Read();
    EXPECT_THAT(reader.end, IsRefused(StatusCode::kNotFound, "no viewer `eye`")) << ending;
  }
  Do("{update_viewers: {set: [{name: 'eye'}]}}");
  AreaReader reader = Open("radius: 10, interval: '60s'");
  reader.Read();
  Do("{despawn: {ids: [1]}}");
  Must(Delete(""));
  reader.Read();
  EXPECT_THAT(reader.end, IsRefused(StatusCode::kNotFound, "`default`"));
}

TEST_F(Areas, RefuseBadRequestsAndCrowds) {
  EXPECT_THAT(EndOf("radius: 0"), IsInvalid("radius"));
  EXPECT_THAT(EndOf("radius: 'NaN'"), IsInvalid("radius"));
  EXPECT_THAT(EndOf("radius: 1, interval: '-1s'"), IsInvalid("interval"));
  EXPECT_THAT(EndOf("radius: 1, entity_configs: ['unti']"), IsInvalid("did you mean `unit`"));
  for (const char* radius : {"1e-300", "1e40"})
    EXPECT_THAT(Open(std::string("radius: ") + radius).Read().at(0).ids(), ElementsAre(1, 2));
  AreaReader reader = Open();
  reader.Read();
  Do("{spawn: {entity_config: 'unit', count: 66000}}");
  reader.Read();
  EXPECT_THAT(reader.end, IsRefused(StatusCode::kResourceExhausted, "limit of 65536"));
}

TEST_F(Areas, OfManyViewersHaveEachEntityOnceAndGoOnAsViewersComeAndGo) {
  AreasReader reader(*this, FromJson<v1::WatchAreasRequest>("{viewer_prefix: 'p/', radius: 10}"));
  EXPECT_THAT(reader.Read().at(0).viewers(), IsEmpty());
  const auto after = [&](const std::string& commands) {
    Do(commands);
    return reader.Read().at(0);
  };
  auto message =
      after("{update_viewers: {set: [{name: 'p/1'}, {name: 'p/2', position: {x: 30}}]}}");
  EXPECT_THAT(message.entities().ids(), ElementsAre(1, 2));
  EXPECT_THAT(reader.mirror.Viewers(), ElementsAre("p/1", "p/2"));

  message = after("{update_viewers: {set: [{name: 'p/2'}]}}");
  EXPECT_THAT(message.entities().ids(), IsEmpty());
  EXPECT_THAT(message.viewers(), ElementsAre(IsMessage("{viewer: 'p/2', entered: [1, 2]}")));

  message = after("{modify: {ids: [1], add: [{attribute: 'Health', values: [-1]}]}}");
  EXPECT_THAT(message.entities().ids(), ElementsAre(1));
  EXPECT_THAT(message.viewers(), IsEmpty());

  message = after("{update_viewers: {remove: ['p/1']}}");
  EXPECT_THAT(message.entities().left(), IsEmpty());
  EXPECT_THAT(message.viewers(), ElementsAre(IsMessage("{viewer: 'p/1', gone: true}")));
  EXPECT_THAT(after("{update_viewers: {remove: ['p/2']}}").entities().left(), ElementsAre(1, 2));
}

TEST_F(Areas, OfManyViewersAreSplitToFitInMessages) {
  Do("{spawn: {entity_config: 'unit', count: 20000}}");
  for (int i = 0; i < 50; ++i)
    Do(fmt::format("{{update_viewers: {{set: [{{name: 'p/{}'}}]}}}}", i));
  AreasReader reader(*this, FromJson<v1::WatchAreasRequest>("{viewer_prefix: 'p/', radius: 10}"));
  const auto messages = reader.Read();
  EXPECT_GT(messages.size(), 1);
  for (const auto& message : messages) EXPECT_LT(message.ByteSizeLong(), 4 << 20);
  EXPECT_THAT(reader.mirror.IdsNear("p/49"), SizeIs(20'002));
}

TEST_F(Areas, HearOfAChangeToAWalkerThatStrayedWhileNobodyRead) {
  Must(Delete(""));
  Must(Create("", R"({schemas: {vital: {attributes: [{name: 'Gold'}]}, combat: {}, support: {}},
      entity_configs: [{name: 'unit', attributes: {}, movement: {speed: 1}}],
      entities: [{entity_config: 'unit', positions: {x: [-9]}, walk: {waypoints: [{x: [1000]}]}}],
      viewers: [{name: 'eye'}]})"));
  AreaReader reader = Open();
  reader.Read(/*pause=*/true);
  Do("{step: {delta: '100s'}}");
  Do("{modify: {ids: [1], add: [{attribute: 'Gold', values: [5]}]}}");
  Do("{update_viewers: {set: [{name: 'eye', position: {x: 91}}]}}");
  reader.Read();
  EXPECT_EQ(reader.mirror.Value(1, "Gold"), 5);
}

TEST_F(Areas, LoseAWalkerThatAnAuraSpeedsAwayAndStopsWithinOneFrame) {
  Must(Delete(""));
  Must(Create("", R"({schemas: {vital: {attributes: [{name: 'Speed'}]}, combat: {}, support: {}},
      effects: [{name: 'wind', aura: {effect: 'blown', radius: 50}},
                {name: 'blown', modifiers: [{target: 'Speed', value_bonus: 100}]}],
      entity_configs: [{name: 'leaf', attributes: {}, movement: {speed_attribute: 'Speed'}},
                       {name: 'fan', effects: ['wind']}],
      entities: [{entity_config: 'leaf', walk: {waypoints: [{x: [1000]}]}}, {entity_config: 'fan'}],
      viewers: [{name: 'eye'}]})"));
  AreaReader reader = Open();
  EXPECT_THAT(reader.Read().at(0).ids(), ElementsAre(1));
  Do("{step: {delta: '1s'}}");
  EXPECT_THAT(reader.Read().at(0).left(), ElementsAre(1));
}

TEST(AreaMemory, CountsTowardTheLimitUntilTheStreamEnds) {
  FakeClock clock;
  TestHost server(clock, nullptr, {}, {.memory = 8 << 20});
  Must(server.Create("", calls::GameConfig()));
  Must(server.Send<v1::ApplyRequest, v1::ApplyResponse>(
      "{commands: [{update_viewers: {set: [{name: 'eye'}]}}, {spawn: {entity_config: 'unit', "
      "count: 10000}}]}"));
  const auto request = FromJson<v1::WatchAreaRequest>("{viewer: 'eye', radius: 1}");
  for (int round = 0; round < 2; ++round) {
    AreaReader first(server, request);
    AreaReader second(server, request);
    EXPECT_THAT(first.Read(), SizeIs(1));
    second.Read();
    EXPECT_THAT(second.end, IsRefused(StatusCode::kResourceExhausted, "--max-memory"));
  }
}

}  // namespace
}  // namespace tickwell::host
