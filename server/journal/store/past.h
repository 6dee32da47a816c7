// A world as it was just after the frame that made some tick.
#pragma once

#include <cstdint>
#include <optional>

#include "calls/world_state.h"
#include "engine/status.h"
#include "journal/files/parts.h"
#include "journal/store/world_folder.h"

namespace tickwell::journal {

// From a world's files, up to `last_record`. If rewinds have made the tick come several times, it
// is the latest. None of the listed files may be removed meanwhile.
Result<calls::WorldState> ReadPast(const WorldFolder& folder, const FolderListing& listing,
                                   std::uint64_t last_record, std::uint64_t tick,
                                   const WorldOptions& options);

// From a later image of it, which a rewind must be able to take there.
Result<calls::WorldState> RewindImage(const PartSource& image, std::uint64_t tick,
                                      const WorldOptions& options);

// Refuses a tick that neither a rewind nor the world's beginning gives. `recorded` is the earliest
// whose frame a journal holds.
Status CheckReachesBack(const calls::WorldState& state, std::uint64_t tick,
                        std::optional<std::uint64_t> recorded = std::nullopt);

}  // namespace tickwell::journal
