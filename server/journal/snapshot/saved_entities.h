// The engine's saved entities as a message, and back. The engine checks their values.
#pragma once

#include "engine/snapshot/saved_state.h"
#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

void Describe(const SavedEntities& entities, v1::SavedEntities& message);
Result<SavedEntities> ToSavedEntities(const v1::SavedEntities& message);

}  // namespace tickwell::journal
