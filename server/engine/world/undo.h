// Saving what is about to change, and putting it back. Nothing is saved unless a transaction is
// open or the world can be rewound.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/storage/cohort.h"
#include "engine/types.h"
#include "engine/world/undo_log.h"
#include "engine/world/world_impl.h"

namespace tickwell {

// The innermost that needs entities saved. Null if none does.
const Savepoint* SavepointInUse(const WorldImpl& world);

// Each skips the ids that do not exist.
void SaveForUndo(WorldImpl& world, std::span<const EntityId> ids);
void SaveMoveForUndo(WorldImpl& world, std::span<const EntityId> ids,
                     std::vector<Position> origins);
void SaveViewerForUndo(WorldImpl& world, const std::string& name);
// For a frame that is classified and has had its beats: all that it will go on to change.
void SaveFrameForUndo(WorldImpl& world, FrameSpan frame);

// Keeps the log in proportion to the world, however often the same entities change.
void CompactUndoLogIfLong(WorldImpl& world);

// Puts back the entities and viewers that the log has saved since the savepoint. It leaves the log
// and the time as they are.
void Undo(WorldImpl& world, const UndoLog& log, const Savepoint& savepoint);

// Makes the present a tick that the world can be rewound to, and drops the one that is now too old.
void BeginTick(World& world);
void ForgetPast(WorldImpl& world);

}  // namespace tickwell
