#include "engine/processors/lod/shells.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/base/buffers.h"

namespace tickwell {
namespace {

// Making a shell costs about one search of the octree, and using it grows with its skin.
constexpr double kStepsInSkin = 24;
constexpr double kLeastStepsInSkin = 3;
constexpr double kThickestSkinInReaches = 1.0 / 32;
constexpr std::uint64_t kMostIdleFrames = 64;
constexpr std::size_t kNoRowLimit = std::numeric_limits<std::uint32_t>::max();

}  // namespace

void Shells::Note(std::span<const PlacedEntity> arrivals) {
  if (shells_.empty() || arrivals.empty()) return;
  std::vector<Shell*> shells;
  std::vector<Position> centers;
  for (auto& [position, shell] : shells_) {
    shells.push_back(&shell);
    centers.push_back(shell.center);
  }
  grid_.Build(centers, std::sqrt(reaches2_.back()) * (1 + 2 * kThickestSkinInReaches));
  for (const PlacedEntity& entity : arrivals) {
    for (const std::size_t i : grid_.Near(entity.position)) {
      const double distance2 = SquaredDistance(entity.position, centers[i]);
      Shell& shell = *shells[i];
      const bool is_inside = std::ranges::any_of(shell.bands, [&](const simd::Band& band) {
        return std::max(band.low2 - distance2, distance2 - band.high2) <= 0;
      });
      if (!is_inside || shell.entities.size() > shell.most_entities) continue;
      AppendPlace(shell.entities, entity, 0, kNoRowLimit);
    }
  }
}

void Shells::FindCrossings(const Octree& octree, std::span<const simd::Movement> movements,
                           std::vector<PlacedEntity>& found) {
  ++frame_;
  DropIdle();
  if (reaches2_.empty()) return;
  leaps_.clear();
  for (const simd::Movement& movement : movements) {
    std::optional<Shell> shell = TakeOrMake(octree, movement);
    if (!shell) {
      leaps_.push_back(movement);
      continue;
    }
    const Columns& entities = shell->entities;
    for (std::size_t first = 0; first < entities.size(); first += simd::kTileRows) {
      simd::FindCrossings({&movement, 1}, reaches2_, entities[first],
                          std::min(simd::kTileRows, entities.size() - first))
          .ForEach([&](std::size_t row) { found.push_back(PlaceIn(entities[first + row])); });
    }
    shell->last_used = frame_;
    shells_.emplace(movement.to, *std::move(shell));
  }
  if (!leaps_.empty()) octree.FindCrossings(leaps_, reaches2_, found);
}

std::optional<Shells::Shell> Shells::TakeOrMake(const Octree& octree,
                                                const simd::Movement& movement) {
  if (auto entry = shells_.extract(movement.from)) {
    Shell& shell = entry.mapped();
    if (SquaredDistance(movement.to, shell.center) <= shell.skin * shell.skin)
      return std::move(shell);
    entities_ -= shell.entities.size();
  }
  const double step = std::sqrt(SquaredDistance(movement.from, movement.to));
  // Shells that start together should not all run out in one frame.
  const double steps = kStepsInSkin * (0.75 + static_cast<double>(shells_made_++ % 9) / 16);
  const double skin = std::min(steps * step, std::sqrt(reaches2_.back()) * kThickestSkinInReaches);
  // Where viewers crowd together, their shells would hold the same entities over and over.
  const bool has_room = entities_ <= octree.size() / 2;
  if (!has_room || skin < kLeastStepsInSkin * step || skin < 1e-100) return std::nullopt;
  return Make(octree, movement.to, skin);
}

Shells::Shell Shells::Make(const Octree& octree, const Position& center, double skin) {
  Shell shell{.center = center, .skin = skin};
  for (const double reach2 : reaches2_) {
    const double reach = std::sqrt(reach2);
    const double margin = skin * 1.001 + reach * 1e-9;  // Far more than any rounding.
    const double low = std::max(reach - margin, 0.0);
    shell.bands.push_back({low * low, (reach + margin) * (reach + margin)});
  }
  Recycle(placed_);
  octree.FindInBands({&center, 1}, shell.bands, placed_);
  for (const PlacedEntity& entity : placed_)
    AppendPlace(shell.entities, entity, placed_.size() - 1, kNoRowLimit);
  shell.most_entities = 2 * placed_.size() + 64;
  entities_ += placed_.size();
  return shell;
}

void Shells::DropIdle() {
  std::erase_if(shells_, [&](const auto& entry) {
    const Shell& shell = entry.second;
    return frame_ - shell.last_used > kMostIdleFrames ||
           shell.entities.size() > shell.most_entities;
  });
  entities_ = 0;
  for (const auto& [position, shell] : shells_) entities_ += shell.entities.size();
}

}  // namespace tickwell
