#pragma once

#include <memory>
#include <string>

#include "calls/world_state.h"
#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/replay/recording_reader.h"
#include "journal/replay/replayer.h"

namespace tickwell::journal {

// Plays a recording or a snapshot, a command or a frame at a time.
class Player {
 public:
  static Result<std::unique_ptr<Player>> Open(FileSystem& files, const std::string& path,
                                              WorldOptions options = {});

  Player(RecordingReader reader, calls::WorldState state);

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
  RecordingReader reader_;
  calls::WorldState state_;
  Replayer replayer_;
};

}  // namespace tickwell::journal
