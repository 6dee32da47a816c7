// Highway compiles this file once for each target, by including it again. Each operation below is
// one IEEE operation on every target. MulAdd is not, and must never appear here.
#include "engine/simd/kernels.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "engine/base/row.h"
#include "engine/rules/semantics.h"
#include "engine/types.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/simd/kernels.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tickwell::simd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Never wider than the columns' padding.
using Tag = hn::CappedTag<double, kRowsPerCacheLine>;
using Vec = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

HWY_INLINE Vec Splat(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Vec SplatTime(Micros time) { return Splat(static_cast<double>(time)); }
HWY_INLINE Vec Load(const double* cells) { return hn::LoadU(Tag(), cells); }

// Of a column that is read from end to end, a tile at a time. The CPU's own prefetcher loses its
// lead in the pauses between tiles.
HWY_INLINE Vec Stream(const double* cells) {
  const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(cells) + sizeof(TileValues);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the end of the chunk.
  __builtin_prefetch(reinterpret_cast<const void*>(ahead));
  return Load(cells);
}

HWY_INLINE void Store(Vec values, double* cells) { hn::StoreU(values, Tag(), cells); }

// A branch for each vector would cost more than the arithmetic. So a rule that lacks a column reads
// one of these in its place.
constexpr TileValues kZeros = TileOf(0);
constexpr TileValues kOnes = TileOf(1);
constexpr TileValues kNoBounds = TileOf(kInfinity);

HWY_INLINE const double* AttributeOr(ConstRow rows, std::optional<Slot> slot,
                                     const TileValues& otherwise) {
  return slot ? &rows.attribute(*slot) : otherwise.data();
}

struct Times {
  HWY_INLINE explicit Times(RowTimes times)
      : at_least(static_cast<double>(times.at_least)),
        stamps(times.stamps != nullptr ? times.stamps : kZeros.data()) {}
  HWY_INLINE Vec At(std::size_t i) const { return hn::Max(Splat(at_least), Load(stamps + i)); }

  double at_least;
  const double* stamps;
};

// As BaseRate in entity_view.h.
struct Rates {
  HWY_INLINE Vec At(std::size_t i) const {
    return hn::Add(Splat(constant), hn::Mul(Load(samples + i), Splat(scale)));
  }

  double constant;
  const double* samples;
  double scale;
};

// As Run::AppliedAt. Exact: below 2^53, a quotient never rounds up to a whole number.
HWY_INLINE Vec AppliedAt(double interval, Vec times, Vec anchors) {
  const Vec total = hn::Max(hn::Sub(times, anchors), Splat(0));
  if (interval == 0) return total;
  return hn::Mul(hn::Floor(hn::Div(total, Splat(interval))), Splat(interval));
}

// How many of a rule's `per` that is.
HWY_INLINE Vec Units(double per, Vec micros) { return hn::Div(micros, Splat(per)); }

// As the scalar Tidy.
HWY_INLINE Vec Tidy(Vec before, Vec results, double below) {
  const Vec scaled = hn::Mul(results, Splat(kDecimalScale));
  const Vec wholes = hn::Sub(hn::Add(scaled, Splat(kRoundingShift)), Splat(kRoundingShift));
  const Vec sizes = hn::Add(hn::Abs(before), hn::Abs(results));
  const Mask may_be_near =
      hn::Le(hn::Abs(hn::Sub(wholes, scaled)), hn::Mul(sizes, Splat(kCoarseTolerance)));
  if (hn::AllFalse(Tag(), may_be_near)) return results;
  const Vec decimals = hn::Div(wholes, Splat(kDecimalScale));
  const Vec tolerances =
      hn::Mul(Splat(kTidyTolerance), hn::Max(hn::Abs(before), hn::Abs(decimals)));
  const Mask is_near = hn::And(hn::Lt(hn::Abs(results), Splat(below)),
                               hn::Le(hn::Abs(hn::Sub(decimals, results)), tolerances));
  const Mask keeps_change =
      hn::Gt(hn::Mul(hn::Sub(decimals, before), hn::Sub(results, before)), Splat(0));
  return hn::IfThenElse(hn::And(is_near, keeps_change), decimals, results);
}

// As Run::ValueAfter. Neither the sum nor a bound is ever -0, where Min and Max differ by target.
struct Runs {
  HWY_INLINE Runs(const Rule& rule, ConstRow rows)
      : starts(&rows.attribute(rule.target)),
        maximums(AttributeOr(rows, rule.bounds.max_attribute, kNoBounds)),
        bounds(rule.bounds.fixed),
        tidy_below(rule.tidy_below) {}

  HWY_INLINE Vec ValuesAfter(std::size_t i, Vec rates, Vec units) const {
    const Vec usable = hn::IfThenElseZero(hn::Lt(hn::Abs(rates), Splat(kInfinity)), rates);
    const Vec before = Stream(starts + i);
    const Vec sums = hn::Add(before, hn::Mul(usable, units));
    const Vec values = tidy_below > 0 ? Tidy(before, sums, tidy_below) : sums;
    return hn::Max(hn::Min(values, hn::Min(Load(maximums + i), Splat(bounds.max))),
                   Splat(bounds.min));
  }

  const double* starts;
  const double* maximums;
  Bounds bounds;
  double tidy_below;
};

// Gathers the masks that `test` gives for each vector of rows.
template <typename Test>
HWY_INLINE RowSet Select(std::size_t count, const Test& test) {
  RowSet selected;
  for (std::size_t first = 0; first < count; first += RowSet::kWordRows) {
    const std::size_t rows = std::min(count - first, RowSet::kWordRows);
    std::uint64_t word = 0;
    for (std::size_t i = 0; i < rows; i += hn::Lanes(Tag())) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(Tag(), test(first + i), bits.data());
      word |= std::uint64_t{bits[0]} << i;
    }
    if (rows < RowSet::kWordRows) word &= (std::uint64_t{1} << rows) - 1;
    selected.SetWord(first / RowSet::kWordRows, word);
  }
  return selected;
}

void EvaluateRunsKernel(const Rule& rule, ConstRow rows, std::size_t count, RowTimes row_times,
                        double* values) {
  const Runs runs(rule, rows);
  const Times times(row_times);
  const Rates rates =
      rule.rate_column ? Rates{0, &rows[*rule.rate_column], 1}
                       : Rates{rule.constant_rate, AttributeOr(rows, rule.rate_attribute, kZeros),
                               rule.rate_attribute_scale};
  const double* anchors = &rows[*rule.anchor_column];
  const auto interval = static_cast<double>(rule.interval);
  const double per = rule.per;
  for (std::size_t i = 0; i < count; i += hn::Lanes(Tag())) {
    const Vec applied = AppliedAt(interval, times.At(i), Stream(anchors + i));
    Store(runs.ValuesAfter(i, rates.At(i), Units(per, applied)), values + i);
  }
}

// As EntityView::ChainedRun.
void ApplyChainedRuleKernel(const Rule& rule, Row rows, std::size_t count, const double* samples,
                            RowTimes from, Micros to) {
  const Runs runs(rule, rows);
  const Rates base_rates{rule.constant_rate, samples, rule.rate_attribute_scale};
  const double* scales = rule.scale_column ? &rows[*rule.scale_column] : kOnes.data();
  const double* bonuses = rule.scale_column ? &rows[*rule.scale_column + 1] : kZeros.data();
  double* own_anchors = rule.anchor_column ? &rows[*rule.anchor_column] : nullptr;
  const Times anchors(own_anchors != nullptr ? RowTimes{kEarliestAnchor, own_anchors} : from);
  const auto interval = static_cast<double>(rule.interval);
  const double per = rule.per;
  double* values = &rows.attribute(rule.target);
  // Most often all rows are owed the same time, and no modifier can reach the rule.
  if (own_anchors == nullptr && from.stamps == nullptr) {
    const Vec units = Units(per, SplatTime(to - from.at_least));
    for (std::size_t i = 0; i < count; i += hn::Lanes(Tag()))
      Store(runs.ValuesAfter(i, base_rates.At(i), units), values + i);
    return;
  }
  for (std::size_t i = 0; i < count; i += hn::Lanes(Tag())) {
    const Vec work = AppliedAt(interval, SplatTime(to), anchors.At(i));
    const Vec rates = hn::Add(hn::Mul(base_rates.At(i), Load(scales + i)), Load(bonuses + i));
    Store(runs.ValuesAfter(i, rates, Units(per, work)), values + i);
    if (own_anchors != nullptr) Store(hn::Add(anchors.At(i), work), own_anchors + i);
  }
}

DueInLine FindDueKernel(const double* deadlines, double now) {
  unsigned due = 0;
  Vec least = Splat(kInfinity);
  for (std::size_t i = 0; i < kRowsPerCacheLine; i += hn::Lanes(Tag())) {
    const Vec times = Load(deadlines + i);
    const Mask is_due = hn::Le(times, Splat(now));
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(Tag(), is_due, bits.data());
    due |= unsigned{bits[0]} << i;
    least = hn::Min(least, hn::IfThenElse(is_due, Splat(kInfinity), times));
  }
  return {due, hn::GetLane(hn::MinOfLanes(Tag(), least))};
}

template <typename LimitsAt>
HWY_INLINE RowSet CompareWith(Relation relation, const double* values, std::size_t count,
                              const LimitsAt& limits) {
  switch (relation) {
    case Relation::kBelow:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Lt(Load(values + i), limits(i)); });
    case Relation::kAtMost:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Le(Load(values + i), limits(i)); });
    case Relation::kAtLeast:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Ge(Load(values + i), limits(i)); });
    case Relation::kAbove:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Gt(Load(values + i), limits(i)); });
    case Relation::kEquals:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Eq(Load(values + i), limits(i)); });
    case Relation::kNotEquals:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Ne(Load(values + i), limits(i)); });
  }
  return {};
}

RowSet CompareKernel(const Comparison& test, const double* values, std::size_t count,
                     Factors factors) {
  const double limit = test.limit;
  if (factors.values == nullptr) {
    return CompareWith(test.relation, values, count,
                       [=](std::size_t /*i*/) HWY_ATTR { return Splat(limit); });
  }
  return CompareWith(test.relation, values, count, [=](std::size_t i) HWY_ATTR {
    const Vec of = Load(factors.values + i);
    return Tidy(of, hn::Mul(Splat(limit), of), factors.tidy_below);
  });
}

bool AreAllInRangeKernel(std::span<const double> values) {
  const std::size_t whole = values.size() - values.size() % hn::Lanes(Tag());
  Mask are_in_range = hn::FirstN(Tag(), kRowsPerCacheLine);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(Tag()))
    are_in_range = hn::And(are_in_range, hn::Le(hn::Abs(Stream(&values[i])), Splat(kMaxMagnitude)));
  return hn::AllTrue(Tag(), are_in_range) && std::ranges::all_of(values.subspan(whole), IsInRange);
}

}  // namespace
}  // namespace tickwell::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickwell::simd {

HWY_EXPORT(EvaluateRunsKernel);
HWY_EXPORT(ApplyChainedRuleKernel);
HWY_EXPORT(FindDueKernel);
HWY_EXPORT(CompareKernel);
HWY_EXPORT(AreAllInRangeKernel);

void EvaluateRuns(const Rule& rule, ConstRow rows, std::size_t count, RowTimes times,
                  double* values) {
  HWY_DYNAMIC_DISPATCH(EvaluateRunsKernel)(rule, rows, count, times, values);
}

void ApplyChainedRule(const Rule& rule, Row rows, std::size_t count, const double* samples,
                      RowTimes from, Micros to) {
  HWY_DYNAMIC_DISPATCH(ApplyChainedRuleKernel)(rule, rows, count, samples, from, to);
}

DueInLine FindDue(const double* deadlines, double now) {
  return HWY_DYNAMIC_DISPATCH(FindDueKernel)(deadlines, now);
}

RowSet Compare(const Comparison& test, const double* values, std::size_t count, Factors factors) {
  return HWY_DYNAMIC_DISPATCH(CompareKernel)(test, values, count, factors);
}

bool AreAllInRange(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(AreAllInRangeKernel)(values);
}

}  // namespace tickwell::simd
#endif
