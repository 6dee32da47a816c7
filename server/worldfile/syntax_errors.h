// Makes up for what yaml-cpp cannot read, is slow to refuse, or explains in its own terms only.
#pragma once

#include <string>
#include <string_view>

#include "worldfile/diagnostics.h"

namespace tickwell::worldfile {

inline constexpr std::string_view kTooDeep =
    "the nesting is far deeper than any world needs; check the brackets and the indentation";

// Returns false, after reporting why, for a text that the parser should not be given.
bool CheckBeforeParsing(std::string_view text, Diagnostics& diagnostics);

// JSON escapes an emoji as two UTF-16 halves, which YAML lacks. This rewrites each pair as one
// escape.
std::string JoinSurrogateEscapes(std::string_view text);

// Reports the parser's complaint with the likeliest fix.
void ReportSyntaxError(std::string_view text, Mark mark, std::string_view complaint,
                       Diagnostics& diagnostics);

}  // namespace tickwell::worldfile
