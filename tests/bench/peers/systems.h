// The workloads as an ECS user would write them: systems over blocks of components.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/workloads.h"
#include "engine/types.h"

namespace tickwell::bench {

struct alignas(4) LodState {
  std::uint8_t tier = 3;
  std::uint8_t next_tier = 3;  // Off, until a viewer is found near.
  std::uint8_t spread_group = 0;
};

// Arrays of `size` components. Not every workload has those from `position` on.
struct Block {
  std::size_t size = 0;
  double* health = nullptr;
  double* stamina = nullptr;
  double* hunger = nullptr;
  double* mana = nullptr;
  double* power = nullptr;
  double* mana_remainder = nullptr;  // In microseconds.
  Position* position = nullptr;
  LodState* lod = nullptr;
  Micros* updated_at = nullptr;
  std::size_t first = 0;  // The index of its first entity.
  const double* stamina_bonus = nullptr;
};

inline constexpr std::size_t kMaxInBlock = 8'192;

// By tier and spread group.
using DueTable = std::array<std::array<bool, 8>, 4>;
DueTable DueBetween(Micros from, Micros to);

// Each returns how many became hungry. They only count them, which is less than the engine does.
std::size_t Regenerate(const Block& block, Micros delta, bool is_chained);
std::size_t RegenerateIfDue(const Block& block, const DueTable& is_due, Micros to);

std::size_t CountWounded(const Block& block);

// For each cell of the map, the viewers within reach of it. A look-up has no branch that depends on
// the place, but where more than two viewers meet.
class ViewerGrid {
 public:
  using Reached = std::array<std::array<std::uint16_t, 2>, kMaxInBlock>;  // A row and its cell.

  void Build(const std::vector<Viewer>& viewers, double map_size);
  // Lists those in a cell that some viewer reaches, and returns how many there are.
  std::size_t ListReached(const Block& block, Reached& reached) const;
  double NearestSquaredDistance(const Position& point, std::size_t its_cell) const;

 private:
  static constexpr int kCells = 128;

  struct Cell {
    std::array<std::uint16_t, 7> viewers{};  // 0 is one that is far away.
    std::uint16_t count = 0;
  };

  int CellOf(double coordinate) const;

  double cells_per_metre_ = 0;
  std::vector<Position> viewers_;
  std::vector<Cell> cells_;
  std::vector<std::uint8_t> is_reached_;  // By cell. Unlike the cells, it fits the fastest cache.
};

struct Ranked {
  double distance2 = 0;
  LodState* lod = nullptr;
};

// Sets the `next_tier` of those in reach. If `near` is given, it gains those who are to be High or
// Medium.
void Classify(const Block& block, const ViewerGrid& grid, std::vector<Ranked>* near);
void ApplyLimits(std::vector<Ranked>& near, std::array<std::uint32_t, 2> limits);

}  // namespace tickwell::bench
