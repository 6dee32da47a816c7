// Schedule, Rewind and at_tick on a stored world.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "host/area_reader.h"
#include "host/storage_fixture.h"
#include "reference/random_world.h"
#include "support/messages.h"
#include "support/property.h"

namespace tickwell::host {
namespace {

using namespace std::chrono_literals;
using reference::Pick;
using reference::PickOne;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum StatusCode;

std::string DuelConfig(const std::string& more = "rewind_ticks: 4") {
  return "{" + more + R"(, tick_rate: 10, seed: 3,
    schemas: {vital: {attributes: [{name: 'Gold', initial: 10}, {name: 'Heat'}, {name: 'Ash'}]},
              combat: {}, support: {}},
    regeneration_profiles: [{id: 'p', rules: [{target: 'Heat', constant_rate: 1},
                                              {target: 'Ash', rate_attribute: 'Heat'}]}],
    effects: [{name: 'dig', duration: '0.5s', every: '0.15s',
               on_pulse: [{chance: 0.5, add: [{attribute: 'Gold', amount: 1}]}]},
              {name: 'fire', duration: '0.7s', aura: {effect: 'warm', radius: 3}},
              {name: 'warm', modifiers: [{target: 'Heat', rate_bonus: 5}]}],
    entity_configs: [
      {name: 'unit', attributes: {}, movement: {speed: 8},
       thresholds: [{name: 'poor', attribute: 'Gold', below: 5},
                    {name: 'broke', attribute: 'Gold', below: -5, despawn: true}]},
      {name: 'stove', parent: 'unit', regeneration: {profile: 'p'},
       simulation_lod: {variable_ticking: true, spread: true, high: {distance: 2},
                        medium: {distance: 4, tick_interval: '0.3s'}, low: {distance: 6},
                        off: {policy: 'OFF_POLICY_FREEZE'}}}],
    entities: [{entity_config: 'unit', keys: ['ann', 'bo']}], viewers: [{name: 'eye', follow: 1}]})";
}

std::string Gold(const char* how, int amount, int id = 1) {
  return fmt::format("{{modify: {{ids: [{}], {}: [{{attribute: 'Gold', values: [{}]}}]}}}}", id,
                     how, amount);
}

std::string Scheduling(std::uint64_t tick, const std::string& key, const std::string& commands) {
  return fmt::format("{{schedule: {{tick: {}, key: '{}', commands: [{}]}}}}", tick, key, commands);
}

class Lockstep : public StorageFixture {
 protected:
  void Begin(const std::string& more = "rewind_ticks: 4") {
    Start(policy_);
    Must(server_->Create("", DuelConfig(more)));
  }

  template <typename Response, typename Request>
  Result<Response> Ask(const Request& request) {
    Response response;
    TICKWELL_RETURN_IF_ERROR(server_->Run(JobFor(request, response), request.world()));
    return response;
  }

  Status Do(const std::string& commands, const std::string& more = "") {
    return server_->Send<v1::ApplyRequest, v1::ApplyResponse>("{" + more + "commands: [" +
                                                              commands + "]}");
  }
  Status Schedule(std::uint64_t tick, const std::string& key, const std::string& commands) {
    return Do(Scheduling(tick, key, commands));
  }
  Status Rewind(std::uint64_t tick, const std::string& more = "") {
    return server_->Send<v1::RewindRequest, v1::RewindResponse>(
        fmt::format("{{{}tick: {}}}", more, tick));
  }
  v1::StepResponse Step(int frames = 1) {
    return Must(Ask<v1::StepResponse>(
        FromJson<v1::StepRequest>(fmt::format("{{with_hash: true, frames: {}}}", frames))));
  }
  std::uint64_t Hash() { return server_->GetWorld().hash(); }

  std::vector<std::string> Waiting(const std::string& world = "") {
    auto request = FromJson<v1::ListScheduledRequest>("{page_size: 2, world: '" + world + "'}");
    std::vector<std::string> all;
    do {
      const auto page = Must(Ask<v1::ListScheduledResponse>(request));
      for (const auto& one : page.scheduled())
        all.push_back(fmt::format("{} {}", one.tick(), one.key()));
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    EXPECT_EQ(server_->GetWorld(world).scheduled_count(), all.size());
    return all;
  }

  Result<std::uint64_t> Fork(const std::string& name, const std::string& more = "") {
    const auto request =
        FromJson<v1::ForkWorldRequest>("{new_world: '" + name + "', " + more + "}");
    v1::ForkWorldResponse response;
    TICKWELL_RETURN_IF_ERROR(server_->Await(
        [&](const Done& done) { server_->host_.ForkWorld(request, response, done); }));
    return response.hash();
  }
  Result<std::uint64_t> HashAt(std::uint64_t tick) {
    TICKWELL_ASSIGN_OR_RETURN(const std::uint64_t hash,
                              Fork("past", fmt::format("at_tick: {}", tick)));
    Must(server_->Delete("past"));
    return hash;
  }

  StoragePolicy policy_{.snapshot_bytes = 600};
};

TEST_F(Lockstep, RunsATicksKeysInTheOrderOfTheirBytesJustBeforeItsFrame) {
  Begin();
  Must(Fork("by-hand"));
  const std::uint64_t hash = Hash();
  Must(Schedule(2, "é", Gold("add", 1)));
  Must(Schedule(2, "a", Gold("set", 99)));
  Must(Schedule(2, "a", Gold("set", 3)));
  Must(Schedule(2, "Z", Gold("set", 50)));
  Must(Schedule(3, "gone", Gold("set", 7)));
  Must(Schedule(3, "gone", ""));
  EXPECT_THAT(Waiting(), ElementsAre("2 Z", "2 a", "2 é"));
  EXPECT_EQ(Hash(), hash);

  Step();
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 10);
  const v1::StepResponse step = Step(2);
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 4);
  ASSERT_EQ(step.events_size(), 1);
  EXPECT_EQ(step.events(0).tick(), 1);
  EXPECT_TRUE(step.events(0).by_call());
  EXPECT_THAT(Waiting(), IsEmpty());

  Must(Do("{step: {}}", "world: 'by-hand', "));
  Must(Do(Gold("set", 4) + ", {step: {frames: 2}}", "world: 'by-hand', expect_tick: 1, "));
  EXPECT_EQ(server_->GetWorld("by-hand").hash(), step.hash());
}

TEST_F(Lockstep, RunsScheduledCommandsOnTheRealTimeClockToo) {
  Begin();
  Must(Schedule(2, "", Gold("set", 3)));
  Must(Fork("live", "clock: 'CLOCK_REALTIME'"));
  server_->Pass(100ms, 3);
  const std::uint64_t hash = Step(3).hash();
  EXPECT_EQ(server_->GetWorld("live").hash(), hash);
  LosePowerAndStart();
  EXPECT_EQ(server_->GetWorld("live").hash(), hash);
}

TEST_F(Lockstep, RefusesWhatCannotBeScheduled) {
  Begin();
  Step(2);
  EXPECT_THAT(Schedule(2, "a", Gold("set", 1)), IsRefused(kFailedPrecondition, "tick: 2 has come"));
  EXPECT_THAT(Schedule(3, std::string(129, 'k'), ""), IsRefused(kInvalidArgument, "key: its 129"));
  for (const std::string& command :
       {std::string("{step: {}}"), std::string("{pause: {}}"), std::string("{}"),
        std::string("{export_entities: {}}"), Scheduling(9, "a", "")})
    EXPECT_THAT(Schedule(3, "a", command), IsRefused(kInvalidArgument, "cannot be scheduled"));
  EXPECT_THAT(Schedule(3, "a", "{despawn: {world: 'b'}}"), IsRefused(kInvalidArgument, "`world`"));
  EXPECT_THAT(Do("", "expect_tick: 0, "), IsRefused(kFailedPrecondition, "is at tick 2"));
  EXPECT_THAT(Waiting(), IsEmpty());
}

TEST_F(Lockstep, TakesBackTheSchedulingOfARefusedBatch) {
  Begin();
  Must(Schedule(1, "a", Gold("set", 6)));
  EXPECT_THAT(Do(Scheduling(1, "a", "") + "," + Scheduling(1, "b", Gold("set", 7)) + "," +
                 Gold("set", 1, 9)),
              IsRefused(kNotFound, "commands[2]"));
  EXPECT_THAT(Waiting(), ElementsAre("1 a"));
}

TEST_F(Lockstep, BoundsWhatIsWaiting) {
  Begin();
  auto request = FromJson<v1::ScheduleRequest>("{tick: 1, commands: [{import_entities: {}}]}");
  std::string& data = *request.mutable_commands(0)->mutable_import_entities()->mutable_data();
  data.resize(2 << 20);
  calls::WorldState state = Must(calls::CreateWorldState("", {}, {}));
  v1::ScheduleResponse response;
  EXPECT_THAT(JobFor(request, response)(state), IsRefused(kResourceExhausted, "limit of 2 MiB"));
  data.resize(2'090'000);
  for (std::uint64_t tick = 1; tick <= 32; request.set_tick(++tick))
    Must(JobFor(request, response)(state));
  EXPECT_THAT(JobFor(request, response)(state), IsRefused(kResourceExhausted, "64 MiB"));
  request.set_tick(32);
  Must(JobFor(request, response)(state));
}

TEST_F(Lockstep, RaisesAnEventForARefusedTransactionAndRunsTheRest) {
  Begin();
  Must(Schedule(1, "a", Gold("set", 1) + "," + Gold("set", 1, 9)));
  Must(Schedule(1, "b", Gold("add", 2)));
  const v1::StepResponse step = Step();
  EXPECT_EQ(server_->ValueOf(1, "Gold"), 12);
  EXPECT_THAT(step.events(), IsEmpty());
  ASSERT_EQ(step.refusals_size(), 1);
  EXPECT_EQ(step.refusals(0).key(), "a");
  EXPECT_THAT(step.refusals(0).reason(), HasSubstr("commands[1]: ids[0]: entity 9 does not exist"));
  for (int i = 0; i < 20; ++i) Step();
  LosePowerAndStart();
  EXPECT_THAT(
      Must(server_->Peek("{cursor: 'oldest', types: ['EVENT_TYPE_REFUSED'], ids: [2]}")).events(),
      ElementsAre(testing::Property(&v1::Event::reason, step.refusals(0).reason())));
}

TEST_F(Lockstep, ReplaysARefusalByALimitThatItNoLongerHas) {
  server_ = std::make_unique<TestHost>(clock_, Must(journal::DataDirectory::Open(files_, "data")),
                                       StoragePolicy(), calls::Limits{.entities = 3});
  Must(server_->host_.OpenStoredWorlds());
  Must(server_->Create("", DuelConfig()));
  Must(Schedule(1, "a", "{spawn: {entity_config: 'unit', count: 2}}"));
  const v1::StepResponse step = Step();
  EXPECT_THAT(step.refusals(0).reason(), HasSubstr("--max-entities"));
  LosePowerAndStart();
  EXPECT_EQ(Hash(), step.hash());
}

TEST_F(Lockstep, RunsScheduledCommandsOnceInAFrameThatTakesManySlices) {
  Start();
  Must(server_->Create("", SwingingConfig(3)));
  Must(Fork("by-hand"));
  const std::string spawn = "{spawn: {entity_config: 'unit'}}";
  Must(Schedule(1, "a", spawn));
  Must(server_->Step("{delta: '200000s'}"));
  Must(Do(spawn + ", {step: {delta: '200000s'}}", "world: 'by-hand', "));
  EXPECT_EQ(Hash(), server_->GetWorld("by-hand").hash());
}

TEST_F(Lockstep, RewindPutsBackStateIdsAndScheduledCommandsButNotTheSequence) {
  Begin();
  const v1::StepResponse first = Step();
  Must(Schedule(2, "a", "{spawn: {entity_config: 'stove', keys: ['k']}}"));
  Must(Schedule(9, "b", Gold("set", 1)));
  const std::uint64_t third = Step(2).hash();
  Must(Do("{despawn: {ids: [1, 2]}}, {pause: {}}"));
  const std::uint64_t sequence = server_->GetWorld().header().sequence();

  Must(Rewind(1, "request_id: 'r', "));
  EXPECT_EQ(Hash(), first.hash());
  EXPECT_EQ(server_->GetWorld().header().sequence(), sequence + 1);
  EXPECT_THAT(Waiting(), ElementsAre("2 a", "9 b"));
  EXPECT_EQ(Step(2).hash(), third);
  Must(Rewind(1, "request_id: 'r', "));
  EXPECT_EQ(Hash(), third);
}

TEST_F(Lockstep, RefusesARewindThatIsOutOfReach) {
  Begin();
  Step(6);
  EXPECT_THAT(Rewind(7), IsRefused(kFailedPrecondition, "is at tick 6"));
  EXPECT_THAT(Rewind(1), IsRefused(kFailedPrecondition, "the earliest is 2"));
  EXPECT_THAT(Do("{rewind: {tick: 5}}, {step: {}}"), IsRefused(kInvalidArgument, "only command"));
  Must(Do("{rewind: {tick: 2}}"));
  EXPECT_EQ(server_->GetWorld().earliest_rewind_tick(), 2);

  const auto reload = [&](const std::string& more) {
    Must(server_->Send<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(
        "{config: " + DuelConfig(more) + "}"));
  };
  const std::uint64_t hash = Hash();
  reload("rewind_ticks: 8");
  EXPECT_EQ(Hash(), hash);
  EXPECT_THAT(Rewind(2), IsRefused(kFailedPrecondition, "since the last UpdateConfig"));
  Step(2);
  Must(Rewind(3));
  reload("rewind_ticks: 0");
  EXPECT_THAT(Rewind(3), IsRefused(kFailedPrecondition, "`rewind_ticks` is 0"));
}

TEST_F(Lockstep, TellsEveryWatcherWhichEventsAreVoid) {
  Begin();
  Step();
  Must(Do(Gold("set", 1)));
  Must(Rewind(1));
  const auto events =
      Must(server_->Peek("{cursor: 'oldest', ids: [1], thresholds: ['poor']}")).events();
  ASSERT_EQ(events.size(), 2);
  EXPECT_TRUE(events[0].by_call());
  EXPECT_EQ(events[0].tick(), 1);
  EXPECT_EQ(events[1].type(), v1::EVENT_TYPE_REWOUND);
  EXPECT_EQ(events[1].tick(), 1);
}

TEST_F(Lockstep, SendsAWatchedEntityAgainThatARewindBringsBack) {
  Begin();
  const auto stream =
      Must(server_->host_.Watch(FromJson<v1::WatchRequest>("{ids: [2], with_state: true}")));
  v1::WatchResponse message;
  const auto next = [&] {
    Must(server_->Await([&](const Done& done) { stream->Next(message, done); }));
  };
  next();
  Must(Do("{despawn: {ids: [2]}}"));
  next();
  Must(Rewind(0));
  next();
  EXPECT_EQ(message.events(0).type(), v1::EVENT_TYPE_REWOUND);
  EXPECT_EQ(message.entities(0).key(), "bo");
}

TEST_F(Lockstep, KeepsAnAreaOpenWhoseViewerIsRewoundAndTellsItOfAReusedId) {
  Begin();
  Must(Schedule(1, "a", "{update_viewers: {set: [{name: 'late'}]}}"));
  Step();
  Must(Do("{spawn: {entity_config: 'unit'}}"));
  AreaReader late(*server_, FromJson<v1::WatchAreaRequest>("{viewer: 'late', radius: 5}"));
  AreaReader slow(*server_, FromJson<v1::WatchAreaRequest>("{viewer: 'eye', radius: 5}"));
  late.Read();
  slow.Read(/*pause=*/true);
  Must(Rewind(0));
  late.Read();
  EXPECT_THAT(late.mirror.Entities(), IsEmpty());

  Must(Do("{spawn: {entity_config: 'stove'}}, {step: {}}"));
  for (AreaReader* reader : {&late, &slow}) {
    reader->Read();
    Must(reader->end);
    EXPECT_EQ(reader->mirror.Entities().at(2).entity_config, "stove");
  }
}

TEST_F(Lockstep, ForksThePastAsFarBackAsTheJournalReaches) {
  Begin("rewind_ticks: 0");
  std::vector<std::uint64_t> hashes = {Hash()};
  for (int i = 0; i < 30; ++i) {
    Must(Do(Gold("add", 1)));
    hashes.push_back(Step().hash());
  }
  Must(Fork("frame-by-frame"));
  Step(3);
  Must(Do(Gold("add", 1)));
  Must(server_->Step("{world: 'frame-by-frame', frames: 2}"));
  EXPECT_EQ(Must(HashAt(32)), server_->GetWorld("frame-by-frame").hash());
  for (std::uint64_t tick = 0; tick < hashes.size(); ++tick)
    EXPECT_EQ(Must(HashAt(tick)), hashes[tick]);
  EXPECT_THAT(HashAt(34), IsRefused(kFailedPrecondition, "has not come"));

  const std::uint64_t identity = server_->GetWorld().identity();
  EXPECT_EQ(server_->GetWorld().earliest_past_tick(), 0);
  Must(Fork("kept", "at_tick: 7"));
  LosePowerAndStart({.snapshot_bytes = 1, .history_bytes = 0});
  EXPECT_THAT(server_->GetWorld("kept").origin(),
              IsMessage(fmt::format("{{world: 'default', tick: 7, identity: '{}'}}", identity)));
  EXPECT_EQ(server_->GetWorld().identity(), identity);
  EXPECT_NE(server_->GetWorld("kept").identity(), identity);
  Step();
  const std::uint64_t earliest = server_->GetWorld().earliest_past_tick();
  Must(HashAt(earliest));
  EXPECT_THAT(HashAt(earliest - 1), IsRefused(kFailedPrecondition, "further back"));
  EXPECT_THAT(HashAt(7), IsRefused(kFailedPrecondition, "further back than the world's history"));
}

TEST_F(Lockstep, ForksThePastOfAWorldInMemoryAsFarAsItCanRewind) {
  server_ = std::make_unique<TestHost>(clock_);
  Must(server_->Create("", DuelConfig()));
  const std::uint64_t second = Step(2).hash();
  Must(Do(Gold("add", 1)));
  Step(4);
  EXPECT_EQ(Must(HashAt(2)), second);
  EXPECT_THAT(HashAt(1), IsRefused(kFailedPrecondition, "which starts at 2"));
}

std::string RandomInput() {
  const std::string who = fmt::format("ids: [{}]", Pick(1, 7));
  const std::string place = fmt::format("{{x: [{}], y: [{}]}}", Pick(-6, 7), Pick(-2, 3));
  return PickOne<std::string>({
      Gold("add", Pick(-9, 4), Pick(1, 7)),
      "{spawn: {entity_config: 'stove', positions: " + place + "}}",
      "{spawn: {entity_config: 'unit', keys: ['bo']}}",
      "{despawn: {" + who + "}}",
      "{modify: {" + who + ", apply_effects: [{name: '" + PickOne<std::string>({"dig", "fire"}) +
          "'}]}}",
      "{move: {" + who + ", positions: " + place + "}}",
      "{walk: {" + who + ", waypoints: [" + place + "]}}",
      "{pin_lod: {" + who + ", lod: 'LOD_MEDIUM'}}",
      "{update_viewers: {set: [{name: 'guest', ttl: '0.25s'}]}}",
  });
}

// A sync test: after every frame it goes back and runs the frames again, which must give the hashes
// of a world in memory that never does.
TEST_F(Lockstep, AgreesWithAWorldThatNeverRewindsThroughKills) {
  Begin();
  CheckProperty(
      [&] {
        Must(server_->Delete(""));
        Must(server_->Create("", DuelConfig()));
        TestHost straight(clock_);
        Must(straight.Create("", DuelConfig("rewind_ticks: 0")));
        std::vector<std::uint64_t> hashes = {Hash()};
        for (int tick = 1; tick <= 16; ++tick) {
          const std::string inputs =
              Scheduling(static_cast<std::uint64_t>(tick), "b", RandomInput()) + "," +
              Scheduling(static_cast<std::uint64_t>(tick), "a",
                         RandomInput() + "," + RandomInput());
          Must(straight.Send<v1::ApplyRequest, v1::ApplyResponse>("{commands: [" + inputs +
                                                                  ", {step: {}}]}"));
          hashes.push_back(straight.GetWorld().hash());
          // Its inputs come after the frame.
          Step();
          std::ignore = Do(RandomInput());
          if (Pick(0, 4) == 0) LosePowerAndStart(policy_);
          auto at = static_cast<std::size_t>(Pick(std::max(tick - 4, 0), tick));
          Must(Rewind(at));
          if (Pick(0, 4) == 0) LosePowerAndStart(policy_);
          RC_ASSERT(Hash() == hashes[at]);
          Must(Do(inputs));
          while (++at < hashes.size()) RC_ASSERT(Step().hash() == hashes[at]);
        }
        const auto past = static_cast<std::size_t>(Pick(0, 17));
        RC_ASSERT(Must(HashAt(past)) == hashes[past]);
      },
      0.1);
}

}  // namespace
}  // namespace tickwell::host
