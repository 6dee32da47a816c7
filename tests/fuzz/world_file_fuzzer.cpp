#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "worldfile/world_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto file =
      tickwell::worldfile::ParseWorldFile({reinterpret_cast<const char*>(data), size});
  // A file is never refused without a reason.
  if (!file.config && file.diagnostics.empty()) std::abort();
  return 0;
}
