#include "engine/update_viewers.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "engine/floating_point.h"
#include "engine/limits.h"
#include "engine/names.h"

namespace tickwell {
namespace {

std::size_t CountAfter(const Viewers::ByName& viewers, const UpdateViewersCommand& command) {
  std::set<std::string_view> removed;
  std::set<std::string_view> added;
  for (const std::string& name : command.remove) {
    if (viewers.contains(name)) removed.insert(name);
  }
  for (const Viewer& viewer : command.set) {
    if (!viewers.contains(viewer.name) || removed.contains(viewer.name)) added.insert(viewer.name);
  }
  return viewers.size() - removed.size() + added.size();
}

// Lets an open transaction remember the viewer as it is.
void PrepareToChange(World& world, const std::string& name) {
  if (!world.undo_log) return;
  const Viewers::ByName& viewers = world.viewers.by_name();
  const auto viewer = viewers.find(name);
  world.undo_log->viewers.try_emplace(
      name, viewer != viewers.end() ? std::optional(viewer->second) : std::nullopt);
}

}  // namespace

bool CheckViewers(const std::vector<Viewer>& viewers, const FieldPath& path, Problems& problems) {
  if (!problems.CheckCount(path, viewers.size(), kMaxViewers)) return false;
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    const auto& [name, position, ttl] = viewers[i];
    if (ttl && (*ttl <= 0 || *ttl > kMaxTime))
      problems.CheckPositiveDuration(path[i] / "ttl", *ttl);
    // Viewers are sent on every frame, so spell out their paths only when something is wrong.
    if (!NameFault(name) && std::ranges::all_of(position, IsInRange)) continue;
    problems.CheckName(path[i] / "name", name);
    problems.CheckPosition(path[i] / "position", position);
  }
  return true;
}

Status UpdateViewers(World& world, const UpdateViewersCommand& command) {
  TICKWELL_RETURN_IF_ERROR(CheckFloatingPoint());
  Problems problems;
  CheckViewers(command.set, FieldPath("set"), problems);
  TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  if (const std::size_t count = CountAfter(world.viewers.by_name(), command); count > kMaxViewers) {
    return ResourceExhausted("set: {} viewers would pass the limit of {} in a world; remove some",
                             count, kMaxViewers);
  }

  for (const std::string& name : command.remove) {
    PrepareToChange(world, name);
    world.viewers.Remove(name);
  }
  for (const auto& [name, position, ttl] : command.set) {
    PrepareToChange(world, name);
    world.viewers.Set(name, {position, ttl ? world.time + *ttl : kNever});
  }
  return {};
}

}  // namespace tickwell
