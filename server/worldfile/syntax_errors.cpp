#include "worldfile/syntax_errors.h"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <vector>

#include "engine/base/names.h"

namespace tickwell::worldfile {
namespace {

constexpr std::size_t kEscapeLength = 6;

Mark MarkAt(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;  // 0 on the first line.
  return {static_cast<int>(std::ranges::count(before, '\n')) + 1,
          static_cast<int>(offset - line_start) + 1};
}

// yaml-cpp reads all of a bracketed value before it reports any of it, which takes seconds and
// gigabytes for millions of opening brackets. The bound is so loose that those in comments and
// strings don't matter.
std::optional<std::size_t> FindAbsurdNesting(std::string_view text) {
  constexpr int kMostOpenBrackets = 1'000;
  int open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' || text[i] == '{') ++open;
    if (text[i] == ']' || text[i] == '}') open = std::max(open - 1, 0);
    if (open > kMostOpenBrackets) return i;
  }
  return std::nullopt;
}

// YAML forbids tabs in indentation, except inside brackets, and yaml-cpp may misread them in
// silence.
std::optional<std::size_t> FindTabIndent(std::string_view text) {
  int open = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = text.substr(start, end - start);
    line = line.substr(0, line.find('#'));
    const std::size_t content = line.find_first_not_of(" \t");
    const std::size_t tab = line.find('\t');
    if (open <= 0 && content != std::string_view::npos && tab < content && line[content] != '{') {
      return start + tab;
    }
    for (const char c : line)
      open += (c == '[' || c == '{' ? 1 : 0) - (c == ']' || c == '}' ? 1 : 0);
    start = end + 1;
  }
  return std::nullopt;
}

// The unit of a `\uXXXX` at the start of the text, if it is in the 1,024 units from `first`.
std::optional<unsigned> SurrogateOffset(std::string_view text, unsigned first) {
  if (!text.starts_with("\\u") || text.size() < kEscapeLength) return std::nullopt;
  unsigned unit = 0;
  std::from_chars(text.data() + 2, text.data() + kEscapeLength, unit, 16);
  return unit >= first && unit < first + 0x400 ? std::optional(unit - first) : std::nullopt;
}

// The innermost bracket before `mark` that is still open there.
std::optional<Mark> FindOpenBracket(std::string_view text, Mark mark) {
  std::vector<std::size_t> open;
  int line = 1;
  for (std::size_t i = 0; i < text.size() && line < mark.line; ++i) {
    if (text[i] == '\n') ++line;
    if (text[i] == '[' || text[i] == '{') open.push_back(i);
    if ((text[i] == ']' || text[i] == '}') && !open.empty()) open.pop_back();
  }
  return open.empty() ? std::nullopt : std::optional(MarkAt(text, open.back()));
}

std::optional<std::size_t> FindLineStartingWith(std::string_view text, std::string_view start) {
  for (std::size_t at = text.find(start); at != std::string_view::npos;
       at = text.find(start, at + 1)) {
    const std::size_t before = text.substr(0, at).find_last_not_of(" \t");
    if (before == std::string_view::npos || text[before] == '\n') return at;
  }
  return std::nullopt;
}

}  // namespace

std::string JoinSurrogateEscapes(std::string_view text) {
  std::string joined;
  while (!text.empty()) {
    const auto high = SurrogateOffset(text, 0xd800);
    const auto low = high ? SurrogateOffset(text.substr(kEscapeLength), 0xdc00) : std::nullopt;
    if (high && low) {
      joined += fmt::format("\\U{:08x}", 0x10000 + (*high << 10) + *low);
      text.remove_prefix(2 * kEscapeLength);
      continue;
    }
    // An escaped backslash starts no escape.
    const std::size_t length = text.starts_with("\\\\") ? 2 : 1;
    joined += text.substr(0, length);
    text.remove_prefix(length);
  }
  return joined;
}

bool CheckBeforeParsing(std::string_view text, Diagnostics& diagnostics) {
  const auto reject = [&](std::optional<std::size_t> offset, std::string_view message) {
    if (offset) diagnostics.Error(MarkAt(text, *offset), "{}", message);
    return offset.has_value();
  };
  return !reject(FindAbsurdNesting(text), kTooDeep) &&
         !reject(FindLineStartingWith(text, "```"),
                 "this is a Markdown code fence; remove it, and its twin") &&
         !reject(FindLineStartingWith(text, "//"),
                 "a comment starts with `#`, in JSON too; replace the `//`") &&
         !reject(FindTabIndent(text),
                 "this line is indented with a tab, which YAML forbids; use spaces");
}

void ReportSyntaxError(std::string_view text, Mark mark, std::string_view complaint,
                       Diagnostics& diagnostics) {
  std::string fix = "check the indentation, colons, quotes and brackets here and above";
  if (complaint.find("flow") != std::string_view::npos) {
    fix = "look for a missing comma or closing bracket here or earlier";
  } else if (const auto bracket = FindOpenBracket(text, mark)) {
    fix = fmt::format("see whether the bracket at line {}, column {} lacks its closing one",
                      bracket->line, bracket->column);
  }
  if (complaint.find("anchor") != std::string_view::npos) {
    fix = "define the `&anchor` above its first `*alias`";
  }
  diagnostics.Error(std::min(mark, MarkAt(text, text.size())),
                    "this is not valid YAML or JSON ({}); {}", Printable(complaint), fix);
}

}  // namespace tickwell::worldfile
