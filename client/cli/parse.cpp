#include "cli/parse.h"

#include <algorithm>
#include <cstddef>
#include <limits>

#include "common/refusals.h"
#include "common/text.h"
#include "tickwell/v1/reply.pb.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

using worldfile::ParseNumber;
using worldfile::ParseWholeNumber;
using worldfile::Trim;

constexpr std::size_t kMaxIds = 10'000'000;
constexpr std::string_view kKeyPrefix = "key:";

bool LooksLikeIds(std::string_view word) {
  return word.find_first_not_of("0123456789.,- ") == std::string_view::npos;
}

std::vector<std::string_view> Split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = text.find(separator); at != std::string_view::npos;
       at = text.find(separator)) {
    parts.push_back(Trim(text.substr(0, at)));
    text.remove_prefix(at + separator.size());
  }
  parts.push_back(Trim(text));
  return parts;
}

Result<Span> ParseSpan(std::string_view text, Ranges ranges) {
  const std::vector<std::string_view> ends = Split(text, "..");
  if (ranges == Ranges::kRefused || ends.size() != 2) {
    TICKWELL_ASSIGN_OR_RETURN(const double number, ParseNumber(text));
    return Span{number};
  }
  TICKWELL_ASSIGN_OR_RETURN(const double min, ParseNumber(ends[0]));
  TICKWELL_ASSIGN_OR_RETURN(const double max, ParseNumber(ends[1]));
  return Span{min, max};
}

Status ParseIdRange(std::string_view text, google::protobuf::RepeatedField<std::uint64_t>& ids) {
  const auto ends = Split(text, text.find("..") != std::string_view::npos ? ".." : "-");
  const auto first = ParseWholeNumber(ends.front(), std::numeric_limits<std::uint64_t>::max());
  const auto last = ParseWholeNumber(ends.back(), std::numeric_limits<std::uint64_t>::max());
  if (ends.size() > 2 || !first.ok() || !last.ok() || *first > *last) {
    return InvalidArgument("{} is no id or range of ids; write one such as 7 or 1..10",
                           Quoted(text));
  }
  if (*last - *first >= kMaxIds - static_cast<std::size_t>(ids.size())) {
    return ResourceExhausted("{} is past the limit of {} ids in a command; name fewer",
                             Quoted(text), kMaxIds);
  }
  for (std::uint64_t i = 0; i <= *last - *first; ++i) ids.Add(*first + i);
  return {};
}

struct Limit {
  double number = 1;
  std::string of;
};

// `20`, `0.3*MaxHealth` or `MaxHealth`.
Result<Limit> ParseTestLimit(std::string_view text) {
  const std::vector<std::string_view> factors = Split(text, "*");
  const bool has_name = factors.back().find_first_not_of("0123456789+-.") == 0;
  if (factors.size() == 1 && has_name) return Limit{.of = std::string(factors.back())};
  if (factors.size() > 2 || (factors.size() == 2 && factors.back().empty()))
    return InvalidArgument("{} is no limit; write one such as 20 or 0.3*MaxHealth", Quoted(text));
  TICKWELL_ASSIGN_OR_RETURN(const double number, ParseNumber(factors.front()));
  return Limit{number, std::string(factors.size() == 2 ? factors.back() : "")};
}

// Returns whether the text is `has:EFFECT` or `lacks:EFFECT`.
bool ParsePresenceTest(std::string_view text,
                       google::protobuf::RepeatedPtrField<v1::AttributeTest>& tests) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string verb = LowerCase(Trim(text.substr(0, colon)));
  const std::string effect(Trim(text.substr(colon + 1)));
  if (verb == "has") tests.Add()->set_has_effect(effect);
  if (verb == "lacks") tests.Add()->set_lacks_effect(effect);
  return verb == "has" || verb == "lacks";
}

}  // namespace

Result<Assignment> ParseAssignment(std::string_view option, std::string_view text, Ranges ranges) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos) {
    return InvalidArgument("{}: {} has no `=`; write NAME=VALUE, such as Health=50", option,
                           Quoted(text));
  }
  TICKWELL_ASSIGN_OR_RETURN(const Span value,
                            ForOption(option, ParseSpan(text.substr(equals + 1), ranges)));
  return Assignment{std::string(Trim(text.substr(0, equals))), value};
}

void AddColumn(const Assignment& assignment, ColumnList& columns) {
  v1::AttributeColumn& column = *columns.Add();
  column.set_attribute(assignment.name);
  column.add_values(assignment.value.min);
}

Status ParseColumns(const char* option, const std::vector<std::string>& words,
                    ColumnList& columns) {
  for (const std::string& word : words) {
    TICKWELL_ASSIGN_OR_RETURN(const Assignment assignment,
                              ParseAssignment(option, word, Ranges::kRefused));
    AddColumn(assignment, columns);
  }
  return {};
}

Result<Coordinates> ParseCoordinates(std::string_view option, std::string_view text,
                                     Ranges ranges) {
  const std::vector<std::string_view> axes = Split(text, ",");
  if (axes.size() > kAxes) {
    return InvalidArgument("{}: {} has more than three axes; write X,Y,Z", option, Quoted(text));
  }
  Coordinates coordinates;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].empty()) continue;
    TICKWELL_ASSIGN_OR_RETURN(coordinates[axis], ForOption(option, ParseSpan(axes[axis], ranges)));
  }
  return coordinates;
}

Result<v1::Position> ParsePosition(std::string_view option, std::string_view text) {
  TICKWELL_ASSIGN_OR_RETURN(const Coordinates axes,
                            ParseCoordinates(option, text, Ranges::kRefused));
  v1::Position position;
  position.set_x(axes[0].value_or(Span()).min);
  position.set_y(axes[1].value_or(Span()).min);
  position.set_z(axes[2].value_or(Span()).min);
  return position;
}

Result<std::uint32_t> ParseCount(std::string_view option, std::string_view text) {
  if (text.empty()) return 1;
  TICKWELL_ASSIGN_OR_RETURN(
      const std::uint64_t count,
      ForOption(option, ParseWholeNumber(text, std::numeric_limits<std::uint32_t>::max())));
  // The server would take 0 for "not given", and do one.
  if (count == 0) return InvalidArgument("{}: 0 would do nothing; give 1 or more", option);
  return static_cast<std::uint32_t>(count);
}

Result<std::size_t> ParseStreamLimit(std::string_view text) {
  if (text.empty()) return std::numeric_limits<std::size_t>::max();
  TICKWELL_ASSIGN_OR_RETURN(const std::size_t limit, ParseCount("--limit", text));
  return limit;
}

Status ParseEntities(const std::vector<std::string>& words,
                     google::protobuf::RepeatedField<std::uint64_t>& ids,
                     google::protobuf::RepeatedPtrField<std::string>& keys) {
  for (const std::string& word : words) {
    if (!LooksLikeIds(word)) {
      *keys.Add() = word;
      continue;
    }
    for (const std::string_view range : Split(word, ","))
      TICKWELL_RETURN_IF_ERROR(ParseIdRange(range, ids));
  }
  return {};
}

Result<IdOrKey> ParseEntity(std::string_view option, std::string_view text) {
  if (text.starts_with(kKeyPrefix)) {
    if (text == kKeyPrefix) return InvalidArgument("{}: the key after `key:` is missing", option);
    return IdOrKey{.key = std::string(text.substr(kKeyPrefix.size()))};
  }
  if (!LooksLikeIds(text)) return IdOrKey{.key = std::string(text)};
  const auto id = ParseWholeNumber(text, std::numeric_limits<std::uint64_t>::max());
  // The server would take 0 for "not given", and use the origin.
  if (id.ok() && *id != 0) return IdOrKey{.id = *id};
  return InvalidArgument("{}: {} is not one entity; write an id such as 7, or a key", option,
                         Quoted(text));
}

Status ParseCenter(std::string_view text, v1::Sphere& sphere) {
  if (text.find(',') != std::string_view::npos && !text.starts_with(kKeyPrefix)) {
    TICKWELL_ASSIGN_OR_RETURN(*sphere.mutable_center(), ParsePosition("--near", text));
    return {};
  }
  const Result<IdOrKey> entity = ParseEntity("--near", text);
  if (!entity.ok())
    return InvalidArgument("{} (a point is X,Y or X,Y,Z)", entity.status().message());
  sphere.set_entity(entity->id);
  sphere.set_key(entity->key);
  return {};
}

Status ParseTest(std::string_view option, std::string_view text,
                 google::protobuf::RepeatedPtrField<v1::AttributeTest>& tests) {
  const std::size_t start = std::min(text.find_first_of("<=>!"), text.size());
  if (start == text.size() && ParsePresenceTest(text, tests)) return {};
  const std::size_t end = std::min(text.find_first_not_of("<=>!", start), text.size());
  const std::string_view sign = text.substr(start, end - start);
  const bool is_equality = sign == "=" || sign == "==";
  if (!is_equality && sign != "!=" && sign != "<" && sign != "<=" && sign != ">=" && sign != ">") {
    return InvalidArgument(
        "{}: {} is no test; write one such as 'Health<20', in quotes, with <, <=, =, !=, >= or >, "
        "or has:EFFECT or lacks:EFFECT",
        option, Quoted(text));
  }
  TICKWELL_ASSIGN_OR_RETURN(const Limit parsed,
                            ForOption(option, ParseTestLimit(text.substr(end))));
  const double limit = parsed.number;
  v1::AttributeTest& test = *tests.Add();
  test.set_attribute(std::string(Trim(text.substr(0, start))));
  test.set_of(parsed.of);
  if (sign == "<") test.set_below(limit);
  if (sign == "<=") test.set_at_most(limit);
  if (is_equality) test.set_equals(limit);
  if (sign == "!=") test.set_not_equals(limit);
  if (sign == ">=") test.set_at_least(limit);
  if (sign == ">") test.set_above(limit);
  return {};
}

Status ParseEventTypes(const std::vector<std::string>& words,
                       google::protobuf::RepeatedField<int>& types) {
  for (const std::string& word : words) {
    if (LowerCase(word) == "all") {
      for (int type = 1; type <= v1::EventType_MAX; ++type) types.Add(type);
      continue;
    }
    const Result<int> type = worldfile::ParseEnum(word, *v1::EventType_descriptor());
    if (!type.ok())
      return InvalidArgument("--type: {} (`all` means every type)", type.status().message());
    types.Add(*type);
  }
  return {};
}

Result<v1::Lod> ParseLod(std::string_view text) {
  TICKWELL_ASSIGN_OR_RETURN(const int lod,
                            ForOption("--lod", worldfile::ParseEnum(text, *v1::Lod_descriptor())));
  return static_cast<v1::Lod>(lod);
}

Result<std::uint64_t> ParseTick(const char* option, const std::string& text) {
  return ForOption(option, worldfile::ParseWholeNumber(text, UINT64_MAX - 1));
}

}  // namespace tickwell::cli
