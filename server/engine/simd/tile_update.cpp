#include "engine/simd/tile_update.h"

namespace tickwell {

simd::RowTimes UpdateTimes(const Archetype& kind, ConstRow rows, Micros cohort_updated_at) {
  return {cohort_updated_at, kind.stamp_column ? &rows[*kind.stamp_column] : nullptr};
}

const double* TileValuesAt(const Archetype& kind, Slot slot, ConstRow rows, std::size_t count,
                           simd::RowTimes times, simd::TileValues& buffer) {
  const Rule* rule = kind.RunFor(slot);
  if (rule == nullptr) return &rows.attribute(slot);
  simd::EvaluateRuns(*rule, rows, count, times, buffer.data());
  return buffer.data();
}

void ApplyRulesToTile(const Archetype& kind, Row rows, std::size_t count, simd::RowTimes from,
                      Micros to) {
  simd::TileValues buffer;
  for (const Rule& rule : kind.rules) {
    if (!rule.chained) continue;
    const simd::RowTimes sampled = rule.follows_source ? simd::RowTimes{to} : from;
    const double* samples = TileValuesAt(kind, *rule.rate_attribute, rows, count, sampled, buffer);
    simd::ApplyChainedRule(rule, rows, count, samples, from, to);
  }
}

}  // namespace tickwell
