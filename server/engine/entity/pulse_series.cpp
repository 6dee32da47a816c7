#include "engine/entity/pulse_series.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>

namespace tickwell {
namespace {

constexpr std::size_t kMaxAddends = 16;
constexpr double kMaxDecimalSum = 1e8;
// So that one series stays a small part of a slice.
constexpr double kMaxAddsInLoop = 10'000;
constexpr Cost kCostOfAdd = 4;

// The millionths that a number stands for, if it is a decimal of six places.
std::optional<double> MillionthsOf(double number) {
  const double whole = (number * kDecimalScale + kRoundingShift) - kRoundingShift;
  if (std::abs(number) >= kMaxDecimalSum || whole / kDecimalScale != number) return std::nullopt;
  return whole;
}

// One amount that one instance adds at each of its pulses.
struct Addend {
  Slot slot = 0;
  double amount = 0;
  std::optional<double> millionths;
  Micros clock = 0;
  Micros every = 0;

  double CountUntil(Micros time) const {
    const Micros pulses = (time - clock) / every;
    return static_cast<double>(pulses);
  }
};

// What a series does to one attribute.
class Accumulator {
 public:
  Accumulator(const MutableEntity& entity, const SlotBounds& written,
              std::span<const Addend> addends)
      : slot_(written.slot),
        start_(entity.row.attribute(slot_)),
        bounds_(written.bounds.For(entity.row)),
        addends_(addends) {}

  Slot slot() const { return slot_; }

  // Holds every value on the way until `time`. Nothing if the last of them cannot be worked out.
  std::optional<Bounds> RangeUntil(Micros time) const {
    const auto [gain, loss, adds] = TotalsUntil(time);
    const double error = adds * 0x1p-46 * (std::abs(start_) + gain + loss);
    const Bounds free{loss > 0 ? start_ - loss - error : start_,
                      gain > 0 ? start_ + gain + error : start_};
    const Bounds range{bounds_.Clamp(free.min), bounds_.Clamp(free.max)};
    // Past a bound, what is left of gains and losses depends on their order.
    if (gain > 0 && loss > 0 && (range.min != free.min || range.max != free.max))
      return std::nullopt;
    const bool can_loop = addends_.size() == 1 && adds <= kMaxAddsInLoop;
    const bool can_be_worked_out = IsDecimalIn(range) || range.min == range.max || can_loop;
    if (!bounds_.Contain(start_) || !can_be_worked_out) return std::nullopt;
    return range;
  }

  // RangeUntil must allow that time.
  double ValueAt(Micros time, Cost& cost) const {
    const Bounds range = *RangeUntil(time);
    if (range.min == range.max) return range.min;
    if (IsDecimalIn(range)) {
      double millionths = *MillionthsOf(start_);
      for (const Addend& addend : addends_)
        millionths += addend.CountUntil(time) * *addend.millionths;
      return bounds_.Clamp(millionths / kDecimalScale);
    }
    const auto adds = static_cast<std::size_t>(addends_[0].CountUntil(time));
    double value = start_;
    for (std::size_t i = 0; i < adds; ++i)
      value = bounds_.Clamp(Sum(value, addends_[0].amount, Semantics().tidy_below));
    cost += adds * kCostOfAdd;
    return value;
  }

 private:
  struct Totals {
    double gain = 0;
    double loss = 0;
    double adds = 0;
  };

  Totals TotalsUntil(Micros time) const {
    Totals totals;
    for (const Addend& addend : addends_) {
      const double count = addend.CountUntil(time);
      (addend.amount > 0 ? totals.gain : totals.loss) += count * std::abs(addend.amount);
      totals.adds += count;
    }
    return totals;
  }

  bool IsDecimalIn(const Bounds& range) const {
    return range.min > -kMaxDecimalSum && range.max < kMaxDecimalSum && is_decimal_;
  }

  Slot slot_;
  double start_;
  Bounds bounds_;
  std::span<const Addend> addends_;
  bool is_decimal_ =
      MillionthsOf(start_) && std::ranges::all_of(addends_, [](const Addend& addend) {
        return addend.millionths.has_value();
      });
};

bool IsSameThroughout(const Comparison& test, const Bounds& range) {
  // A test of equality differs at its limit alone.
  const bool holds = test.HoldsFor(range.min);
  return holds == test.HoldsFor(range.max) && holds == test.HoldsFor(range.Clamp(test.limit));
}

// Visits the entity's thresholds, and the attribute tests of its instances.
template <typename Predicate>
bool AllTests(const MutableEntity& entity, const Predicate& holds) {
  const auto conditions_hold = [&](const Instance& instance) {
    return std::ranges::all_of(entity.EffectOf(instance).conditions,
                               [&](const Condition& test) { return test.effect || holds(test); });
  };
  return std::ranges::all_of(entity.archetype.thresholds, holds) &&
         std::ranges::all_of(entity.instances(), conditions_hold);
}

class PulseSeries {
 public:
  explicit PulseSeries(MutableEntity& entity) : entity_(entity) {}

  // Returns false if its pulses do more than add constant amounts to plain cells.
  bool Collect() {
    for (const Instance& instance : entity_.instances()) {
      if (instance.IsProgressing(entity_.EffectOf(instance)) && !Collect(instance)) return false;
    }
    std::ranges::sort(addends(), {}, &Addend::slot);
    return count_ > 0 && (written_ & read_).none() && OnlyTestsReadThem();
  }

  Micros shortest_period() const { return shortest_period_; }

  bool IsQuietUntil(Micros time) {
    return AllAccumulators([&](const Accumulator& sum) {
      const std::optional<Bounds> range = sum.RangeUntil(time);
      return range && AllTests(entity_, [&](const auto& test) {
               if (test.attribute != sum.slot()) return true;
               return IsSameThroughout(ComparisonOf(test, entity_.row, entity_.archetype.semantics),
                                       *range);
             });
    });
  }

  Cost RunUntil(Micros time) {
    Cost cost = 0;
    entity_.BeforeChange(written_);
    AllAccumulators([&](const Accumulator& sum) {
      entity_.row.attribute(sum.slot()) = sum.ValueAt(time, cost);
      return true;
    });
    for (Instance& instance : entity_.instances()) {
      const Effect& effect = entity_.EffectOf(instance);
      if (instance.NextPulse(effect) > time) continue;
      instance.set_clock(time - (time - instance.clock()) % *effect.every);
      entity_.updated_at = std::max(entity_.updated_at, instance.clock());
    }
    return cost;
  }

 private:
  std::span<Addend> addends() { return std::span(addends_).first(count_); }

  bool Collect(const Instance& instance) {
    const Effect& effect = entity_.EffectOf(instance);
    if (!effect.on_pulse.empty() || count_ + effect.add.size() > kMaxAddends ||
        instance.NextPulse(effect) <= entity_.updated_at)
      return false;
    shortest_period_ = std::min(shortest_period_, *effect.every);
    SlotSet added;
    for (const Amount& add : effect.add) {
      const bool is_stat = add.column != AttributeColumnOf(add.attribute);
      if (is_stat || (add.of && entity_.archetype.RuleFor(*add.of) != nullptr)) return false;
      if (add.of) read_.set(*add.of);
      const double amount =
          add.amount * instance.strength * (add.of ? entity_.row.attribute(*add.of) : 1);
      addends_[count_++] = {add.attribute, amount, MillionthsOf(amount), instance.clock(),
                            *effect.every};
      added.set(add.attribute);
    }
    written_ |= added;
    for (const SlotBounds& bounds : effect.pulse_slots.to_clamp) bounds_[bounds.slot] = &bounds;
    // Otherwise one of them is the maximum of another attribute.
    return added == effect.pulse_slots.slots && !AddsToAMaximum(effect);
  }

  static bool AddsToAMaximum(const Effect& effect) {
    return std::ranges::any_of(effect.pulse_slots.to_clamp, [&](const SlotBounds& written) {
      return written.bounds.max_attribute &&
             effect.pulse_slots.slots[*written.bounds.max_attribute];
    });
  }

  bool OnlyTestsReadThem() const {
    const Archetype& archetype = entity_.archetype;
    const auto is_written = [&](std::optional<Slot> slot) { return slot && written_[*slot]; };
    const auto is_restarted = [&](const Rule& rule) {
      return written_[rule.target] || is_written(rule.rate_attribute);
    };
    return std::ranges::none_of(archetype.rules, is_restarted) &&
           !(archetype.movement && is_written(archetype.movement->speed_attribute)) &&
           AllTests(entity_, [&](const auto& test) { return !is_written(test.of); });
  }

  template <typename Predicate>
  bool AllAccumulators(const Predicate& holds) {
    for (std::span<const Addend> left = addends(); !left.empty();) {
      const Slot slot = left.front().slot;
      const auto count = static_cast<std::size_t>(std::ranges::count(left, slot, &Addend::slot));
      if (!holds(Accumulator(entity_, *bounds_[slot], left.first(count)))) return false;
      left = left.subspan(count);
    }
    return true;
  }

  MutableEntity& entity_;
  std::array<Addend, kMaxAddends> addends_;
  std::size_t count_ = 0;
  SlotSet written_;
  SlotSet read_;                                          // By an `of`.
  std::array<const SlotBounds*, kMaxAttributes> bounds_;  // Only of those that are written.
  Micros shortest_period_ = kNever;
};

}  // namespace

Cost MakePulseSeries(MutableEntity& entity, Micros end) {
  // A series of fewer periods would cost more to find than its pulses.
  constexpr Micros kMinPeriodsInSeries = 8;
  const Archetype& archetype = entity.archetype;
  // A chained rule takes a sample at each pulse, and older versions limit the number of pulses.
  if (!archetype.has_attributes || archetype.has_chained_rules ||
      archetype.semantics.max_pulses != Semantics().max_pulses)
    return 0;
  PulseSeries series(entity);
  if (!series.Collect()) return 0;
  const Micros period = series.shortest_period();
  if ((end - 1 - entity.updated_at) / period < kMinPeriodsInSeries) return 0;
  Micros quiet = entity.updated_at + kMinPeriodsInSeries * period;
  if (!series.IsQuietUntil(quiet)) return 0;
  Cost tries = 2;
  if (series.IsQuietUntil(end - 1)) quiet = end - 1;
  for (; end - quiet > period; ++tries) {
    const Micros middle = quiet + (end - quiet) / 2;
    (series.IsQuietUntil(middle) ? quiet : end) = middle;
  }
  return tries * CostOfCheck(archetype, entity.instances().size()) + series.RunUntil(quiet);
}

}  // namespace tickwell
