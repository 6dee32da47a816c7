#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/storage/entity_store.h"
#include "engine/storage/place_table.h"
#include "engine/types.h"

namespace tickwell {

// The distances from `inner` to `outer`, both included.
struct Ring {
  double inner = 0;
  double outer = 0;
};

// Finds the entities of one layer that are in some region. It is a loose octree: a leaf answers for
// a margin around its cube too, and gives each of its entities a leash that ends within that. So
// nearly all moves, and whole routes, leave the tree as it is.
class Octree {
 public:
  // Of all the layer's entities. `layer` is its widest archetype.
  Octree(const Archetype& layer, const EntityStore& entities, Micros now);

  std::size_t size() const;

  // These two give the entity a new leash, and may shorten those of others.
  void Insert(Place place, const EntityStore& entities, Micros now);
  // For an entity that has used up its leash.
  void Refile(Place place, const EntityStore& entities, Micros now);
  void Remove(Place place, const EntityStore& entities);

  void PrefetchLeaf(Place place) const {
    Prefetch(nodes_[place.leaf()].cube.corner);
    Prefetch(nodes_[place.leaf()].cube.side);
  }

  // Appends, once each, the entities of the leaves that the ring around some center touches.
  void FindCandidates(std::span<const Position> centers, Ring ring,
                      std::vector<EntityId>& found) const;

 private:
  static constexpr std::uint32_t kOctants = 8;
  static constexpr std::uint32_t kNoNode = UINT32_MAX;

  // Its side is a power of two and its corner a multiple of that, so all of its borders are exact.
  struct Cube {
    Position corner{};
    double side = 0;

    double margin() const { return side / 4; }
    bool Contains(const Position& point) const;
    Cube Octant(std::uint32_t index) const;
    std::uint32_t OctantOf(const Position& point) const;
    // The rest include the margin.
    Box Room() const {
      const double spare = 0.999 * margin();  // A little less, for rounding.
      Box room;
      for (std::size_t axis = 0; axis < kAxes; ++axis) {
        room.low[axis] = corner[axis] - spare;
        room.high[axis] = corner[axis] + side + spare;
      }
      return room;
    }
    bool Touches(const Position& center, Ring ring) const;
  };

  // An id in 48 bits, since the lists of these are most of the tree's memory.
  class ShortId {
   public:
    explicit ShortId(EntityId id);
    EntityId id() const;

   private:
    std::array<std::uint16_t, 3> parts_;
  };

  struct Node {
    Cube cube;
    std::uint32_t parent = kNoNode;
    std::uint32_t first_child = kNoNode;  // The others follow it.
    std::uint32_t size = 0;               // Of the whole subtree.
    // A cube that is too small to divide is shared out by the digits of the ids instead, so that a
    // crowd on one spot still makes small leaves. This counts the digits that its ancestors took.
    std::uint8_t digits_used = 0;
    bool splits_by_id = false;
    std::vector<ShortId> ids;  // Of a leaf.

    bool is_leaf() const { return first_child == kNoNode; }
  };
  struct Search;

  std::uint32_t RootFor(const Position& point);
  void DoubleRoot(std::uint32_t root);
  Box File(Place place, const Position& position, const EntityStore& entities);
  void Split(std::uint32_t leaf, const EntityStore& entities);
  void AddChildren(std::uint32_t parent);
  void Collapse(std::uint32_t node, const EntityStore& entities);

  double finest_side_;
  // The first eight are the roots, which meet at the origin and grow outward.
  std::vector<Node> nodes_;
  std::vector<std::uint32_t> free_children_;  // Where eight unused nodes start.
  std::vector<Place> displaced_;              // By a split, and not filed again yet.
};

}  // namespace tickwell
