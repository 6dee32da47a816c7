#pragma once

#include <memory>

#include "api/responder.h"
#include "cluster/peers.h"

namespace tickwell::cluster {

// Has another node answer the call, with the caller's token and deadline.
std::shared_ptr<api::Responder> Forward(api::RequestContext& context, const Peer& peer);

}  // namespace tickwell::cluster
