#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "host/storage_policy.h"

namespace tickwell {

struct Flags {
  std::string listen = "127.0.0.1:7420";
  std::string config_file;
  std::size_t threads = 0;
  bool in_memory = false;
  std::string data_directory = "./tickwell-data";
  host::StoragePolicy storage;
};

// Returns the code to exit with if the server is not to start, having printed the help or an error.
std::optional<int> ParseFlags(int argc, const char* const* argv, Flags& flags);

}  // namespace tickwell
