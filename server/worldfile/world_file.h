#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tickwell/v1/config.pb.h"
#include "worldfile/diagnostics.h"

namespace tickwell::worldfile {

inline constexpr std::size_t kMaxFileBytes = std::size_t{4} << 20;

struct WorldFile {
  // Set if the file is usable: a world can be made from it.
  std::optional<v1::WorldConfig> config;
  // Every error and warning, of the syntax and of the meaning, in the order of the file.
  std::vector<Diagnostic> diagnostics;
};

// Reads a world written as YAML or JSON.
WorldFile ParseWorldFile(std::string_view bytes);
WorldFile LoadWorldFile(const std::string& path);

// Reads any other message of the API in the same way, and returns the problems with how it is
// written.
std::vector<Diagnostic> LoadMessageFile(const std::string& path,
                                        google::protobuf::Message& message);

}  // namespace tickwell::worldfile
