// The calls that take more than one world's owner.
#pragma once

#include "api/exchange.h"
#include "cluster/parts.h"

namespace tickwell::cluster {

api::Opened ListWorlds(Parts& parts, api::Envelope& envelope);
api::Opened ListNodes(Parts& parts, api::Envelope& envelope);

// On the world's owner.
api::Opened MigrateWorld(Parts& parts, api::Envelope& envelope);

// On the owner of the copy, which fetches a snapshot of the original from wherever that is.
api::Opened ForkWorld(Parts& parts, const api::Router& router, host::Host& host_of_copy,
                      api::Envelope& envelope);

}  // namespace tickwell::cluster
