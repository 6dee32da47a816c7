#pragma once

#include <optional>
#include <string>
#include <utility>

#include "calls/world_state.h"
#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/files/parts.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

// Reads a recording, or a snapshot as one without changes.
class RecordingReader {
 public:
  static Result<RecordingReader> Open(FileSystem& files, const std::string& path);

  // The state that it starts from. Call it first or not at all.
  Result<calls::WorldState> ReadStart(WorldOptions options);

  // Nothing at the end.
  Result<std::optional<v1::ChangeRecord>> NextChange();

  const RecordReader& records() const { return parts_.records(); }

 private:
  explicit RecordingReader(PartReader parts) : parts_(std::move(parts)) {}

  PartReader parts_;
  v1::SavedChanges changes_;
  int next_change_ = 0;
};

}  // namespace tickwell::journal
