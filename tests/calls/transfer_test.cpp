#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xxhash.h>

#include <cstring>
#include <string>
#include <vector>

#include "calls/calls_fixture.h"
#include "engine/engine.h"
#include "stored/export_data.h"
#include "stored/records.h"
#include "support/messages.h"
#include "tickwell/v1/transfer.pb.h"
#include "worldfile/text_file.h"
#include "worldfile/world_file.h"

namespace tickwell::calls {
namespace {

using testing::ElementsAre;

class Transfer : public testing::Test {
 protected:
  Transfer() { abroad_.Apply("{despawn: {select: {all: true}}}"); }

  Result<v1::ExportEntitiesResponse> Export(const std::string& json) {
    return home_.Call<v1::ExportEntitiesResponse>(FromJson<v1::ExportEntitiesRequest>(json));
  }

  // A refusal must change nothing.
  static Result<v1::ImportEntitiesResponse> Import(CalledWorld& world, const std::string& data,
                                                   const std::string& json = "{}") {
    auto request = FromJson<v1::ImportEntitiesRequest>(json);
    request.set_data(data);
    const std::pair before(StateHash(world.world), world.sequence);
    auto reply = world.Call<v1::ImportEntitiesResponse>(request);
    EXPECT_EQ(before == std::pair(StateHash(world.world), world.sequence), !reply.ok());
    return reply;
  }

  static v1::Entity EntityIn(CalledWorld& world, const std::string& key) {
    const auto request = FromJson<v1::GetEntitiesRequest>("{keys: ['" + key + "']}");
    return Must(world.Call<v1::GetEntitiesResponse>(request)).entities(0);
  }

  CalledWorld home_;
  CalledWorld abroad_;
};

TEST_F(Transfer, WithoutDespawnIsAReadAndKeepsTheOrderThatWasGiven) {
  home_.Apply("{spawn: {entity_config: 'rock', keys: ['stone']}}");
  const auto reply = Must(Export("{ids: [2, 3, 2], keys: ['ann'], request_id: 'r'}"));
  EXPECT_THAT(reply.ids(), ElementsAre(2, 3, 1));
  EXPECT_EQ(home_.sequence, 1);
  EXPECT_THAT(Must(Import(abroad_, reply.data())),
              IsMessage("{header: {sequence: 2, time: '0s'}, first_id: 3, count: 3}"));
  EXPECT_EQ(EntityIn(abroad_, "bo").id(), 3);
  EXPECT_EQ(EntityIn(abroad_, "stone").id(), 4);
  EXPECT_EQ(EntityIn(abroad_, "ann").id(), 5);
}

TEST_F(Transfer, WithDespawnIsOneChangeWhoseRetryGivesTheSameData) {
  const std::string request = "{select: {keys: ['ann']}, despawn: true, request_id: 'r'}";
  const std::string data = Must(Export(request)).data();
  EXPECT_EQ(home_.world.entity_count(), 1);
  EXPECT_EQ(Must(Export(request)).data(), data);
  EXPECT_EQ(home_.sequence, 1);
}

TEST_F(Transfer, TimeThatWasOwedPassesAtHomeWithItsEvents) {
  home_.Apply(R"({spawn: {entity_config: 'scout', count: 2}},
      {modify: {ids: [4], apply_effects: [{name: 'poison'}]}}, {step: {delta: '60s'}})");
  const auto reply = Must(Export("{ids: [3, 4], despawn: true}"));
  EXPECT_THAT(reply.ids(), ElementsAre(3));
  EXPECT_THAT(reply.skipped().ids(), ElementsAre(4));
  std::vector<std::string> told;
  for (const Event& event : home_.world.events()) told.push_back(event.threshold.text());
  EXPECT_THAT(told, ElementsAre("full", "", "dead", "dead"));
  EXPECT_EQ(Must(Import(abroad_, reply.data())).event_count(), 0);
}

TEST_F(Transfer, ElapsedTimeRaisesEventsInThePastAndMayKill) {
  home_.Apply("{modify: {keys: ['bo'], apply_effects: [{name: 'poison'}]}}");
  const auto reply =
      Must(Import(abroad_, Must(Export("{ids: [1, 2]}")).data(), "{elapsed: '60s'}"));
  ASSERT_EQ(reply.events_size(), 2);
  EXPECT_THAT(reply.events(0), IsMessage(R"({id: 3, key: 'ann', entity_config: 'unit',
      type: 'EVENT_TYPE_THRESHOLD', threshold: 'full', entered: true, value: 100, time: '-10s', by_call: true})"));
  EXPECT_THAT(reply.despawned().ids(), ElementsAre(4));
  EXPECT_EQ(abroad_.world.entity_count(), 1);
  EXPECT_EQ(abroad_.world.events().front().type, EventType::kSpawned);
  EXPECT_EQ(abroad_.world.events().back().type, EventType::kDespawned);
}

TEST_F(Transfer, ElapsedTimeIsExactPastTheLimitOfAnUpdateOrElseRefused) {
  std::string config = GameConfig(", {name: 'Beats'}");
  const std::string nothing = "'Health', amount: 0";
  config.replace(config.find(nothing), nothing.size(), "'Beats', amount: 1");
  home_ = CalledWorld(config);
  home_.Apply("{modify: {ids: [1], apply_effects: [{name: 'hum'}]}}");
  const std::string data = Must(Export("{ids: [1], despawn: true}")).data();
  EXPECT_THAT(Import(home_, data, "{elapsed: '-1s'}"), IsInvalid("elapsed"));
  Must(Import(home_, data, "{elapsed: '1100s'}"));
  EXPECT_EQ(EntityIn(home_, "ann").attributes().at("Beats"), 1'100'000);
}

TEST_F(Transfer, AnotherConfigMigratesOrRefusesWithTheReason) {
  CalledWorld richer(GameConfig(", {name: 'Mana', initial: 7}"));
  richer.Apply("{despawn: {select: {all: true}}}");
  Must(Import(richer, Must(Export("{keys: ['ann']}")).data()));
  EXPECT_EQ(EntityIn(richer, "ann").attributes().at("Mana"), 7);

  home_ = std::move(richer);
  const std::string data = Must(Export("{keys: ['ann']}")).data();
  EXPECT_THAT(Import(abroad_, data),
              IsRefused(StatusCode::kFailedPrecondition, "`Mana` is dropped", "accept_loss"));
  EXPECT_EQ(Must(Import(abroad_, data, "{accept_loss: true}")).losses_size(), 1);
  CalledWorld empty("{}");
  EXPECT_THAT(Import(empty, data, "{accept_loss: true}"),
              IsRefused(StatusCode::kFailedPrecondition, "has no entity config `unit`"));
}

TEST_F(Transfer, ATakenKeyIsRefused) {
  home_.Apply("{spawn: {entity_config: 'unit'}}");
  EXPECT_THAT(Import(home_, Must(Export("{ids: [3, 2]}")).data()),
              IsRefused(StatusCode::kAlreadyExists, "entity 2", "`bo`"));
}

TEST_F(Transfer, EveryDamagedOrMissingByteIsNoticed) {
  const std::string data = Must(Export("{ids: [1]}")).data();
  for (std::size_t i = 0; i < data.size(); ++i) {
    std::string damaged = data;
    damaged[i] ^= 0x10;
    ASSERT_THAT(Import(abroad_, damaged), IsRefused(StatusCode::kDataLoss, "data: ")) << i;
    ASSERT_FALSE(Import(abroad_, data.substr(0, i)).ok()) << i;
  }
  EXPECT_THAT(Import(abroad_, data + data), IsRefused(StatusCode::kDataLoss));
  EXPECT_THAT(Import(abroad_, stored::FileHeader(stored::FileKind::kSnapshot)),
              IsRefused(StatusCode::kDataLoss, "it is a snapshot"));
}

TEST_F(Transfer, ALaterVersionIsRefusedAsSuch) {
  std::string data = Must(Export("{ids: [1]}")).data();
  ++data[8];
  const auto check = static_cast<std::uint32_t>(XXH3_64bits(data.data(), 12));
  std::memcpy(&data[12], &check, sizeof(check));
  EXPECT_THAT(Import(abroad_, data),
              IsRefused(StatusCode::kFailedPrecondition, "use a newer Tickwell"));
}

TEST_F(Transfer, OversizedDataIsRefusedOnBothSides) {
  constexpr StatusCode kTooMuch = StatusCode::kResourceExhausted;
  home_.Apply("{spawn: {entity_config: 'unit', count: 60000}}");
  EXPECT_THAT(Export("{select: {all: true}, despawn: true}"), IsRefused(kTooMuch, "export fewer"));
  EXPECT_EQ(home_.world.entity_count(), 60'002);
  EXPECT_THAT(Import(abroad_, std::string(7 << 20, 'x')), IsRefused(kTooMuch, "3 MiB"));

  v1::FilePart part;
  part.mutable_world()->set_name(std::string(stored::kMaxExportBytes, 'x'));
  std::string packed;
  stored::PartEncoder(stored::FileKind::kExport).Append(part, packed);
  EXPECT_THAT(Import(abroad_, packed), IsRefused(kTooMuch, "3 MiB"));
}

TEST_F(Transfer, ABatchThatIsRefusedTakesBothBack) {
  auto batch = FromJson<v1::ApplyRequest>(R"({commands: [
      {export_entities: {keys: ['ann', 'bo'], despawn: true}}, {import_entities: {}}, {despawn: {ids: [99]}}]})");
  batch.mutable_commands(1)->mutable_import_entities()->set_data(Must(Export("{ids: [1]}")).data());
  const std::uint64_t hash = StateHash(home_.world);
  EXPECT_THAT(home_.Call<v1::ApplyResponse>(batch),
              IsRefused(StatusCode::kNotFound, "commands[2]"));
  EXPECT_EQ(StateHash(home_.world), hash);
  batch.mutable_commands()->RemoveLast();
  Must(home_.Call<v1::ApplyResponse>(batch));
  EXPECT_EQ(EntityIn(home_, "ann").id(), 3);
}

TEST_F(Transfer, TheDataHoldsOnlyTheEntityConfigsThatItNeeds) {
  const auto needed = stored::ConfigForExport(home_.config, std::vector<std::string>{"scout"});
  ASSERT_EQ(needed.entity_configs_size(), 2);
  EXPECT_EQ(needed.entity_configs(0).name(), "unit");
  EXPECT_TRUE(needed.entities().empty());
  EXPECT_TRUE(stored::ConfigForExport(home_.config, std::vector<std::string>{"rock"})
                  .regeneration_profiles()
                  .empty());
}

// The file must never be made again.
TEST_F(Transfer, StoredDataOfVersion2ImportsToTheSameHash) {
  const auto config = worldfile::LoadWorldFile("tests/replays/v2/survival.yaml").config.value();
  static_cast<WorldState&>(abroad_) = Must(CreateWorldState("", config, {}));
  abroad_.SwitchTo(2);
  abroad_.Apply("{despawn: {select: {all: true}}}");
  Must(Import(abroad_, Must(worldfile::ReadBytes("tests/replays/v2/survival.export", 1 << 20)),
              "{elapsed: '3s'}"));
  EXPECT_EQ(StateHash(abroad_.world), 12394861724304290880U);
}

}  // namespace
}  // namespace tickwell::calls
