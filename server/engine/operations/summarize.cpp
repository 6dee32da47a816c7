#include "engine/summarize.h"

#include <algorithm>
#include <span>

#include "engine/query/exact_sum.h"
#include "engine/query/gathered_tile.h"
#include "engine/query/scan.h"
#include "engine/query/selection.h"
#include "engine/world/world_impl.h"

namespace tickwell {
namespace {

struct Tally {
  double min = kInfinity;
  double max = -kInfinity;
  ExactSum sum;

  void Add(double value) {
    min = std::min(min, value);
    max = std::max(max, value);
    sum.Add(value);
  }

  void Add(const Tally& other) {
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    sum.Add(other.sum);
  }
};

struct Tallies {
  std::size_t count = 0;
  std::vector<Tally> by_attribute;
};

template <typename Tile>
void TallyRows(const Selection& selection, Tile& tile, const simd::RowSet& rows, Tallies& tallies) {
  tallies.count += rows.size();
  for (std::size_t i = 0; i < selection.slots.size(); ++i) {
    const double* values = tile.Values(selection.slots[i]);
    rows.ForEach([&](std::size_t row) { tallies.by_attribute[i].Add(values[row]); });
  }
}

Tallies TallyIds(const WorldImpl& world, const Selection& selection, Tallies tallies) {
  GatheredTile tile(world, selection, /*with_positions=*/false);
  for (std::span ids = selection.ids; tile.Next(ids);)
    TallyRows(selection, tile, selection.Matches(tile), tallies);
  return tallies;
}

Tallies TallyChunks(const WorldImpl& world, const Selection& selection, Tallies tallies) {
  const auto add = [&](Tallies& partial, TileReader& tile, const simd::RowSet& rows) {
    TallyRows(selection, tile, rows, partial);
  };
  for (const Tallies& partial : Scan(world, selection, tallies, add)) {
    tallies.count += partial.count;
    for (std::size_t i = 0; i < selection.slots.size(); ++i) {
      tallies.by_attribute[i].Add(partial.by_attribute[i]);
    }
  }
  return tallies;
}

}  // namespace

Result<Summary> Summarize(const World& world, const QuerySpec& spec) {
  const WorldImpl& impl = world.impl();
  TICKWELL_ASSIGN_OR_RETURN(const Selection selection, ResolveQuery(impl, spec));
  const Tallies empty{.by_attribute = std::vector<Tally>(selection.slots.size())};
  const Tallies tallies = selection.ids.empty() ? TallyChunks(impl, selection, empty)
                                                : TallyIds(impl, selection, empty);
  Summary summary{.count = tallies.count};
  for (std::size_t i = 0; tallies.count > 0 && i < selection.slots.size(); ++i) {
    const auto& [min, max, sum] = tallies.by_attribute[i];
    // The division can round a mean of equal values just past them.
    const double mean = Bounds{min, max}.Clamp(sum.Total() / static_cast<double>(tallies.count));
    summary.attributes.push_back({selection.slots[i], min, max, mean});
  }
  return summary;
}

}  // namespace tickwell
