#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/status.h"

namespace tickwell::worldfile {

// No more than `most`, so that even a file without an end can be refused.
Result<std::string> ReadBytes(const std::string& path, std::size_t most);

// A small file that a flag names, as DecodeText leaves it. No refusal shows any of its contents.
Result<std::string> ReadTextFile(std::string_view flag, const std::string& path);

// The same for a certificate or key. It is empty if the path is.
Result<std::string> ReadPemFile(std::string_view flag, const std::string& path);

}  // namespace tickwell::worldfile
