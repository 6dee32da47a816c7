// Highway compiles this file once for each target, by including it again. Each operation below is
// one IEEE operation on every target. MulAdd is not, and must never appear here.
#include "engine/simd/kernels.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "engine/storage/columns.h"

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
HWY_INLINE void Store(Vec values, double* cells) { hn::StoreU(values, Tag(), cells); }

HWY_INLINE Vec TimesAt(const RowTimes& times, std::size_t row) {
  const Vec at_least = SplatTime(times.at_least);
  return times.stamps != nullptr ? hn::Max(at_least, Load(times.stamps + row)) : at_least;
}

// As Usable in run.h.
HWY_INLINE Vec UsableRates(Vec rates) {
  return hn::IfThenElseZero(hn::Lt(hn::Abs(rates), Splat(kInfinity)), rates);
}

// As BaseRate in run.h.
HWY_INLINE Vec BaseRates(const Rule& rule, Vec samples) {
  return hn::Add(Splat(rule.constant_rate), hn::Mul(samples, Splat(rule.rate_attribute_scale)));
}

// As the constructor of a stored Run.
HWY_INLINE Vec RunRates(const Rule& rule, ConstRow rows) {
  if (rule.rate_column) return Load(&rows[*rule.rate_column]);
  return BaseRates(rule,
                   rule.rate_attribute ? Load(&rows.attribute(*rule.rate_attribute)) : Splat(0));
}

// As EntityState::ChainedRun.
HWY_INLINE Vec ChainedRates(const Rule& rule, ConstRow rows, Vec samples) {
  const Vec rates = BaseRates(rule, samples);
  if (!rule.scale_column) return rates;
  return hn::Add(hn::Mul(rates, Load(&rows[*rule.scale_column])),
                 Load(&rows[*rule.scale_column + 1]));
}

// As Run::AppliedAt. Exact: below 2^53, a quotient never rounds up to a whole number.
HWY_INLINE Vec AppliedAt(const Rule& rule, Vec times, Vec anchors) {
  const Vec total = hn::Max(hn::Sub(times, anchors), Splat(0));
  if (rule.interval == 0) return total;
  const Vec interval = SplatTime(rule.interval);
  return hn::Mul(hn::Floor(hn::Div(total, interval)), interval);
}

// As Run::ValueAfter. Neither the sum nor a bound is ever -0, where Min and Max differ by target.
HWY_INLINE Vec ValuesAfter(const Rule& rule, ConstRow rows, Vec rates, Vec applied) {
  const Vec change = hn::Mul(UsableRates(rates), hn::Div(applied, Splat(1e6)));
  Vec values =
      hn::Min(hn::Add(Load(&rows.attribute(rule.target)), change), Splat(rule.bounds.fixed.max));
  if (const auto maximum = rule.bounds.max_attribute)
    values = hn::Min(values, Load(&rows.attribute(*maximum)));
  return hn::Max(values, Splat(rule.bounds.fixed.min));
}

HWY_INLINE Vec SquaredDistances(ConstRow rows, const Position& point) {
  const Vec dx = hn::Sub(Load(&rows[AxisColumn(0)]), Splat(point[0]));
  const Vec dy = hn::Sub(Load(&rows[AxisColumn(1)]), Splat(point[1]));
  const Vec dz = hn::Sub(Load(&rows[AxisColumn(2)]), Splat(point[2]));
  return hn::Add(hn::Add(hn::Mul(dx, dx), hn::Mul(dy, dy)), hn::Mul(dz, dz));
}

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

// The rule is copied so that the compiler knows that no store changes it.
void EvaluateRunsKernel(const Rule& shared_rule, ConstRow rows, std::size_t count, RowTimes times,
                        double* values) {
  const Rule rule = shared_rule;
  for (std::size_t i = 0; i < count; i += hn::Lanes(Tag())) {
    const ConstRow at = rows + i;
    const Vec applied = AppliedAt(rule, TimesAt(times, i), Load(&at[*rule.anchor_column]));
    Store(ValuesAfter(rule, at, RunRates(rule, at), applied), values + i);
  }
}

void ApplyChainedRuleKernel(const Rule& shared_rule, Row rows, std::size_t count,
                            const double* samples, RowTimes from, Micros to) {
  const Rule rule = shared_rule;
  for (std::size_t i = 0; i < count; i += hn::Lanes(Tag())) {
    const Row at = rows + i;
    const Vec anchors = rule.anchor_column ? Load(&at[*rule.anchor_column]) : TimesAt(from, i);
    const Vec work = AppliedAt(rule, SplatTime(to), anchors);
    const Vec rates = ChainedRates(rule, at, Load(samples + i));
    Store(ValuesAfter(rule, at, rates, work), &at.attribute(rule.target));
    if (rule.anchor_column) Store(hn::Add(anchors, work), &at[*rule.anchor_column]);
  }
}

RowSet CompareKernel(const Comparison& test, const double* values, std::size_t count) {
  const double limit = test.limit;
  switch (test.relation) {
    case Relation::kBelow:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Lt(Load(values + i), Splat(limit)); });
    case Relation::kAtMost:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Le(Load(values + i), Splat(limit)); });
    case Relation::kAtLeast:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Ge(Load(values + i), Splat(limit)); });
    case Relation::kAbove:
      return Select(count,
                    [=](std::size_t i) HWY_ATTR { return hn::Gt(Load(values + i), Splat(limit)); });
  }
  return {};
}

RowSet FindInBandsKernel(std::span<const Position> centers, std::span<const Band> bands,
                         ConstRow rows, std::size_t count) {
  return Select(count, [&](std::size_t i) HWY_ATTR {
    Mask inside = hn::FirstN(Tag(), 0);
    for (const Position& center : centers) {
      const Vec distances2 = SquaredDistances(rows + i, center);
      for (const auto& [low2, high2] : bands) {
        inside = hn::Or(inside,
                        hn::And(hn::Ge(distances2, Splat(low2)), hn::Le(distances2, Splat(high2))));
      }
      if (hn::AllTrue(Tag(), inside)) break;
    }
    return inside;
  });
}

RowSet FindCrossingsKernel(std::span<const Movement> movements, std::span<const double> reaches2,
                           ConstRow rows, std::size_t count) {
  return Select(count, [&](std::size_t i) HWY_ATTR {
    Mask crossed = hn::FirstN(Tag(), 0);
    for (const Movement& movement : movements) {
      const Vec before = SquaredDistances(rows + i, movement.from);
      const Vec after = SquaredDistances(rows + i, movement.to);
      for (const double reach2 : reaches2) {
        crossed =
            hn::Or(crossed, hn::Xor(hn::Lt(before, Splat(reach2)), hn::Lt(after, Splat(reach2))));
      }
      if (hn::AllTrue(Tag(), crossed)) break;
    }
    return crossed;
  });
}

}  // namespace
}  // namespace tickwell::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tickwell::simd {

HWY_EXPORT(EvaluateRunsKernel);
HWY_EXPORT(ApplyChainedRuleKernel);
HWY_EXPORT(CompareKernel);
HWY_EXPORT(FindInBandsKernel);
HWY_EXPORT(FindCrossingsKernel);

void EvaluateRuns(const Rule& rule, ConstRow rows, std::size_t count, RowTimes times,
                  double* values) {
  HWY_DYNAMIC_DISPATCH(EvaluateRunsKernel)(rule, rows, count, times, values);
}

void ApplyChainedRule(const Rule& rule, Row rows, std::size_t count, const double* samples,
                      RowTimes from, Micros to) {
  HWY_DYNAMIC_DISPATCH(ApplyChainedRuleKernel)(rule, rows, count, samples, from, to);
}

RowSet Compare(const Comparison& test, const double* values, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(CompareKernel)(test, values, count);
}

RowSet FindInBands(std::span<const Position> centers, std::span<const Band> bands, ConstRow rows,
                   std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(FindInBandsKernel)(centers, bands, rows, count);
}

RowSet FindCrossings(std::span<const Movement> movements, std::span<const double> reaches2,
                     ConstRow rows, std::size_t count) {
  return HWY_DYNAMIC_DISPATCH(FindCrossingsKernel)(movements, reaches2, rows, count);
}

}  // namespace tickwell::simd
#endif
