// The engine's saved state as messages, and back. The engine checks their values.
#pragma once

#include "engine/snapshot.h"
#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::stored {

void Describe(const SavedHead& head, v1::SavedWorld& saved);
SavedHead ToSavedHead(const v1::SavedWorld& saved);

void Describe(const SavedEntities& entities, v1::SavedEntities& message);
Result<SavedEntities> ToSavedEntities(const v1::SavedEntities& message);

void Describe(const SavedTick& tick, v1::SavedTick& message);
Result<SavedTick> ToSavedTick(const v1::SavedTick& message);

}  // namespace tickwell::stored
