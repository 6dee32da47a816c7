#include "engine/processors/lod/octree.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/prefetch.h"

namespace tickwell {
namespace {

constexpr std::size_t kLeafCapacity = 128;
// Well below the capacity, so that an entity pacing over a border does not split and merge a node.
constexpr std::size_t kCollapseAt = kLeafCapacity / 2;
static_assert(kLeafCapacity <= simd::kTileRows);

constexpr std::size_t kMovesTogether = 32;

std::size_t RowOf(EntityId id, const Columns& entities) {
  const double* ids = &entities[0][kIdColumn];
  return static_cast<std::size_t>(
      std::find(ids, ids + entities.size(), static_cast<double>(ToNumber(id))) - ids);
}

// A search is about several sources. During it, `sources` holds those that matter to each node on
// the path, one list after another.
struct CrossingsQuery {
  std::vector<simd::Movement> sources;
  std::span<const double> reaches2;
  std::vector<PlacedEntity>& found;

  bool MayFind(const simd::Movement& movement, const Octant& octant) const {
    const double least = std::min(octant.LeastSquaredDistance(movement.from),
                                  octant.LeastSquaredDistance(movement.to));
    const double greatest = std::max(octant.GreatestSquaredDistance(movement.from),
                                     octant.GreatestSquaredDistance(movement.to));
    return std::ranges::any_of(reaches2,
                               [&](double reach2) { return least < reach2 && reach2 <= greatest; });
  }

  simd::RowSet Find(std::span<const simd::Movement> movements, const Columns& leaf) const {
    return simd::FindCrossings(movements, reaches2, leaf[0], leaf.size());
  }
};

struct BandsQuery {
  std::vector<Position> sources;
  std::span<const simd::Band> bands;
  std::vector<PlacedEntity>& found;

  bool MayFind(const Position& center, const Octant& octant) const {
    const double least = octant.LeastSquaredDistance(center);
    const double greatest = octant.GreatestSquaredDistance(center);
    return std::ranges::any_of(bands, [&](const simd::Band& band) {
      return least <= band.high2 && band.low2 <= greatest;
    });
  }

  simd::RowSet Find(std::span<const Position> centers, const Columns& leaf) const {
    return simd::FindInBands(centers, bands, leaf[0], leaf.size());
  }
};

}  // namespace

Octree::Octree(double finest_size) : grid_{.cell_size = std::ldexp(1, std::ilogb(finest_size))} {}

void Octree::Insert(const PlacedEntity& entity) {
  OctreePath path = PathTo(entity);
  for (; !path.IsInsideRoot(); path = PathTo(entity)) DoubleRoot();
  Node* node = &root_;
  while (node->children || node->size == kLeafCapacity) {
    if (!node->children) Split(*node, path);
    ++node->size;
    node = &(*node->children)[path.Step()];
  }
  ++node->size;
  AppendPlace(node->entities, entity, 0, kLeafCapacity);
}

void Octree::Remove(const PlacedEntity& entity) {
  Node* node = &root_;
  for (OctreePath path = PathTo(entity); node->children;) {
    if (node->size <= kCollapseAt) {
      Collapse(*node);
      break;
    }
    --node->size;
    node = &(*node->children)[path.Step()];
  }
  Columns& entities = node->entities;
  CopyRow(entities[--node->size], entities[RowOf(entity.id, entities)], entities.column_count());
  entities.RemoveLast();
}

void Octree::Move(std::span<const Relocation> moves) {
  for (std::size_t first = 0; first < moves.size(); first += kMovesTogether) {
    MoveTogether(moves.subspan(first, std::min(kMovesTogether, moves.size() - first)));
  }
}

void Octree::FindCrossings(std::span<const simd::Movement> movements,
                           std::span<const double> reaches2,
                           std::vector<PlacedEntity>& found) const {
  CrossingsQuery query{{movements.begin(), movements.end()}, reaches2, found};
  Search(root_, Octant(grid_), query, 0);
}

void Octree::FindInBands(std::span<const Position> centers, std::span<const simd::Band> bands,
                         std::vector<PlacedEntity>& found) const {
  BandsQuery query{{centers.begin(), centers.end()}, bands, found};
  Search(root_, Octant(grid_), query, 0);
}

// Each of the root's children becomes the innermost corner of a child twice its size.
void Octree::DoubleRoot() {
  ++reshapings_;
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

void Octree::Split(Node& leaf, const OctreePath& path_to_it) {
  ++reshapings_;
  const Columns entities = std::exchange(leaf.entities, PlaceColumns());
  leaf.children = std::make_unique<std::array<Node, kOctants>>();
  for (std::size_t row = 0; row < entities.size(); ++row) {
    const PlacedEntity entity = PlaceIn(entities[row]);
    OctreePath path = PathTo(entity);
    path.SkipTo(path_to_it);
    Node& child = (*leaf.children)[path.Step()];
    ++child.size;
    AppendPlace(child.entities, entity, 0, kLeafCapacity);
  }
}

void Octree::Collapse(Node& node) {
  ++reshapings_;
  for (Node& child : *node.children) {
    if (child.children) Collapse(child);
    for (std::size_t row = 0; row < child.size; ++row)
      AppendPlace(node.entities, PlaceIn(child.entities[row]), 0, kLeafCapacity);
  }
  node.children.reset();
}

// Each step down is a cache miss that depends on the last, so all the moves take each step
// together.
void Octree::MoveTogether(std::span<const Relocation> moves) {
  std::array<OctreePath, kMovesTogether> paths;
  std::array<Node*, kMovesTogether> nodes{};
  for (std::size_t i = 0; i < moves.size(); ++i) {
    paths[i] = PathTo(moves[i].entity);
    nodes[i] = &root_;
  }
  for (bool has_stepped = true; std::exchange(has_stepped, false);) {
    for (std::size_t i = 0; i < moves.size(); ++i) {
      if (!nodes[i]->children) continue;
      nodes[i] = &(*nodes[i]->children)[paths[i].Step()];
      Prefetch(*nodes[i]);
      has_stepped = true;
    }
  }
  for (const Node* leaf : std::span(nodes).first(moves.size())) {
    for (std::size_t row = 0; row < leaf->size; row += kRowsPerCacheLine)
      Prefetch(leaf->entities[row][kIdColumn]);
  }

  const std::size_t reshapings = reshapings_;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const PlacedEntity moved{moves[i].entity.id, moves[i].destination};
    if (reshapings_ == reshapings && paths[i].SharesStepsWith(PathTo(moved))) {
      nodes[i]->entities[RowOf(moved.id, nodes[i]->entities)].set_position(moved.position);
    } else {
      Remove(moves[i].entity);
      Insert(moved);
    }
  }
}

// The parent's sources run from `first_source` to the end.
template <typename Query>
void Octree::Search(const Node& node, const Octant& octant, Query& query,
                    std::size_t first_source) {
  auto& sources = query.sources;
  const std::size_t own_first = sources.size();
  for (std::size_t i = first_source; i < own_first; ++i) {
    const auto source = sources[i];
    if (query.MayFind(source, octant)) sources.push_back(source);
  }
  if (sources.size() == own_first) return;

  if (node.children) {
    for (std::size_t i = 0; i < kOctants; ++i) {
      const Node& child = (*node.children)[i];
      if (child.size > 0) Search(child, octant.Child(i), query, own_first);
    }
  } else if (node.size > 0) {
    query.Find(std::span(sources).subspan(own_first), node.entities).ForEach([&](std::size_t row) {
      query.found.push_back(PlaceIn(node.entities[row]));
    });
  }
  sources.resize(own_first);
}

}  // namespace tickwell
