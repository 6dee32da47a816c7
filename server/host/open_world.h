// Getting a world ready to be hosted. These block on the disk.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "calls/world_state.h"
#include "engine/status.h"
#include "host/context.h"
#include "host/world_keeper.h"
#include "journal/store/world_store.h"

namespace tickwell::host {

struct OpenedWorld {
  calls::WorldState state;
  std::shared_ptr<journal::WorldStore> store;  // Null if its changes are not to be stored.
  Backlog backlog;
  // For a world from before a restart: since when its real-time clock has stood still, if it ran.
  std::optional<google::protobuf::Timestamp> down_since;
};

// For a world whose first files have just been installed.
OpenedWorld OpenNewWorld(const Context& context, calls::WorldState state);

// A refusal is what every call on the world should get. One whose files can be read but not written
// opens for reads.
Result<OpenedWorld> OpenStoredWorld(const Context& context, const std::string& name);

// How much world time to catch up on, by the state's config.
Micros DowntimeToRun(const Context& context, const calls::WorldState& state,
                     const google::protobuf::Timestamp& down_since);

// The world as of the last change that its journal stored before it failed.
Result<calls::WorldState> ReopenReadOnly(const Context& context, journal::WorldStore& store,
                                         const Status& refusal);

// What to tell a caller when the world's journal has failed.
Status RefusalOfChanges(const std::string& name, const Status& failure);

}  // namespace tickwell::host
