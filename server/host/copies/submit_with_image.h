#pragma once

#include <functional>
#include <memory>

#include "host/context.h"
#include "journal/files/parts.h"

namespace tickwell::host {

class HostedWorld;

// Takes an image of the world's simulation, and gives it to `use` on the strand, before any other
// change. Its memory is made ready first, while the world goes on.
void SubmitWithImage(const Context& context, const std::shared_ptr<HostedWorld>& world,
                     std::function<void(journal::PartSource)> use, Done done,
                     IsAbandoned is_abandoned);

}  // namespace tickwell::host
