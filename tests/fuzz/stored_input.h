// For the fuzzers of stored files. Linking this also gives one a mutator that mends checksums and
// compression, without which hardly an input would get past the first record.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "journal/fake_file_system.h"

namespace tickwell::journal {

// Makes the input a file of this name.
void StoreInput(FakeFileSystem& files, const std::string& path, const std::uint8_t* data,
                std::size_t size);

}  // namespace tickwell::journal
