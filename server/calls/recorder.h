#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/types.h"
#include "engine/world.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::calls {

// Writes down each change that a world accepts, with the hashes that let a replay check itself.
class Recorder {
 public:
  // A hash follows every change and frame, unless it would have to read very many entities: chained
  // ones, or all after a large Move. Then by default it follows one tick in this many.
  static constexpr std::uint32_t kCostlyHashInterval = 64;

  // It starts off, and then costs nothing.
  void TurnOn(std::uint32_t costly_hash_interval) { costly_hash_interval_ = costly_hash_interval; }
  void TurnOff() { costly_hash_interval_.reset(); }

  // Each is called after what it notes.
  void NoteChange(const google::protobuf::Message& request, World& world);
  void NoteRealTimeFrame(World& world, Micros delta);
  // Pass `delta` only if the request does not determine it.
  void NoteStepFrame(World& world, std::optional<Micros> delta);
  void NoteRefusals(const World& world, std::span<const v1::RecordedRefusal> refusals);
  void NoteCancellation(const World& world);
  void NoteNewVersion(World& world);
  void NoteConfigFile(const World& world, std::uint64_t fingerprint);

  // Ends the record of all that was noted since the last End, which must be called between any two
  // changes.
  void End(std::uint64_t sequence);
  // Takes the records that have ended. The caller fills in their time.
  std::vector<v1::ChangeRecord> Take() { return std::exchange(ended_, {}); }

 private:
  v1::ChangeRecord& RecordFrom(std::uint64_t tick);

  std::optional<std::uint32_t> costly_hash_interval_;
  std::optional<v1::ChangeRecord> record_;
  std::vector<v1::ChangeRecord> ended_;
};

// The state hash, or 0 if it is costly in this world and not asked for even so.
std::uint64_t HashIfDue(World& world, bool even_if_costly);

// Whether it is an accepted Rewind, alone or as a batch. Its tick is the one that it went back to.
bool IsRewind(const v1::ChangeRecord& record);

// The request that NoteChange wrote down, in a record that was read from its bytes. Null if the
// record has none.
const google::protobuf::Message* RequestIn(const v1::ChangeRecord& record);

}  // namespace tickwell::calls
