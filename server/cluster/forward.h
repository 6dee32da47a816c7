#pragma once

#include <memory>

#include "api/exchange.h"
#include "cluster/peers.h"

namespace tickwell::cluster {

// Has another node answer the call, with the caller's token and deadline.
std::shared_ptr<api::Exchange> Forward(api::Envelope& envelope, const Peer& peer);

}  // namespace tickwell::cluster
