// Finds the carriers of one aura that may reach a point.
//
// A carrier is listed in each cell that it can reach, or nearly, so a search reads one cell. A few
// coarser grids only count carriers, and tell a walker in empty country how far that goes on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "common/lattice.h"
#include "engine/entity/route.h"
#include "engine/entity/write.h"
#include "engine/processors/aura/motion.h"
#include "engine/rules/effect.h"
#include "engine/types.h"

namespace tickwell {

// An entity's strongest awake instance of an effect with an aura.
struct Carrier {
  EntityId id{};
  // Its values of the aura's `same` and `other`, or 0.
  double same = 0;
  double other = 0;
  Motion motion;
  const Effect* effect = nullptr;
  Grant grant;

  Box filed;  // It stays in this until its motion ends.
  bool is_retired = false;

  // Whether it counts where both reach an entity.
  bool Outranks(const Carrier& rival) const {
    if (grant.strength != rival.grant.strength) return grant.strength > rival.grant.strength;
    return id != rival.id ? id < rival.id : effect < rival.effect;
  }
};

class CarrierGrid {
 public:
  struct Entry {
    const Carrier* carrier = nullptr;
    std::size_t next_side = 0;  // The index of the next entry with another value of `other`.
  };

  explicit CarrierGrid(const Aura& aura);

  const Aura& aura() const { return *aura_; }
  bool empty() const { return cells_.empty(); }
  std::size_t bytes() const;

  // Ends a carrier's motion soon enough for it to be listed in few cells.
  Motion Shortened(Motion motion) const;
  // Whether the carrier could take this motion and stay in its cells.
  static bool Fits(const Carrier& carrier, const Motion& motion);

  // A carrier must stay where it is in memory. One that is removed must last until Tidy, which must
  // come before the next search.
  void Add(Carrier& carrier);
  void Remove(Carrier& carrier);
  void Tidy();

  // The highest ranked come first. It may list some with another value of `same`.
  std::span<const Entry> Find(const Position& point, double same) const;
  // A box around the point, in which no other carrier reaches. It can be large only if Find found
  // none.
  Box SpaceAround(const Position& point, double same, bool has_found_none) const;

 private:
  static constexpr std::size_t kLevels = 4;

  struct Cell {
    std::vector<Entry> entries;  // Only on the finest level.
    std::size_t count = 0;
    bool is_untidy = false;
  };
  using Coordinates = std::array<std::int64_t, kAxes>;

  Coordinates CellOf(const Position& point, std::size_t level) const;
  double MarginOf(std::size_t level) const { return levels_[level].side() / 8; }
  template <typename Visit>
  void ForEachKey(const Carrier& carrier, const Visit& visit) const;
  void NoteChange(std::uint64_t key, Cell& cell);

  const Aura* aura_;
  std::vector<Lattice> levels_;  // Without a radius there are none, and all of space is one cell.
  // By the hash of a cell. Two that collide merely share a list.
  std::unordered_map<std::uint64_t, Cell> cells_;
  std::vector<std::uint64_t> untidy_;
  std::size_t entries_ = 0;
};

}  // namespace tickwell
