#include "worldfile/syntax_errors.h"

#include <algorithm>
#include <cstddef>
#include <optional>

#include "engine/names.h"

namespace tickwell::worldfile {
namespace {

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

}  // namespace

bool CheckBeforeParsing(std::string_view text, Diagnostics& diagnostics) {
  if (const auto offset = FindAbsurdNesting(text)) {
    diagnostics.Error(MarkAt(text, *offset), "{}", kTooDeep);
    return false;
  }
  if (const auto offset = FindTabIndent(text)) {
    diagnostics.Error(MarkAt(text, *offset),
                      "this line is indented with a tab, which YAML forbids; use spaces");
    return false;
  }
  return true;
}

void ReportSyntaxError(std::string_view text, Mark mark, std::string_view complaint,
                       Diagnostics& diagnostics) {
  std::string_view fix = "check the indentation, colons and quotes on this line and the one before";
  if (complaint.find("flow") != std::string_view::npos) {
    fix = "look for a missing comma or closing bracket here or earlier";
  } else if (complaint.find("anchor") != std::string_view::npos) {
    fix = "define the `&anchor` above its first `*alias`";
  }
  diagnostics.Error(std::min(mark, MarkAt(text, text.size())),
                    "this is not valid YAML or JSON ({}); {}", Printable(complaint), fix);
}

}  // namespace tickwell::worldfile
