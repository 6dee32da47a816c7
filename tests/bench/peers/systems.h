// The workloads as an ECS user would write them: systems over blocks of components.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "bench/workloads.h"
#include "engine/units.h"

namespace tickwell::bench {

struct LodState {
  std::uint8_t tier = 3;
  std::uint8_t next_tier = 3;
  std::uint8_t spread_group = 0;
};

// Arrays of `size` components. The last three are there only with LOD.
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
};

inline constexpr std::size_t kMostInBlock = 8'192;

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
  void Build(const std::vector<Viewer>& viewers, double map_size);
  double NearestSquaredDistance(const Position& point) const;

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
};

struct Ranked {
  double distance2 = 0;
  LodState* lod = nullptr;
};

// Sets each `next_tier`. If `near` is given, it gains those who are to be High or Medium.
void Classify(const Block& block, const ViewerGrid& grid, std::vector<Ranked>* near);
void ApplyLimits(std::vector<Ranked>& near, std::array<std::uint32_t, 2> limits);

}  // namespace tickwell::bench
