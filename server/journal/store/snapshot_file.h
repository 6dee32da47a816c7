// The snapshots in a world's folder.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "calls/world_state.h"
#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/files/parts.h"

namespace tickwell::journal {

struct LoadedSnapshot {
  calls::WorldState state;
  google::protobuf::Timestamp saved_at;
};

Result<LoadedSnapshot> ReadSnapshot(FileSystem& files, const std::string& path,
                                    WorldOptions options, const std::stop_token& stop = {});

// The file gets its name only once it has been read back, as a restart would, to a world with the
// right hash. So nothing is ever dropped in favour of a snapshot that cannot be used. Returns its
// size.
Result<std::uint64_t> WriteSnapshot(FileSystem& files, const std::string& path,
                                    const PartSource& image, const std::stop_token& stop = {});

}  // namespace tickwell::journal
