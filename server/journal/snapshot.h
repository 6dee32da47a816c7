// A world's state as the parts of a snapshot, and back.
#pragma once

#include <google/protobuf/timestamp.pb.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "calls/world_state.h"
#include "engine/engine.h"
#include "journal/files/parts.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

// Whether a snapshot has the kept events and the remembered requests. They belong to one world on
// one server, so a copy of the world goes without.
enum class Scope : std::uint8_t { kSimulation, kWithEventsAndRequests };

// Copies the state, which must have no step running. The copy gives a snapshot's parts, on any
// thread.
PartSource TakeImage(calls::WorldState& state, Scope scope, const google::protobuf::Timestamp& now,
                     ImageRoom room = {});

// Makes a world's state again from a snapshot's parts. After a refusal it is of no more use.
class StateLoader {
 public:
  // It leaves out what the snapshot has beyond `scope`.
  // With a quota, it refuses a world as soon as that grows past a limit.
  StateLoader(Scope scope, WorldOptions options, std::shared_ptr<calls::Quota> quota = {})
      : scope_(scope), options_(std::move(options)), quota_(std::move(quota)) {}

  Status Add(const v1::FilePart& part);
  Result<calls::WorldState> Finish();
  // Calls Add for every part, and then Finish. If the parts come from a file, pass its reader so
  // that a refusal says where in the file it arose.
  Result<calls::WorldState> LoadAll(const PartSource& source, const RecordReader* file = nullptr);

  const google::protobuf::Timestamp& saved_at() const { return head_.saved_at(); }
  const v1::Origin& origin() const { return head_.origin(); }

 private:
  Status Load(const v1::FilePart& part);
  Status Begin(const v1::SavedWorld& head);

  Scope scope_;
  WorldOptions options_;
  std::shared_ptr<calls::Quota> quota_;
  v1::SavedWorld head_;
  std::vector<std::string> warnings_;
  std::optional<WorldRestorer> restorer_;
  calls::Schedule schedule_;
  calls::EventLog log_;
  calls::IdempotencyCache requests_;
};

}  // namespace tickwell::journal
