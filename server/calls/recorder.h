#pragma once

#include <cstdint>
#include <optional>
#include <utility>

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
  void NoteCancellation(const World& world);
  void NoteNewVersion(World& world);
  void NoteConfigFile(const World& world, std::uint64_t fingerprint);

  // Takes the record of all that was noted since the last Take, which must be called between any
  // two changes. The caller fills in the sequence and the time.
  std::optional<v1::ChangeRecord> Take() { return std::exchange(record_, std::nullopt); }

 private:
  v1::ChangeRecord& RecordFrom(std::uint64_t tick);

  std::optional<std::uint32_t> costly_hash_interval_;
  std::optional<v1::ChangeRecord> record_;
};

// The state hash, or 0 if it is costly in this world and not asked for even so.
std::uint64_t HashIfDue(World& world, bool even_if_costly);

// The request that NoteChange wrote down. Null if the record has none.
const google::protobuf::Message* RequestIn(const v1::ChangeRecord& record);

}  // namespace tickwell::calls
