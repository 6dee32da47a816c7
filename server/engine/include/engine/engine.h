// The simulation, for a game to embed: plain structs in, plain structs out. It does no I/O, reads
// no clock and starts no thread.
//
//   Problems problems;
//   Result<World> world = CreateWorld(config, problems);
//   Result<EntityId> first_id = Spawn(*world, {.entity_config = "villager", .count = 1000});
//   Result<std::vector<Event>> events = Step(*world, {.frames = 30});
#pragma once

// IWYU pragma: begin_exports
#include "engine/compare.h"
#include "engine/create_world.h"
#include "engine/despawn.h"
#include "engine/get_entities.h"
#include "engine/limits.h"
#include "engine/modify.h"
#include "engine/move.h"
#include "engine/pin_lod.h"
#include "engine/query.h"
#include "engine/select.h"
#include "engine/snapshot/world_image.h"
#include "engine/snapshot/world_restorer.h"
#include "engine/spawn.h"
#include "engine/state_hash.h"
#include "engine/step.h"
#include "engine/summarize.h"
#include "engine/transaction.h"
#include "engine/update_config.h"
#include "engine/update_viewers.h"
#include "engine/world.h"
// IWYU pragma: end_exports
