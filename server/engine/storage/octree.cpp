#include "engine/storage/octree.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/prefetch.h"

namespace tickwell {
namespace {

constexpr std::size_t kLeafCapacity = 256;
// Well below the capacity, so that an entity pacing over a border does not split and merge a node.
constexpr std::size_t kCollapseAt = kLeafCapacity / 2;

// It grows by less than a vector would, as these lists are most of the tree's memory.
void AppendToLeaf(std::vector<EntityId>& ids, EntityId id) {
  if (ids.size() == ids.capacity()) ids.reserve(ids.size() + ids.size() / 4 + 8);
  ids.push_back(id);
}

}  // namespace

struct Octree::Search {
  // The parent's centers run from `first_center` to the end.
  void Visit(const Node& node, const Octant& octant, std::size_t first_center) {
    const std::size_t own_first = centers.size();
    for (std::size_t i = first_center; i < own_first; ++i) {
      const Position center = centers[i];
      if (!Touches(octant, center)) continue;
      centers.push_back(center);
      if (!node.children) break;
    }
    if (centers.size() == own_first) return;

    found.insert(found.end(), node.ids.begin(), node.ids.end());
    for (std::size_t i = 0; node.children && i < kOctants; ++i) {
      const Node& child = (*node.children)[i];
      if (child.size > 0) Visit(child, octant.Child(i), own_first);
    }
    centers.resize(own_first);
  }

  bool Touches(const Octant& octant, const Position& center) const {
    return octant.LeastSquaredDistance(center) <= ring.outer * ring.outer &&
           octant.GreatestSquaredDistance(center) >= ring.inner * ring.inner;
  }

  // Those that matter to each node on the path, one list after another.
  std::vector<Position> centers;
  Ring ring;
  std::vector<EntityId>& found;
};

void Octree::Insert(EntityId id, const Position& position, const EntityStore& entities) {
  OctreePath path(grid_, id, position);
  for (; !path.IsInsideRoot(); path = {grid_, id, position}) DoubleRoot();
  Node* node = &root_;
  while (node->children || node->size == kLeafCapacity) {
    if (!node->children) Split(*node, path, entities);
    ++node->size;
    node = &(*node->children)[path.Step()];
  }
  ++node->size;
  AppendToLeaf(node->ids, id);
}

void Octree::Remove(EntityId id, const Position& position) {
  Node* node = &root_;
  for (OctreePath path(grid_, id, position); node->children;) {
    if (node->size <= kCollapseAt) {
      Collapse(*node);
      break;
    }
    --node->size;
    node = &(*node->children)[path.Step()];
  }
  std::vector<EntityId>& ids = node->ids;
  *std::ranges::find(ids, id) = ids.back();
  ids.pop_back();
  if (--node->size <= ids.capacity() / 4) ids.shrink_to_fit();
}

bool Octree::LeavesLeaf(EntityId id, const Position& from, const Position& to) const {
  OctreePath path(grid_, id, from);
  for (const Node* node = &root_; node->children;) node = &(*node->children)[path.Step()];
  return !path.SharesStepsWith({grid_, id, to});
}

Lattice Octree::LatticeOfLeaves() const {
  const int level = std::max(std::min(lowest_split_level_, grid_.levels) - 1, 0);
  return Lattice(std::ldexp(grid_.cells.side(), level));
}

void Octree::FindCandidates(std::span<const Position> centers, Ring ring,
                            std::vector<EntityId>& found) const {
  Search{{centers.begin(), centers.end()}, ring, found}.Visit(root_, Octant(grid_), 0);
}

// Each of the root's children becomes the innermost corner of a child twice its size.
void Octree::DoubleRoot() {
  ++grid_.levels;
  if (!root_.children) return;
  for (std::size_t i = 0; i < kOctants; ++i) {
    Node& child = (*root_.children)[i];
    if (!child.children) continue;
    Node corner = std::exchange(child, {});
    child.size = corner.size;
    child.children = std::make_unique<std::array<Node, kOctants>>();
    (*child.children)[kOctants - 1 - i] = std::move(corner);
  }
}

void Octree::Split(Node& leaf, const OctreePath& path_to_it, const EntityStore& entities) {
  lowest_split_level_ = std::min(lowest_split_level_, path_to_it.level());
  const std::vector<EntityId> ids = std::exchange(leaf.ids, {});
  leaf.children = std::make_unique<std::array<Node, kOctants>>();
  for (const EntityId id : ids) entities.PrefetchLocation(id);
  for (const EntityId id : ids) Prefetch(*entities[id].row().place());
  for (const EntityId id : ids) {
    OctreePath path(grid_, id, entities[id].row().position());
    path.SkipTo(path_to_it);
    Node& child = (*leaf.children)[path.Step()];
    ++child.size;
    AppendToLeaf(child.ids, id);
  }
}

void Octree::Collapse(Node& node) {
  for (Node& child : *node.children) {
    if (child.children) Collapse(child);
    node.ids.insert(node.ids.end(), child.ids.begin(), child.ids.end());
  }
  node.children.reset();
}

}  // namespace tickwell
