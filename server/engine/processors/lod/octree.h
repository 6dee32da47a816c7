#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "engine/processors/lod/octant.h"
#include "engine/processors/lod/placed_entity.h"
#include "engine/simd/kernels.h"
#include "engine/storage/columns.h"
#include "engine/units.h"

namespace tickwell {

struct Relocation {
  PlacedEntity entity;
  Position destination{};
};

// Where one archetype's entities stand. It finds those near the surface of a sphere, and looks only
// at the leaves that the surface passes through.
class Octree {
 public:
  // Space is divided no finer than about `finest_size`.
  explicit Octree(double finest_size);

  std::size_t size() const { return root_.size; }

  void Insert(const PlacedEntity& entity);
  // An entity must be in the tree, at the given position.
  void Remove(const PlacedEntity& entity);
  void Move(std::span<const Relocation> moves);

  // Appends, once each, the entities for which some movement changes the truth of `d2 < reach2`
  // for some reach.
  void FindCrossings(std::span<const simd::Movement> movements, std::span<const double> reaches2,
                     std::vector<PlacedEntity>& found) const;
  // Likewise those in some band around some center.
  void FindInBands(std::span<const Position> centers, std::span<const simd::Band> bands,
                   std::vector<PlacedEntity>& found) const;

 private:
  struct Node {
    std::unique_ptr<std::array<Node, kOctants>> children;
    Columns entities = PlaceColumns();  // Of a leaf.
    std::size_t size = 0;               // Of the whole subtree.
  };

  OctreePath PathTo(const PlacedEntity& entity) const {
    return {grid_, entity.id, entity.position};
  }
  void DoubleRoot();
  void Split(Node& leaf, const OctreePath& path_to_it);
  void Collapse(Node& node);
  void MoveTogether(std::span<const Relocation> moves);

  template <typename Query>
  static void Search(const Node& node, const Octant& octant, Query& query,
                     std::size_t first_source);

  OctreeGrid grid_;
  Node root_;
  std::size_t reshapings_ = 0;  // Each makes paths and pointers to nodes stale.
};

}  // namespace tickwell
