#include <gmock/gmock.h>

#include <bit>
#include <cstdint>

#include "support/test_world.h"

namespace tickwell {
namespace {

class Snapshot : public testing::Test {
 protected:
  static WorldConfig MakeConfig() {
    WorldConfig config =
        LodConfigWith({{.target = "Hunger", .constant_rate = -1},
                       {.target = "Pool", .rate_attribute = "Hunger", .tick_interval = Us(300ms)}});
    config.effects = {{"fed", Us(1h), {}, {{.target = "Hunger", .rate_scale = 0.5}}}};
    return config;
  }

  void SetUp() override {
    Must(Spawn(world_,
               {.entity_config = "unit", .positions = {{{1}, {2}, {3}}}, .keys = {"alice"}}));
    Must(UpdateViewers(world_, {.set = {{"v", {25, 1, 1}, Us(1h)}}}));
    Must(PinLod(world_, {{kFirst}, Tier::kLow}));
    world_.Advance(700ms, 2);
    world_.Apply({"fed"});
    world_.Advance(700ms, 3);
  }

  const WorldConfig config_ = MakeConfig();
  TestWorld world_{config_};
};

TEST_F(Snapshot, AnyFlippedBitOfTheStateChangesTheHashOrIsRefused) {
  SavedWorld saved(world_);
  const auto flip_each_bit = [&]<typename Word>(Word& word) {
    for (int bit = 0; bit < 64; ++bit) {
      const Word original = word;
      word = std::bit_cast<Word>(std::bit_cast<std::uint64_t>(word) ^ std::uint64_t{1} << bit);
      EXPECT_THAT(saved.Restore(config_), IsRefused(StatusCode::kDataLoss)) << "bit " << bit;
      word = original;
    }
  };
  SavedEntities& entity = saved.blocks.at(0);
  ViewerState& viewer = saved.head.viewers.at("v");
  flip_each_bit(saved.head.tick);
  flip_each_bit(saved.head.time);
  flip_each_bit(saved.head.next_id);
  flip_each_bit(viewer.expires_at);
  for (double& coordinate : viewer.position) flip_each_bit(coordinate);
  flip_each_bit(entity.ids[0]);
  flip_each_bit(entity.updated_at[0]);
  for (auto& column : entity.positions) flip_each_bit(column[0]);
  for (auto& column : entity.attributes) flip_each_bit(column[0]);
  for (SavedRuns& runs : entity.runs) flip_each_bit(runs.anchors[0]);
  flip_each_bit(entity.runs[0].rates[0]);
  flip_each_bit(entity.effects[0].strength);
  flip_each_bit(entity.effects[0].ends_at);
  Must(saved.Restore(config_));
}

TEST_F(Snapshot, ImageStaysAsItWasWhileTheWorldGoesOn) {
  WorldImage image(world_);
  world_.Set(kFirst, "Health", 1);
  Must(Despawn(world_, {{kFirst}}));
  Problems problems;
  WorldRestorer restorer = Must(WorldRestorer::Begin(config_, image.head(), problems));
  Must(restorer.Add(image.TakeEntities().value()));
  EXPECT_EQ(TestWorld(Must(std::move(restorer).Finish())).Value("Health"), 50);
}

TEST_F(Snapshot, EntityThatComesTwiceIsRefused) {
  SavedWorld saved(world_);
  saved.blocks.push_back(saved.blocks.front());
  EXPECT_THAT(saved.Restore(config_), IsRefused(StatusCode::kDataLoss, "ids"));
}

TEST_F(Snapshot, CompareGivesTheFieldsThatDifferWithBothValues) {
  TestWorld other(Must(SavedWorld(world_).Restore(config_)));
  EXPECT_THAT(Compare(world_, other), testing::FieldsAre(testing::IsEmpty(), 0));
  world_.Set(kFirst, "Health", 0.1 + 0.2);
  other.Set(kFirst, "Health", 0.3);
  other.SpawnAt(0);
  using testing::FieldsAre;
  EXPECT_THAT(
      Compare(world_, other),
      FieldsAre(testing::ElementsAre(FieldsAre(std::nullopt, "next id", "2", "3"),
                                     FieldsAre(kFirst, "Health", "0.30000000000000004", "0.3")),
                2));
}

}  // namespace
}  // namespace tickwell
