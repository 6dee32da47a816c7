#pragma once

#include <functional>
#include <optional>
#include <string>
#include "host/context.h"
#include "host/registry.h"
#include "tickwell/v1/copies.pb.h"

namespace tickwell::host {

// Starts on the background executor.
void Fork(const Context& context, Registry& registry, const v1::ForkWorldRequest& request,
          v1::ForkWorldResponse& response, const Done& done, const IsAbandoned& is_abandoned);

// Blocks. Nothing comes after the last piece.
using PieceSource = std::function<Result<std::optional<std::string>>()>;

// The same for an original that is elsewhere. It blocks, and takes no piece for a call that is a
// repeat.
Status ForkFromSnapshot(const Context& context, Registry& registry,
                        const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response,
                        const PieceSource& pieces);

}  // namespace tickwell::host
