#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <map>
#include <random>

#include "engine/storage/directory.h"

namespace tickwell {
namespace {

TEST(Directory, AgreesWithAMapWhilePagesFillAndThinOut) {
  std::mt19937_64 random(1);
  Directory directory;
  std::map<EntityId, std::uint32_t> expected;
  for (std::uint32_t turn = 0; turn < 40'000; ++turn) {
    // Two pages in one segment, and one in another.
    const EntityId id{1 + random() % 2'000 + (turn % 8 == 0 ? 5 << 20 : 0)};
    const bool is_filling = turn / 4'000 % 4 == 0;
    if (random() % 100 < (is_filling ? 90U : 2U)) {
      directory.Set(id, {.chunk = turn});
      expected[id] = turn;
    } else if (expected.erase(id) > 0) {
      directory.Erase(id);
    }
    const EntityId probe{random() % 2'100};
    const auto found = expected.find(probe);
    const auto next = expected.upper_bound(probe);
    ASSERT_EQ(directory.Find(probe).chunk,
              found != expected.end() ? found->second : Location::kNoChunk);
    ASSERT_EQ(directory.Next(probe),
              next != expected.end() ? std::optional(next->first) : std::nullopt);
  }
  for (const auto& [id, chunk] : expected) directory.Erase(id);
  EXPECT_LT(directory.bytes(), 100);
}

TEST(Directory, SurvivorsOfALongChurnCostLittle) {
  constexpr std::uint64_t kSurvivors = 250;
  Directory directory;
  for (std::uint64_t id = 1; id <= kSurvivors * 1'024; ++id)
    directory.Set(EntityId{id}, {.chunk = 0});
  EXPECT_LT(directory.bytes(), kSurvivors * 1'024 * 9);
  for (std::uint64_t id = 1; id <= kSurvivors * 1'024; ++id) {
    if (id % 1'024 != 0) directory.Erase(EntityId{id});
  }
  EXPECT_LT(directory.bytes(), kSurvivors * 200);
}

}  // namespace
}  // namespace tickwell
