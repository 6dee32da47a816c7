#include <cstddef>
#include <cstdint>

#include "fuzz/stored_input.h"
#include "journal/replay/player.h"

namespace tickwell::journal {

// It plays on past a wrong hash, so that mutated commands get their frames.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  FakeFileSystem files;
  StoreInput(files, "input", data, size);
  const auto player = Player::Open(files, "input");
  while (player.ok()) {
    const Result<bool> has_frame = (*player)->PlayToFrame();
    if (!has_frame.ok() || !*has_frame) break;
    (*player)->PlayFrame();
  }
  return 0;
}

}  // namespace tickwell::journal
