#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "engine/lod/octant.h"
#include "engine/simd/kernels.h"
#include "engine/storage/columns.h"
#include "engine/units.h"

namespace tickwell {

struct PlacedEntity {
  EntityId id{};
  Position position{};
};

// Where one template's entities stand. It finds those that a moving viewer's tier boundaries swept
// over, and looks only at the leaves that those boundaries pass through.
class Octree {
 public:
  // Space is divided no finer than `finest_size`.
  explicit Octree(double finest_size) : finest_size_(finest_size) {}

  std::size_t size() const { return root_.size; }

  void Insert(const PlacedEntity& entity);
  // The entity must be in the tree, at this position.
  void Remove(const PlacedEntity& entity);

  // Appends, once each, the entities for which some movement changes the truth of `d2 < reach2`
  // for some reach.
  void FindCrossings(std::span<const simd::Movement> movements, std::span<const double> reaches2,
                     std::vector<PlacedEntity>& found);

 private:
  struct Node {
    std::unique_ptr<std::array<Node, Octant::kChildren>> children;
    Columns entities{AxisColumn(kAxes)};  // Of a leaf: the id and the position.
    std::size_t size = 0;                 // Of the whole subtree.
  };

  Octant RootOctant() const { return Octant::Root(finest_size_, root_halvings_); }
  void DoubleRoot();
  static void InsertBelow(Node& top, Octant octant, const PlacedEntity& entity);
  static void Split(Node& leaf, const Octant& octant);
  static void Collapse(Node& node);
  void Search(const Node& node, const Octant& octant, std::size_t first_movement,
              std::span<const double> reaches2, std::vector<PlacedEntity>& found);

  double finest_size_;
  int root_halvings_ = 1;
  Node root_;
  // During a search: the movements that matter to each node on the path, one list after another.
  std::vector<simd::Movement> movement_stack_;
};

}  // namespace tickwell
