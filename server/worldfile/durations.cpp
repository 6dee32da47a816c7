#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "engine/base/names.h"
#include "worldfile/scalars.h"

namespace tickwell::worldfile {
namespace {

// Whole nanoseconds, in exact arithmetic: `0.0000005s` must round to a microsecond as written, and
// not as the nearest double would.
using Nanos = __int128_t;

constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
constexpr std::int64_t kMaxSeconds = 315'576'000'000;  // The range of a protobuf Duration.

struct Unit {
  std::string_view spellings;
  std::int64_t nanos;
};

constexpr std::array<Unit, 8> kUnits = {{
    {" ns nanosecond nanoseconds ", 1},
    {" us \u00b5s \u03bcs microsecond microseconds ", 1'000},
    {" ms msec millisecond milliseconds ", 1'000'000},
    {" s sec secs second seconds ", kNanosPerSecond},
    {" m min mins minute minutes ", 60 * kNanosPerSecond},
    {" h hr hrs hour hours ", 3'600 * kNanosPerSecond},
    {" d day days ", 86'400 * kNanosPerSecond},
    {" w week weeks ", 604'800 * kNanosPerSecond},
}};

std::string_view TakeFront(std::string_view& text, std::size_t length) {
  const std::string_view front = text.substr(0, length);
  text = Trim(text.substr(front.size()));
  return front;
}

std::optional<Nanos> ScaleDecimal(std::string_view number, std::int64_t unit) {
  const std::string_view whole = number.substr(0, number.find('.'));
  const std::string_view fraction = number.substr(std::min(whole.size() + 1, number.size()));
  constexpr std::size_t kMostWholeDigits = 20;
  if (number.empty() || number == "." || whole.size() > kMostWholeDigits ||
      fraction.find('.') != std::string_view::npos) {
    return std::nullopt;
  }
  Nanos whole_nanos = 0;
  for (const char digit : whole) whole_nanos = whole_nanos * 10 + Nanos{digit - '0'} * unit;
  Nanos fraction_nanos = 0;
  for (const char digit : std::views::reverse(fraction)) {
    fraction_nanos = (fraction_nanos + Nanos{digit - '0'} * unit) / 10;
  }
  return whole_nanos + fraction_nanos;
}

// Terms such as `1h` and `30 min`, one after another.
std::optional<Nanos> SumTerms(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789.";
  if (text.find_first_not_of(kDigits) == std::string_view::npos)
    return ScaleDecimal(text, kNanosPerSecond);
  Nanos total = 0;
  while (!text.empty() && total / kNanosPerSecond <= kMaxSeconds) {
    const std::string_view number = TakeFront(text, text.find_first_not_of(kDigits));
    const std::string word =
        fmt::format(" {} ", TakeFront(text, text.find_first_of("0123456789. ")));
    const auto* unit = std::ranges::find_if(kUnits, [&](const Unit& known) {
      return known.spellings.find(word) != std::string_view::npos;
    });
    const std::optional<Nanos> term =
        unit != kUnits.end() ? ScaleDecimal(number, unit->nanos) : std::nullopt;
    if (!term) return std::nullopt;
    total += *term;
  }
  return total;
}

}  // namespace

Result<google::protobuf::Duration> ParseDuration(std::string_view text) {
  std::string plain = FoldCase(Trim(text));
  // Programs write small and large numbers of seconds with an exponent.
  if (const Result<double> seconds = ParseNumber(plain);
      seconds.ok() && plain.find('e') != std::string::npos) {
    plain = fmt::format("{:.9f}", *seconds);
  }
  std::erase(plain, '_');
  const bool is_negative = plain.starts_with('-');
  if (is_negative || plain.starts_with('+')) plain.erase(0, 1);

  const std::optional<Nanos> length = SumTerms(plain);
  if (!length) {
    return InvalidArgument("{} is not a duration; write one such as 500ms, 0.5s, 2m or 1h30m",
                           Quoted(text));
  }
  if (*length / kNanosPerSecond > kMaxSeconds) {
    return InvalidArgument("{} is longer than a world lasts; use at most 100 years", Quoted(text));
  }
  const Nanos nanos = is_negative ? -*length : *length;
  google::protobuf::Duration duration;
  duration.set_seconds(static_cast<std::int64_t>(nanos / kNanosPerSecond));
  duration.set_nanos(static_cast<std::int32_t>(nanos % kNanosPerSecond));
  return duration;
}

}  // namespace tickwell::worldfile
