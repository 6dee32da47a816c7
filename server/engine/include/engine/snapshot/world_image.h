#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "engine/snapshot/saved_state.h"
#include "engine/world.h"

namespace tickwell {

struct Archetype;

// Memory for an image. The first touch of new memory takes longer than the copy, so for a large
// world, make this on another thread beforehand: `ImageRoom(CellsForImage(world))`.
using ImageRoom = std::vector<double>;
std::size_t CellsForImage(const World& world);

// A copy of a world at one moment. Taking it is a plain copy of memory, so the world soon goes on,
// and another thread can do the slow part of a snapshot.
class WorldImage {
 public:
  explicit WorldImage(World& world, ImageRoom room = {});

  const SavedHead& head() const { return head_; }

  // Gives the entities a few MiB at a time. Nothing when all have been given.
  std::optional<SavedEntities> TakeEntities();

 private:
  struct Block {
    std::size_t entity_config = 0;
    Tier tier = Tier::kHigh;
    Micros cohort_updated_at = 0;
    std::size_t rows = 0;
    std::size_t first_cell = 0;
  };

  void CopyChunks(const WorldImpl& world);
  void CopySideTables(WorldImpl& world);
  void CopyInstances(const WorldImpl& world);
  // Returns how many bytes that added.
  std::size_t AddFromSideTables(EntityId id, SavedEntities& entities);

  SavedHead head_;
  std::shared_ptr<const std::vector<Archetype>> archetypes_;
  ImageRoom cells_;
  std::vector<Block> blocks_;
  std::size_t blocks_taken_ = 0;
  std::size_t rows_taken_ = 0;  // Of the next block.

  // Sorted by id when they are first needed.
  std::vector<std::pair<EntityId, Key>> keys_;
  std::vector<SavedPin> pins_;

  std::vector<SavedEffect> effects_;  // In the order of the rows.
  std::size_t effects_taken_ = 0;
};

}  // namespace tickwell
