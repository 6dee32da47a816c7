#include <gtest/gtest.h>

#include <cstddef>

#include "reference/twins.h"
#include "support/property.h"

namespace tickwell::reference {
namespace {

// Both also answer to the naive model, so their events and values agree as well.
TEST(RestoreTest, WorldThatIsRestoredBeforeEveryCommandKeepsTheHashOfOneThatNeverIs) {
  CheckProperty([] {
    const WorldConfig config = RandomConfig(Chaining::kAllowed);
    Twins original(config, {});
    Twins restored(config, {});
    for (int i = 0; i < 50; ++i) {
      restored.SaveAndRestore(config, {.chunk_capacity = PickOne<std::size_t>({0, 1, 7})});
      const Command command =
          i < 3 ? RandomSpawn(config, 30) : RandomCommand(config, original.naive());
      original.Apply(command);
      restored.Apply(command);
      RC_ASSERT(StateHash(restored.engine()) == StateHash(original.engine()));
    }
    restored.CompareEntities(/*projected=*/true);
  });
}

}  // namespace
}  // namespace tickwell::reference
