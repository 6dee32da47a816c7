#include "engine/processors/lod/octree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <vector>

#include "engine/base/random_column.h"
#include "engine/processors/lod/viewers.h"
#include "reference/random_world.h"
#include "support/property.h"

namespace tickwell {
namespace {

using reference::Pick;
using reference::PickOne;

void AddCluster(Octree& tree, std::vector<PlacedEntity>& entities, std::uint64_t& next_id) {
  const double center = PickOne<double>({0, 40, -300, 1e7, 1e30});
  const double size = PickOne<double>({0, 1, 100});
  const RandomColumn coordinates(next_id, 0, {center - size, center + size});
  for (std::uint64_t i = PickOne<std::uint64_t>({5, 700}); i > 0; --i) {
    entities.push_back(
        {EntityId{next_id++},
         {coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2] - center}});
    tree.Insert(entities.back());
  }
}

Position RandomPlace() {
  if (Pick(0, 5) == 0) return kNowhere;
  return {Pick(-60, 60) * 1.0, Pick(-60, 60) * 1.0, Pick(0, 2) * 0.5};
}

TEST(Octree, FindsExactlyTheCrossingsWhileItGrowsAndShrinks) {
  CheckProperty([] {
    Octree tree(0.5);
    std::vector<PlacedEntity> entities;
    std::uint64_t next_id = 1;
    for (int round = 0; round < 6; ++round) {
      AddCluster(tree, entities, next_id);
      const auto keep_one_in = PickOne<std::uint64_t>({1, 2, 30});
      std::erase_if(entities, [&](const PlacedEntity& entity) {
        if (ToNumber(entity.id) % keep_one_in == 0) return false;
        tree.Remove(entity);
        return true;
      });
      std::vector<Relocation> moves;
      const double stride = PickOne<double>({0.01, 3, -50});
      for (PlacedEntity& entity : entities) {
        const PlacedEntity before = entity;
        entity.position[ToNumber(entity.id) % kAxes] += stride;
        moves.push_back({before, entity.position});
      }
      tree.Move(moves);
      RC_ASSERT(tree.size() == entities.size());

      const std::array<simd::Movement, 2> movements = {
          {{RandomPlace(), RandomPlace()}, {RandomPlace(), RandomPlace()}}};
      const std::array<double, 2> reaches2 = {40 * 40, 90 * 90};
      std::vector<PlacedEntity> found;
      tree.FindCrossings(movements, reaches2, found);
      std::ranges::sort(found, {}, &PlacedEntity::id);

      std::vector<PlacedEntity> expected;
      std::ranges::copy_if(entities, std::back_inserter(expected), [&](const PlacedEntity& entity) {
        return std::ranges::any_of(movements, [&](const simd::Movement& movement) {
          return std::ranges::any_of(reaches2, [&](double reach2) {
            return (SquaredDistance(entity.position, movement.from) < reach2) !=
                   (SquaredDistance(entity.position, movement.to) < reach2);
          });
        });
      });
      RC_ASSERT(std::ranges::equal(found, expected, {}, &PlacedEntity::id, &PlacedEntity::id));
    }
  });
}

}  // namespace
}  // namespace tickwell
