// The small notations of the command line. `option` names the option in a refusal.
#pragma once

#include <google/protobuf/repeated_field.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/refusals.h"
#include "engine/types.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/types.pb.h"

namespace tickwell::cli {

template <typename T>
Result<T> ForOption(std::string_view option, Result<T> result) {
  if (result.ok()) return result;
  return InvalidArgument("{}: {}", option, result.status().message());
}

// A number, or with `max` the range `min..max`.
struct Span {
  double min = 0;
  std::optional<double> max;
};

// `NAME=VALUE`.
struct Assignment {
  std::string name;
  Span value;
};

// `X,Y,Z`, where any axis may be empty or left out.
using Coordinates = std::array<std::optional<Span>, kAxes>;

enum class Ranges : std::uint8_t { kRefused, kAllowed };

Result<Assignment> ParseAssignment(std::string_view option, std::string_view text, Ranges ranges);
using ColumnList = google::protobuf::RepeatedPtrField<v1::AttributeColumn>;
// With the one value of an assignment.
void AddColumn(const Assignment& assignment, ColumnList& columns);
Status ParseColumns(const char* option, const std::vector<std::string>& words, ColumnList& columns);

Result<Coordinates> ParseCoordinates(std::string_view option, std::string_view text, Ranges ranges);

// As coordinates, with 0 for an axis that is left out.
Result<v1::Position> ParsePosition(std::string_view option, std::string_view text);

// From 1 up; an empty text is 1.
Result<std::uint32_t> ParseCount(std::string_view option, std::string_view text);

// The --limit of a stream, which without one has no end.
Result<std::size_t> ParseStreamLimit(std::string_view text);

// Words such as `7`, `1..10`, `1-10` and `3,5,8` are ids. Any with other characters is a key.
Status ParseEntities(const std::vector<std::string>& words,
                     google::protobuf::RepeatedField<std::uint64_t>& ids,
                     google::protobuf::RepeatedPtrField<std::string>& keys);

// One of the two is set.
struct IdOrKey {
  std::uint64_t id = 0;
  std::string key;
};

// One id or key, told apart as above. `key:7` is the key `7`.
Result<IdOrKey> ParseEntity(std::string_view option, std::string_view text);

// The center of --near: a point if it has a comma, and else an entity.
Status ParseCenter(std::string_view text, v1::Sphere& sphere);

// Such as `Health<20`, `Health<0.3*MaxHealth` or `has:poisoned`. Equality takes two tests.
Status ParseTest(std::string_view option, std::string_view text,
                 google::protobuf::RepeatedPtrField<v1::AttributeTest>& tests);

Result<v1::Lod> ParseLod(std::string_view text);

// Such as `despawned`, or `all`.
Status ParseEventTypes(const std::vector<std::string>& words,
                       google::protobuf::RepeatedField<int>& types);

Result<std::uint64_t> ParseTick(const char* option, const std::string& text);

}  // namespace tickwell::cli
