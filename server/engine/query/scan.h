#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "engine/base/parallel.h"
#include "engine/query/selection.h"
#include "engine/query/tiles.h"
#include "engine/simd/tile.h"
#include "engine/world.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// Runs a selection over its `ids`, or else over every chunk, in parallel. Each part of that starts
// with a copy of `empty`, and `add(partial, tile, matching_rows)` is called for its tiles that have
// a match. The partial results come back in storage order, which must not reach a final result.
template <typename Partial, typename Add>
std::vector<Partial> Scan(const WorldImpl& world, const Selection& selection, const Partial& empty,
                          const Add& add) {
  const auto add_matches = [&](Partial& partial, auto& tile) {
    const simd::RowSet matches = selection.Matches(tile);
    if (!matches.empty()) add(partial, tile, matches);
  };
  if (!selection.ids.empty()) {
    std::vector<Partial> only = {empty};
    GatheredTile tile(world, selection);
    for (std::span ids = selection.ids; tile.Next(ids);) add_matches(only.front(), tile);
    return only;
  }

  constexpr std::size_t kNanosPerRow = 1;
  std::vector<std::pair<const Cohort*, const Chunk*>> chunks;
  std::size_t rows = 0;
  for (const Cohort& cohort : world.entities.cohorts()) {
    if (!selection.Includes(cohort)) continue;
    for (const Chunk& chunk : cohort.chunks) chunks.emplace_back(&cohort, &chunk);
    rows += cohort.size;
  }

  std::vector<Partial> partials(chunks.size());
  RunTasks(world.workers, chunks.size(), rows * kNanosPerRow, [&](std::size_t i) {
    // Built up locally, so that two threads don't share a cache line.
    Partial partial = empty;
    const auto [cohort, chunk] = chunks[i];
    TileReader tile(world, *cohort, *chunk, selection.projected, selection.near);
    while (tile.Next()) add_matches(partial, tile);
    partials[i] = std::move(partial);
  });
  return partials;
}

}  // namespace tickwell
