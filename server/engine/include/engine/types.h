// The units, limits and small values that all of the interface shares.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

namespace tickwell {

// A duration, or an instant counted from the world's start, in whole microseconds.
using Micros = std::int64_t;
inline constexpr Micros kSecond = 1'000'000;

// Later than any time in a world, or any end of an effect, and still exact in a double.
inline constexpr Micros kNever = Micros{1} << 53;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Counts up from 1 and is never reused, unless a rewind takes its spawn back.
enum class EntityId : std::uint64_t {};

constexpr std::uint64_t ToNumber(EntityId id) { return static_cast<std::uint64_t>(id); }
constexpr EntityId operator+(EntityId id, std::uint64_t n) { return EntityId{ToNumber(id) + n}; }

// What decides an entity's next roll, beside the config's seed.
struct Dice {
  EntityId first_id{};  // With which it was spawned, in whichever world. 0 stands for its own.
  std::uint64_t rolls = 0;

  bool operator==(const Dice& other) const = default;

  EntityId FirstIdOf(EntityId own) const { return first_id != EntityId{} ? first_id : own; }
};

// An attribute's index in its world: Vital attributes first, then Combat, then Support.
using Slot = std::size_t;

// Levels of detail. A finer tier compares less than a coarser one.
enum class Tier : std::uint8_t { kHigh, kMedium, kLow, kOff };
inline constexpr std::array kTiers = {Tier::kHigh, Tier::kMedium, Tier::kLow, Tier::kOff};

constexpr std::size_t IndexOf(Tier tier) { return static_cast<std::size_t>(tier); }

// x, y and z, in whatever unit the game uses.
using Position = std::array<double, 3>;
inline constexpr std::size_t kAxes = 3;
inline constexpr std::array<const char*, kAxes> kAxisNames = {"x", "y", "z"};

// The order of the additions is part of the result.
constexpr double SquaredDistance(const Position& a, const Position& b) {
  const double dx = a[0] - b[0];
  const double dy = a[1] - b[1];
  const double dz = a[2] - b[2];
  return (dx * dx + dy * dy) + dz * dz;
}

struct Sphere {
  Position center{};
  double radius = 0;

  // The surface counts as inside.
  constexpr bool Contains(const Position& position) const {
    return SquaredDistance(position, center) <= radius * radius;
  }
};

// Turns -0 into +0, so that equal values have equal bits.
constexpr double WithoutNegativeZero(double value) { return value + 0.0; }

enum class Relation : std::uint8_t { kBelow, kAtMost, kAtLeast, kAbove, kEquals, kNotEquals };

// The config key that selects the relation.
constexpr const char* NameOf(Relation relation) {
  constexpr std::array kNames = {"below", "at_most", "at_least", "above", "equals", "not_equals"};
  return kNames[static_cast<std::size_t>(relation)];
}

// A test of one value against a fixed limit.
struct Comparison {
  Relation relation = Relation::kBelow;
  double limit = 0;

  // Whether it parts the values below its limit from those above, as a threshold's test must.
  constexpr bool IsOrdering() const { return relation <= Relation::kAbove; }
  // Of one that does: whether it holds for those above.
  constexpr bool HoldsAbove() const { return relation >= Relation::kAtLeast; }

  constexpr bool HoldsFor(double value) const {
    switch (relation) {
      case Relation::kBelow:
        return value < limit;
      case Relation::kAtMost:
        return value <= limit;
      case Relation::kAtLeast:
        return value >= limit;
      case Relation::kAbove:
        return value > limit;
      case Relation::kEquals:
        return value == limit;
      case Relation::kNotEquals:
        return value != limit;
    }
    return false;
  }
};

// An immutable text that is cheap to copy: the name of something in a config, an entity's key, or a
// source. It may outlive its world, and threads may share it. It is the size of one pointer, which
// counts in a world with millions of events and effect instances.
class Name {
 public:
  Name() = default;
  explicit Name(std::string_view text);
  // For the few names of a config, which very many events copy. These are kept until the process
  // ends, so their copies need no count. Past 65,536 of them, it gives an ordinary Name.
  static Name Intern(std::string_view text);

  Name(const Name& other) : shared_(other.shared_) {
    if (is_counted()) ++shared_->copies;
  }
  Name(Name&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  Name& operator=(Name other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~Name() {
    if (is_counted()) Release();
  }

  bool empty() const { return shared_ == nullptr; }
  const std::string& text() const { return empty() ? EmptyText() : shared_->text; }
  operator std::string_view() const { return text(); }  // NOLINT(google-explicit-constructor)
  // XXH3 of the text, or 0 if that is empty.
  std::uint64_t hash() const { return empty() ? 0 : shared_->hash; }
  bool is_only_copy() const { return is_counted() && shared_->copies == 1; }

  bool operator==(const Name& other) const {
    return shared_ == other.shared_ || (hash() == other.hash() && text() == other.text());
  }
  bool operator==(std::string_view other) const { return text() == other; }

 private:
  struct Shared {
    std::atomic<std::uint32_t> copies;
    bool is_interned;
    std::uint64_t hash;
    std::string text;
  };

  static const std::string& EmptyText();
  bool is_counted() const { return shared_ != nullptr && !shared_->is_interned; }
  void Release();

  Shared* shared_ = nullptr;
};

// Of every file that this program writes, and of every change that it records. docs/formats.md says
// what each version changed.
inline constexpr std::uint32_t kFormatVersion = 3;

// Every number is at most this large, which keeps every product and sum of the engine finite.
inline constexpr double kMaxMagnitude = 1e40;

// 100 years. Below 2^53, so every time is exact in a double.
inline constexpr Micros kMaxTime = Micros{36'525} * 24 * 60 * 60 * kSecond;

inline constexpr std::uint32_t kMaxTickRate = 10'000;
inline constexpr std::uint32_t kMaxFramesPerStep = 10'000'000;
inline constexpr std::uint32_t kMaxRewindTicks = 1'024;
inline constexpr std::size_t kMaxNameBytes = 128;
inline constexpr std::size_t kMaxAttributes = 256;
inline constexpr std::size_t kMaxProfiles = 1'024;
inline constexpr std::size_t kMaxRules = 8;
inline constexpr std::size_t kMaxEntityConfigs = 1'024;
inline constexpr std::size_t kMaxThresholds = 64;
inline constexpr std::size_t kMaxEffects = 4'096;
inline constexpr std::size_t kMaxConditions = 8;             // In one effect's `while`.
inline constexpr std::size_t kMaxInstancesOfEffect = 1'024;  // On one entity.
inline constexpr std::size_t kMaxInstances = 65'536;         // Of all effects, on one entity.
inline constexpr std::size_t kMaxSourceBytes = 128;
// From one pulse or beat to the next, and of an effect that an action applies.
inline constexpr Micros kShortestPeriod = 1'000;
inline constexpr std::size_t kMaxActions = 64;  // In one list.
// That may join an entity's queue of actions while that is being worked off.
inline constexpr std::size_t kMaxFurtherActions = 256;
// The cut limit: tests may cut an update this often, and once more for each millisecond of it.
inline constexpr std::size_t kFreeCuts = 1'000;
inline constexpr std::size_t kMaxWaypoints = 1'024;  // In one route.
inline constexpr std::size_t kMaxViewers = 100'000;
inline constexpr std::size_t kMaxEntities = 100'000'000;
inline constexpr std::uint64_t kMaxId = std::uint64_t{1} << 44;
inline constexpr std::size_t kMaxEntityBytes = std::size_t{16} << 30;
inline constexpr std::size_t kMaxColumnsInRequest = 1'024;

// False for NaN too.
constexpr bool IsInRange(double number) {
  return number >= -kMaxMagnitude && number <= kMaxMagnitude;
}

}  // namespace tickwell
