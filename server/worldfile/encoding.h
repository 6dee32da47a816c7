#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "worldfile/diagnostics.h"

namespace tickwell::worldfile {

// Turns a file's bytes, in UTF-8, UTF-16 or UTF-32 and with any line ends, into UTF-8 with line
// feeds and no byte-order mark. Bytes of other encodings pass through, as they do no harm in a
// comment.
std::optional<std::string> DecodeText(std::string_view bytes, Diagnostics& diagnostics);

bool IsUtf8(std::string_view text);

}  // namespace tickwell::worldfile
