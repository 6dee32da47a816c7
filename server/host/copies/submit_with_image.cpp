#include "host/copies/submit_with_image.h"

#include <cstddef>
#include <utility>

#include "host/hosted_world.h"
#include "journal/snapshot/state_image.h"

namespace tickwell::host {

void SubmitWithImage(const Context& context, const std::shared_ptr<HostedWorld>& world,
                     std::function<void(journal::PartSource)> use, Done done) {
  const auto room = std::make_shared<ImageRoom>();
  const calls::Job take = [&context, room, use = std::move(use)](calls::WorldState& state) {
    use(journal::TakeImage(state, journal::Scope::kSimulation, context.Date(), std::move(*room)));
    return Status();
  };
  world->OnStrand([&context, world, room, take, done = std::move(done)] {
    const auto state = world->State();
    const std::size_t cells = state.ok() ? CellsForImage((*state)->world) : 0;
    context.background([=] {
      room->resize(cells);
      world->Submit(take, done);
    });
  });
}

}  // namespace tickwell::host
