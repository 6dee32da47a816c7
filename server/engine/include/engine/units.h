#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>

namespace tickwell {

// A duration, or an instant counted from the world's start, in whole microseconds.
using Micros = std::int64_t;
inline constexpr Micros kSecond = 1'000'000;

// Later than any time in a world, or any end of an effect, and still exact in a double.
inline constexpr Micros kNever = Micros{1} << 53;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Counts up from 1 and is never reused.
enum class EntityId : std::uint64_t {};

constexpr std::uint64_t ToNumber(EntityId id) { return static_cast<std::uint64_t>(id); }
constexpr EntityId operator+(EntityId id, std::uint64_t n) { return EntityId{ToNumber(id) + n}; }

// The unique name that an entity may have beside its id, or null. It is shared, because an event
// may outlive its entity.
using Key = std::shared_ptr<const std::string>;

// An attribute's place in its world: Vital attributes first, then Combat, then Support.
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

// Turns -0 into +0, so that equal values have equal bits.
constexpr double WithoutNegativeZero(double value) { return value + 0.0; }

}  // namespace tickwell
