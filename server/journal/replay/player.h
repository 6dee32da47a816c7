#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "calls/world_state.h"
#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/files/parts.h"
#include "journal/replay/replayer.h"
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

// Plays a recording or a snapshot, a command or a frame at a time. What a later rewind takes back
// is played and checked in one go, with that rewind, so the caller sees each tick once, as it stood
// in the end.
class Player {
 public:
  static Result<std::unique_ptr<Player>> Open(FileSystem& files, const std::string& path,
                                              WorldOptions options = {});

  struct Rewind {
    std::uint64_t sequence = 0;
    std::uint64_t tick = 0;
  };

  // `rewinds` are those that no later one undoes, in their order.
  Player(RecordingReader reader, calls::WorldState state, std::deque<Rewind> rewinds);

  // Plays the next change, up to its first frame. Returns false, having done nothing, if a frame
  // or the end comes next.
  Result<bool> PlayChange();
  // Plays all changes up to the next frame. Returns whether there is one.
  Result<bool> PlayToFrame();
  // A frame must come next.
  void PlayFrame() { replayer_.RunFrame(); }

  calls::WorldState& state() { return state_; }
  const Replayer& replayer() const { return replayer_; }
  const RecordReader& records() const { return reader_.records(); }

 private:
  Result<bool> BeginNextChange();
  Status PlayThroughRewind();

  std::deque<Rewind> rewinds_;  // That are yet to come.
  RecordingReader reader_;
  calls::WorldState state_;
  Replayer replayer_;
};

}  // namespace tickwell::journal
