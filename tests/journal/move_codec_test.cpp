#include "journal/files/move_codec.h"

#include <gmock/gmock.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "reference/random_world.h"
#include "support/from_json.h"
#include "support/property.h"

namespace tickwell::journal {
namespace {

using reference::Pick;
using reference::PickOne;

void FillAtRandom(v1::MoveRequest& move, std::mt19937_64& random) {
  const int count = PickOne<int>({3, 300});
  const auto id_range = PickOne<std::uint64_t>({100, 5'000, ~std::uint64_t{0}});
  for (int i = 0; i < count; ++i) move.add_ids(random() % id_range);
  if (Pick(0, 8) == 0) return;
  v1::Positions& positions = *move.mutable_positions();
  for (auto* axis : {positions.mutable_x(), positions.mutable_y(), positions.mutable_z()}) {
    const double unit = PickOne<double>({0, 1, 0.1, 1e37});
    for (int i = PickOne<int>({0, 1, count, count, count + 1}); i > 0; --i)
      axis->Add(unit * (static_cast<double>(random() % 2'000) - 1'000));
  }
}

TEST(MoveCodec, GivesBackTheSameBytes) {
  CheckProperty(
      [] {
        std::mt19937_64 random(static_cast<std::uint64_t>(Pick(0, 1'000'000)));
        MoveCodec writer;
        MoveCodec reader;
        for (int i = 0; i < 6; ++i) {
          v1::ChangeRecord record;
          if (Pick(0, 2) == 0) FillAtRandom(*record.mutable_command()->mutable_move(), random);
          for (int n = record.has_command() ? 0 : 2; n > 0; --n) {
            record.mutable_apply()->add_commands()->mutable_despawn();
            FillAtRandom(*record.mutable_apply()->add_commands()->mutable_move(), random);
          }
          const std::string original = record.SerializeAsString();
          if (Pick(0, 5) == 0) writer = {};  // As after a restart.
          writer.Pack(record);
          RC_ASSERT(record.ParseFromString(record.SerializeAsString()));
          RC_ASSERT(reader.Unpack(record).ok());
          RC_ASSERT(record.SerializeAsString() == original);
        }
      },
      0.3);
}

TEST(MoveCodec, TakesAFewBytesForAStepInFloats) {
  MoveCodec codec;
  v1::ChangeRecord record;
  for (int frame = 0; frame < 2; ++frame) {
    record.Clear();
    v1::MoveRequest& move = *record.mutable_command()->mutable_move();
    for (int id = 1; id <= 1'000; ++id) {
      move.add_ids(static_cast<std::uint64_t>(id));
      move.mutable_positions()->add_x(static_cast<float>(1'000 + id * 3.3 + frame * 0.1));
      move.mutable_positions()->add_y(static_cast<float>(-5'000 + id * 0.7 - frame * 0.1));
    }
    codec.Pack(record);
  }
  EXPECT_LT(record.ByteSizeLong(), 5'100);
}

// 1.0 is 1023 << 52, and each further 1 << 52 doubles it. Ids 3 and 7 share a word.
TEST(MoveCodec, ReadsTheFormatAsItIsDocumented) {
  auto record = FromJson<v1::ChangeRecord>(R"({command: {move: {positions: {y: [5]}}},
      packed_moves: [{new_table_size: 4, id_steps: [3, -1, 5],
                      axes: [{steps: [1023, 1022, 2], shift: 52}, {}, {}]}]})");
  ASSERT_TRUE(MoveCodec().Unpack(record).ok());
  EXPECT_THAT(record.command().move().ids(), testing::ElementsAre(3, 2, 7));
  EXPECT_THAT(record.command().move().positions().x(), testing::ElementsAre(1, 0.5, 4));
  EXPECT_THAT(record.command().move().positions().y(), testing::ElementsAre(5));
}

TEST(MoveCodec, RefusesWhatNoWriterMakes) {
  for (const std::string packed : {
           "{id_steps: [1], axes: [{}, {}, {}]}",
           "{new_table_size: 3, axes: [{}, {}, {}]}",
           "{new_table_size: 524288, axes: [{}, {}, {}]}",
           "{new_table_size: 1, axes: [{}]}",
           "{new_table_size: 1, axes: [{shift: 64}, {}, {}]}",
           "{new_table_size: 1, id_steps: [1, 1], axes: [{steps: [1]}, {}, {}]}",
           "{new_table_size: 1, command: 1, axes: [{}, {}, {}]}",
       }) {
    auto record =
        FromJson<v1::ChangeRecord>("{command: {move: {}}, packed_moves: [" + packed + "]}");
    EXPECT_EQ(MoveCodec().Unpack(record).code(), StatusCode::kDataLoss) << packed;
  }
}

}  // namespace
}  // namespace tickwell::journal
