#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "engine/storage/directory.h"

namespace tickwell {
namespace {

TEST(Directory, AgreesWithAMapWhileTablesFillAndThinOut) {
  std::mt19937_64 random(1);
  Directory directory;
  std::map<EntityId, std::uint32_t> expected;
  for (std::uint32_t turn = 0; turn < 40'000; ++turn) {
    // Two tables in one segment, and one in another.
    const EntityId id{PlaceTable::kIds - 1'000 + random() % 2'000 + (turn % 8 == 0 ? 5 << 24 : 0)};
    const bool is_filling = turn / 4'000 % 4 == 0;
    if (random() % 100 < (is_filling ? 90U : 2U)) {
      if (expected.emplace(id, turn).second) directory.Add(id, 0).location().chunk = turn;
    } else if (expected.erase(id) > 0) {
      directory.Remove(directory.Find(id));
    }
    const EntityId probe{PlaceTable::kIds - 1'050 + random() % 2'100};
    const Place place = directory.Find(probe);
    ASSERT_EQ(place.exists(), expected.contains(probe));
    ASSERT_TRUE(!place.exists() ||
                (place.id() == probe && place.location().chunk == expected[probe]));
    const auto next = expected.upper_bound(probe);
    ASSERT_EQ(directory.Next(probe),
              next != expected.end() ? std::optional(next->first) : std::nullopt);
  }
  for (const auto& [id, chunk] : expected) directory.Remove(directory.Find(id));
  EXPECT_LT(directory.Count().bytes, 200);
}

TEST(Directory, SurvivorsOfALongChurnCostLittle) {
  constexpr std::uint64_t kSurvivors = 256;
  Directory directory;
  for (std::uint64_t id = 1; id <= kSurvivors * 1'024; ++id) directory.Add(EntityId{id}, 0);
  EXPECT_LT(directory.Count().bytes, kSurvivors * 1'024 * 33);
  for (std::uint64_t id = 1; id <= kSurvivors * 1'024; ++id) {
    if (id % 1'024 != 0) directory.Remove(directory.Find(EntityId{id}));
  }
  EXPECT_LT(directory.Count().bytes, kSurvivors * 200);
}

}  // namespace
}  // namespace tickwell
