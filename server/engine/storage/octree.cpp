#include "engine/storage/octree.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/storage/leash.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

constexpr std::uint32_t kLeafCapacity = 256;
// Well below the capacity, so that an entity pacing over a border does not split and merge a node.
constexpr std::uint32_t kCollapseAt = kLeafCapacity / 2;

// Cubes much smaller than the innermost tier would only make the tree deeper. Without LOD, the
// game's unit of length is not known, and only a crowd on one spot makes a tree that deep.
double FinestSideFor(const Archetype& archetype) {
  constexpr double kFinest = 0x1p-10;
  if (!archetype.lod) return kFinest;
  const auto& reaches2 = archetype.lod->enter_reach2;
  const auto* innermost2 = std::ranges::upper_bound(reaches2, 0.0);
  const double side = innermost2 != reaches2.end() ? std::sqrt(*innermost2) / 16 : 0;
  return std::ldexp(1, std::ilogb(std::max(side, kFinest)));
}

bool IsUpper(std::uint32_t octant, std::size_t axis) { return ((octant >> axis) & 1) != 0; }

}  // namespace

bool Octree::Cube::Contains(const Position& point) const {
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (point[axis] < corner[axis] || point[axis] > corner[axis] + side) return false;
  }
  return true;
}

Octree::Cube Octree::Cube::Octant(std::uint32_t index) const {
  Cube octant{corner, side / 2};
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    octant.corner[axis] += IsUpper(index, axis) ? octant.side : 0;
  return octant;
}

std::uint32_t Octree::Cube::OctantOf(const Position& point) const {
  std::uint32_t index = 0;
  for (std::size_t axis = 0; axis < kAxes; ++axis)
    index |= static_cast<std::uint32_t>(point[axis] >= corner[axis] + side / 2) << axis;
  return index;
}

// These bounds on SquaredDistance need no safety margin: they are worked out with the same
// operations, and rounding never reverses an order.
bool Octree::Cube::Touches(const Position& center, Ring ring) const {
  Position nearest;
  Position widest_gaps;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    const double low = corner[axis] - margin();
    const double high = corner[axis] + side + margin();
    nearest[axis] = std::min(std::max(center[axis], low), high);
    widest_gaps[axis] = std::max(center[axis] - low, high - center[axis]);
  }
  return SquaredDistance(nearest, center) <= ring.outer * ring.outer &&
         SquaredDistance(widest_gaps, {}) >= ring.inner * ring.inner;
}

static_assert(kMaxId < std::uint64_t{1} << 48);

Octree::ShortId::ShortId(EntityId id)
    : parts_{static_cast<std::uint16_t>(id), static_cast<std::uint16_t>(ToNumber(id) >> 16),
             static_cast<std::uint16_t>(ToNumber(id) >> 32)} {}

EntityId Octree::ShortId::id() const {
  return EntityId{parts_[0] | std::uint64_t{parts_[1]} << 16 | std::uint64_t{parts_[2]} << 32};
}

struct Octree::Search {
  // The parent's centers run from `first_center` to the end.
  void Visit(const Node& node, std::size_t first_center) {
    if (node.size == 0) return;
    const std::size_t own_first = centers.size();
    for (std::size_t i = first_center; i < own_first; ++i) {
      const Position center = centers[i];
      if (!node.cube.Touches(center, ring)) continue;
      centers.push_back(center);
      if (node.is_leaf()) break;
    }
    if (centers.size() == own_first) return;

    for (const ShortId id : node.ids) found.push_back(id.id());
    for (std::uint32_t i = 0; !node.is_leaf() && i < kOctants; ++i)
      Visit(nodes[node.first_child + i], own_first);
    centers.resize(own_first);
  }

  std::span<const Node> nodes;
  // Those that matter to each node on the path, one list after another.
  std::vector<Position> centers;
  Ring ring;
  std::vector<EntityId>& found;
};

Octree::Octree(const Archetype& layer, const EntityStore& entities, Micros now)
    : finest_side_(FinestSideFor(layer)), nodes_(kOctants) {
  const Cube around_origin{{-finest_side_, -finest_side_, -finest_side_}, 2 * finest_side_};
  for (std::uint32_t i = 0; i < kOctants; ++i) nodes_[i].cube = around_origin.Octant(i);
  for (PlaceTable* table : entities.directory().tables()) {
    for (Place place{table, 0}; place.index < table->size(); ++place.index) {
      if (entities.CohortAt(place).archetype->layer == layer.index) Insert(place, entities, now);
    }
  }
  for (Node& node : nodes_) node.ids.shrink_to_fit();
  nodes_.shrink_to_fit();
}

std::size_t Octree::size() const {
  std::size_t size = 0;
  for (const Node& root : std::span(nodes_).first(kOctants)) size += root.size;
  return size;
}

void Octree::Insert(Place place, const EntityStore& entities, Micros now) {
  place.table->AddTethers();
  SetRoom(entities, place, File(place, entities.PositionAt(place, now), entities), now);
  while (!displaced_.empty()) {
    const Place other = displaced_.back();
    displaced_.pop_back();
    ShortenRoom(entities, other, File(other, entities.PositionAt(other, now), entities), now);
  }
}

void Octree::Refile(Place place, const EntityStore& entities, Micros now) {
  const Cube& cube = nodes_[place.leaf()].cube;
  const Box room = cube.Room();
  if (room.RoomAt(entities.PositionAt(place, now)) >= cube.margin() / 2) {
    SetRoom(entities, place, room, now);
    return;
  }
  Remove(place, entities);
  Insert(place, entities, now);
}

void Octree::Remove(Place place, const EntityStore& entities) {
  std::vector<ShortId>& ids = nodes_[place.leaf()].ids;
  *std::ranges::find(ids, place.id(), &ShortId::id) = ids.back();
  ids.pop_back();
  if (ids.size() + 8 <= ids.capacity() / 2) ids.shrink_to_fit();
  std::uint32_t highest_small = kNoNode;
  for (std::uint32_t node = place.leaf(); node != kNoNode; node = nodes_[node].parent) {
    if (--nodes_[node].size <= kCollapseAt) highest_small = node;
  }
  if (highest_small != kNoNode && !nodes_[highest_small].is_leaf())
    Collapse(highest_small, entities);
}

void Octree::FindCandidates(std::span<const Position> centers, Ring ring,
                            std::vector<EntityId>& found) const {
  Search search{nodes_, {centers.begin(), centers.end()}, ring, found};
  for (const Node& root : std::span(nodes_).first(kOctants)) search.Visit(root, 0);
}

std::uint32_t Octree::RootFor(const Position& point) {
  const std::uint32_t root = Cube().OctantOf(point);
  while (!nodes_[root].cube.Contains(point)) DoubleRoot(root);
  return root;
}

// What it holds becomes its innermost child.
void Octree::DoubleRoot(std::uint32_t root) {
  const Cube old_cube = nodes_[root].cube;
  nodes_[root].cube.side *= 2;
  for (double& coordinate : nodes_[root].cube.corner) coordinate *= 2;
  if (nodes_[root].is_leaf()) return;
  Node inner = nodes_[root];
  inner.cube = old_cube;
  inner.parent = root;
  AddChildren(root);
  const std::uint32_t index = nodes_[root].first_child + (kOctants - 1 - root);
  for (std::uint32_t i = 0; i < kOctants; ++i) nodes_[inner.first_child + i].parent = index;
  nodes_[index] = std::move(inner);
}

// Puts the entity into the leaf at `position`, and returns its room there.
Box Octree::File(Place place, const Position& position, const EntityStore& entities) {
  const EntityId id = place.id();
  std::uint32_t index = RootFor(position);
  while (!nodes_[index].is_leaf() || nodes_[index].size == kLeafCapacity) {
    if (nodes_[index].is_leaf()) Split(index, entities);
    Node& node = nodes_[index];
    ++node.size;
    const auto digit = static_cast<std::uint32_t>(ToNumber(id) >> 3 * node.digits_used) % kOctants;
    index = node.first_child + (node.splits_by_id ? digit : node.cube.OctantOf(position));
  }
  Node& leaf = nodes_[index];
  ++leaf.size;
  // It grows by less than a vector would.
  if (leaf.ids.size() == leaf.ids.capacity()) leaf.ids.reserve(leaf.size + leaf.size / 8 + 4);
  leaf.ids.emplace_back(id);
  place.leaf() = index;
  return leaf.cube.Room();
}

// Its entities may have left its cube, so they are filed again from the top.
void Octree::Split(std::uint32_t leaf, const EntityStore& entities) {
  for (const ShortId id : std::exchange(nodes_[leaf].ids, {})) {
    const Place place = displaced_.emplace_back(entities.Find(id.id()));
    PrefetchPosition(place);
    Prefetch(place.tether());
    Prefetch(place.leaf());
  }
  for (std::uint32_t node = leaf; node != kNoNode; node = nodes_[node].parent)
    nodes_[node].size -= kLeafCapacity;
  AddChildren(leaf);
}

void Octree::AddChildren(std::uint32_t parent) {
  if (free_children_.empty()) {
    free_children_.push_back(static_cast<std::uint32_t>(nodes_.size()));
    nodes_.resize(nodes_.size() + kOctants);
  }
  Node& node = nodes_[parent];
  node.first_child = free_children_.back();
  free_children_.pop_back();
  // Far from the origin, the borders of a small cube would no longer be exact.
  const auto& [corner, side] = node.cube;
  const double extent = std::max({std::abs(corner[0]), std::abs(corner[1]), std::abs(corner[2])});
  node.splits_by_id = side <= std::max(finest_side_, extent * 0x1p-40);
  for (std::uint32_t i = 0; i < kOctants; ++i) {
    nodes_[node.first_child + i] = {
        .cube = node.splits_by_id ? node.cube : node.cube.Octant(i),
        .parent = parent,
        .digits_used = static_cast<std::uint8_t>(node.digits_used + (node.splits_by_id ? 1 : 0))};
  }
}

// A node's margin covers those of its children, so the leashes stay right.
void Octree::Collapse(std::uint32_t node, const EntityStore& entities) {
  const std::uint32_t first_child = std::exchange(nodes_[node].first_child, kNoNode);
  for (std::uint32_t child = first_child; child < first_child + kOctants; ++child) {
    if (!nodes_[child].is_leaf()) Collapse(child, entities);
    for (const ShortId id : std::exchange(nodes_[child].ids, {})) {
      nodes_[node].ids.push_back(id);
      entities.Find(id.id()).leaf() = node;
    }
  }
  free_children_.push_back(first_child);
}

}  // namespace tickwell
