#include "worldfile/scalars.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <system_error>
#include <vector>

#include "engine/base/names.h"

namespace tickwell::worldfile {
namespace {

// As from_chars wants it: no plus sign, no digit separators, and an ASCII minus.
std::string PlainNumber(std::string_view text) {
  std::string number(Trim(text));
  constexpr std::string_view kUnicodeMinus = "\u2212";
  if (number.starts_with(kUnicodeMinus)) number.replace(0, kUnicodeMinus.size(), "-");
  if (number.starts_with('+') && !number.starts_with("+-")) number.erase(0, 1);
  std::erase(number, '_');
  return number;
}

template <typename Number>
std::optional<Number> ReadAll(const std::string& text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

Result<double> ParseNumber(std::string_view text) {
  std::string number = FoldCase(PlainNumber(text));
  // YAML writes these with a dot.
  if (number.ends_with(".inf") || number == ".nan") std::erase(number, '.');
  if (const auto value = ReadAll<double>(number)) return *value;
  if (number.find(',') != std::string::npos) {
    return InvalidArgument("{} is not a number; use a point for decimals, and no commas",
                           Quoted(text));
  }
  return InvalidArgument("{} is not a usable number; write one such as 2, -0.5 or 1e6",
                         Quoted(text));
}

Result<std::uint64_t> ParseWholeNumber(std::string_view text, std::uint64_t max) {
  const std::string number = PlainNumber(text);
  std::optional<std::uint64_t> whole = ReadAll<std::uint64_t>(number);
  const std::optional<double> real = ReadAll<double>(number);
  if (!whole && real && *real >= 0 && *real <= 0x1p53 && *real == std::floor(*real)) {
    whole = static_cast<std::uint64_t>(*real);
  }
  if (whole && *whole <= max) return *whole;
  return InvalidArgument("{} is not a whole number from 0 to {}; write one such as 30 or 1_000",
                         Quoted(text), max);
}

Result<bool> ParseBool(std::string_view text) {
  const std::string word = FoldCase(Trim(text));
  if (word == "true" || word == "yes" || word == "y" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "n" || word == "off" || word == "0") return false;
  return InvalidArgument("{} is neither true nor false; write `true` or `false`", Quoted(text));
}

Result<int> ParseEnum(std::string_view text, const google::protobuf::EnumDescriptor& type) {
  const std::string word = Squash(text);
  std::vector<std::string> choices;
  for (int i = 0; i < type.value_count(); ++i) {
    const auto& value = *type.value(i);
    if (word == Squash(value.name()) || word == Squash(ShortName(value))) return value.number();
    if (value.number() != 0) choices.push_back(ShortName(value));
  }
  return InvalidArgument("{} is not one of the choices; {}", Quoted(text),
                         SuggestName(text, choices));
}

std::string ShortName(const google::protobuf::EnumValueDescriptor& value) {
  // Every enum starts with PREFIX_UNSPECIFIED.
  const std::size_t prefix = value.type()->value(0)->name().rfind('_') + 1;
  return FoldCase(value.name().substr(prefix));
}

std::string Squash(std::string_view name) {
  std::string squashed = FoldCase(name);
  std::erase_if(squashed, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return squashed;
}

}  // namespace tickwell::worldfile
