// The calls that involve more than one node.
#pragma once

#include "api/responder.h"
#include "cluster/components.h"

namespace tickwell::cluster {

api::Opened HandleListWorlds(Components& components, api::RequestContext& context);
api::Opened HandleListNodes(Components& components, api::RequestContext& context);

// On the world's owner.
api::Opened HandleMigrateWorld(Components& components, api::RequestContext& context);

// On the owner of the copy, which fetches a snapshot of the original from wherever that is.
api::Opened HandleForkWorld(Components& components, const api::ResponderFactory& router,
                            host::Host& host_of_copy, api::RequestContext& context);

}  // namespace tickwell::cluster
