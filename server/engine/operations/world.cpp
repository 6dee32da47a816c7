#include "engine/world.h"

#include <utility>

#include "engine/base/floating_point.h"
#include "engine/base/names.h"
#include "engine/query/entity_reader.h"
#include "engine/world/world_impl.h"

namespace tickwell {

World::World(std::unique_ptr<WorldImpl> impl)
    : tick(impl->tick),
      time(impl->time),
      paused(impl->paused),
      events(impl->events),
      impl_(std::move(impl)) {}

World::World(World&& other) noexcept = default;
World::~World() = default;

// References cannot be assigned, so the object is made anew in its place.
World& World::operator=(World&& other) noexcept {
  if (this == &other) return *this;
  std::destroy_at(this);
  std::construct_at(this, std::move(other));
  return *this;
}

std::uint32_t World::tick_rate() const { return impl_->config.tick_rate; }

std::size_t World::entity_count() const { return impl_->entities.size(); }

const std::vector<std::string>& World::attribute_names() const {
  return impl_->config.attributes.names();
}

std::optional<Slot> World::FindAttribute(std::string_view name) const {
  return impl_->config.attributes.Find(name);
}

Result<double> World::ReadAttribute(EntityId id, Slot slot, bool projected) const {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  if (!impl_->entities.Contains(id))
    return Refusal(StatusCode::kNotFound, "id: there is no entity {}", ToNumber(id));
  const ConstEntity entity = impl().entities[id];
  if (slot >= entity.kind().initial.size()) {
    return InvalidArgument("slot: entity {} is a {}, which has no attribute in slot {}",
                           ToNumber(id), Quoted(entity.kind().name), slot);
  }
  return EntityReader(*impl_, projected).Read(entity).Value(slot);
}

void World::FreeReplacedConfigs() {
  impl_->events.clear();
  impl_->replaced_configs.clear();
}

}  // namespace tickwell
