#pragma once

#include <cstdint>

#include "engine/status.h"
#include "journal/files/parts.h"
#include "journal/store/world_folder.h"

namespace tickwell::journal {

// The parts of a recording, from the folder's oldest snapshot up to this record. The files may be
// removed once it has returned.
Result<PartSource> OpenHistory(const WorldFolder& folder, std::uint64_t last_record);

}  // namespace tickwell::journal
