// A walking viewer's tier boundaries pass through the same leaves of the octree for many frames,
// and hit few of the entities in them. So it gets a shell: a list of just those within a thin skin
// of its boundaries, which serves until the viewer has walked as far as the skin is thick.
// Molecular dynamics calls this a Verlet list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/processors/lod/octree.h"
#include "engine/processors/lod/placed_entity.h"
#include "engine/processors/lod/point_grid.h"
#include "engine/simd/kernels.h"
#include "engine/storage/columns.h"
#include "engine/units.h"

namespace tickwell {

class Shells {
 public:
  // The squared distances of the boundaries, ascending.
  explicit Shells(std::vector<double> reaches2) : reaches2_(std::move(reaches2)) {}

  // Must be told of every entity that has come to a new place, before the next search.
  void Note(std::span<const PlacedEntity> arrivals);

  void Clear() { shells_.clear(); }

  // As the octree's, once a frame. But an entity may come twice, or by a place that it has left.
  void FindCrossings(const Octree& octree, std::span<const simd::Movement> movements,
                     std::vector<PlacedEntity>& found);

 private:
  struct Shell {
    Position center{};
    double skin = 0;
    std::vector<simd::Band> bands;
    Columns entities = PlaceColumns();
    std::size_t most_entities = 0;  // Beyond this, too many of them have left.
    std::uint64_t last_used = 0;
  };

  std::optional<Shell> TakeOrMake(const Octree& octree, const simd::Movement& movement);
  Shell Make(const Octree& octree, const Position& center, double skin);
  void DropIdle();

  std::vector<double> reaches2_;
  std::multimap<Position, Shell> shells_;  // By where their viewers last stood.
  std::size_t entities_ = 0;               // In all of them.
  std::uint64_t frame_ = 0;
  std::uint64_t shells_made_ = 0;

  // Buffers that are kept from frame to frame.
  std::vector<PlacedEntity> placed_;
  std::vector<simd::Movement> leaps_;
  PointGrid grid_;
};

}  // namespace tickwell
