#include "engine/lod/octree.h"

#include <algorithm>
#include <utility>

namespace tickwell {
namespace {

constexpr std::size_t kLeafCapacity = 128;
// Well below the capacity, so that an entity pacing over a border does not split and merge a node.
constexpr std::size_t kCollapseAt = kLeafCapacity / 2;
static_assert(kLeafCapacity <= simd::kTileRows);

PlacedEntity Read(ConstRow row) { return {row.id(), row.position()}; }

void Append(Columns& entities, const PlacedEntity& entity) {
  const Row row = entities.Append(0, kLeafCapacity);
  row.set_id(entity.id);
  row.set_position(entity.position);
}

bool MayCross(const simd::Movement& movement, std::span<const double> reaches2,
              const Octant& octant) {
  const double least = std::min(octant.LeastSquaredDistance(movement.from),
                                octant.LeastSquaredDistance(movement.to));
  const double greatest = std::max(octant.GreatestSquaredDistance(movement.from),
                                   octant.GreatestSquaredDistance(movement.to));
  return std::ranges::any_of(reaches2,
                             [&](double reach2) { return least < reach2 && reach2 <= greatest; });
}

}  // namespace

void Octree::Insert(const PlacedEntity& entity) {
  while (!RootOctant().Contains(entity.position)) DoubleRoot();
  InsertBelow(root_, RootOctant(), entity);
}

void Octree::Remove(const PlacedEntity& entity) {
  Node* node = &root_;
  for (Octant octant = RootOctant(); node->children;) {
    if (node->size <= kCollapseAt) {
      Collapse(*node);
      break;
    }
    --node->size;
    const std::size_t child = octant.ChildFor(entity.id, entity.position);
    octant = octant.Child(child);
    node = &(*node->children)[child];
  }
  Columns& entities = node->entities;
  std::size_t row = 0;
  while (entities[row].id() != entity.id) ++row;
  CopyRow(entities[--node->size], entities[row], entities.column_count());
  entities.RemoveLast();
}

void Octree::FindCrossings(std::span<const simd::Movement> movements,
                           std::span<const double> reaches2, std::vector<PlacedEntity>& found) {
  movement_stack_.assign(movements.begin(), movements.end());
  Search(root_, RootOctant(), 0, reaches2, found);
}

// Each of the root's children becomes the innermost corner of a child twice its size.
void Octree::DoubleRoot() {
  ++root_halvings_;
  if (!root_.children) return;
  for (std::size_t i = 0; i < Octant::kChildren; ++i) {
    Node& child = (*root_.children)[i];
    if (!child.children) continue;
    Node corner = std::exchange(child, {});
    child.size = corner.size;
    child.children = std::make_unique<std::array<Node, Octant::kChildren>>();
    (*child.children)[Octant::kChildren - 1 - i] = std::move(corner);
  }
}

void Octree::InsertBelow(Node& top, Octant octant, const PlacedEntity& entity) {
  Node* node = &top;
  while (node->children || node->size == kLeafCapacity) {
    if (!node->children) Split(*node, octant);
    ++node->size;
    const std::size_t child = octant.ChildFor(entity.id, entity.position);
    octant = octant.Child(child);
    node = &(*node->children)[child];
  }
  ++node->size;
  Append(node->entities, entity);
}

void Octree::Split(Node& leaf, const Octant& octant) {
  const Columns entities = std::exchange(leaf.entities, Node().entities);
  leaf.children = std::make_unique<std::array<Node, Octant::kChildren>>();
  for (std::size_t row = 0; row < entities.size(); ++row) {
    const PlacedEntity entity = Read(entities[row]);
    Node& child = (*leaf.children)[octant.ChildFor(entity.id, entity.position)];
    ++child.size;
    Append(child.entities, entity);
  }
}

void Octree::Collapse(Node& node) {
  for (Node& child : *node.children) {
    if (child.children) Collapse(child);
    for (std::size_t row = 0; row < child.size; ++row)
      Append(node.entities, Read(child.entities[row]));
  }
  node.children.reset();
}

// The parent's movements run from `first_movement` to the top of the stack.
void Octree::Search(const Node& node, const Octant& octant, std::size_t first_movement,
                    std::span<const double> reaches2, std::vector<PlacedEntity>& found) {
  const std::size_t own_first = movement_stack_.size();
  for (std::size_t i = first_movement; i < own_first; ++i) {
    const simd::Movement movement = movement_stack_[i];
    if (MayCross(movement, reaches2, octant)) movement_stack_.push_back(movement);
  }
  if (movement_stack_.size() == own_first) return;

  if (node.children) {
    for (std::size_t i = 0; i < Octant::kChildren; ++i) {
      const Node& child = (*node.children)[i];
      if (child.size > 0) Search(child, octant.Child(i), own_first, reaches2, found);
    }
  } else if (node.size > 0) {
    const auto movements = std::span(movement_stack_).subspan(own_first);
    simd::FindCrossings(movements, reaches2, node.entities[0], node.size)
        .ForEach([&](std::size_t row) { found.push_back(Read(node.entities[row])); });
  }
  movement_stack_.resize(own_first);
}

}  // namespace tickwell
