#include "host/watch/event_filter.h"

#include <algorithm>
#include <cstddef>

#include "engine/base/buffers.h"
#include "engine/base/event_limit.h"
#include "engine/base/names.h"
#include "engine/problems.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::host {

EventFilter::EventFilter(const v1::WatchRequest& request)
    : thresholds_(request.thresholds().begin(), request.thresholds().end()),
      entity_configs_(request.entity_configs().begin(), request.entity_configs().end()),
      keys_(request.keys().begin(), request.keys().end()),
      ids_(wire::ToIds(request.ids())),
      with_state_(request.with_state()) {
  SortAndDropRepeats(ids_);
  for (const int type : request.types()) types_.set(static_cast<std::size_t>(type));
  if (types_.none()) types_.set(v1::EVENT_TYPE_THRESHOLD);
}

Status EventFilter::CheckTypes(const v1::WatchRequest& request) {
  for (const int type : request.types()) {
    if (v1::EventType_IsValid(type) && type != v1::EVENT_TYPE_UNSPECIFIED) continue;
    return InvalidArgument("types: {} is no type of event; use one such as EVENT_TYPE_DESPAWNED",
                           type);
  }
  return {};
}

Status EventFilter::CheckNames(const v1::WatchRequest& request, const CompiledConfig& config) {
  Problems problems;
  for (const std::string& name : request.entity_configs()) {
    config.FindArchetype(name, FieldPath("entity_configs"), problems);
    TICKWELL_RETURN_IF_ERROR(problems.ToStatus());
  }
  std::vector<std::string> known;
  for (const Archetype& kind : config.archetypes) {
    for (const Threshold& threshold : kind.thresholds) known.push_back(threshold.name);
  }
  SortAndDropRepeats(known);
  for (const std::string& name : request.thresholds()) {
    if (std::ranges::binary_search(known, name)) continue;
    return InvalidArgument("thresholds: there is no threshold {}; {}", Quoted(name),
                           SuggestName(name, known));
  }
  return {};
}

bool EventFilter::Matches(const Event& event) const {
  if (with_state_ && event.type == EventType::kDespawned) return IsAboutChosenEntity(event);
  const bool is_other_threshold = event.type == EventType::kThreshold && !IsFolded(event) &&
                                  !thresholds_.empty() &&
                                  !thresholds_.contains(event.threshold->name);
  return types_[static_cast<std::size_t>(wire::TypeOf(event))] && !is_other_threshold &&
         (entity_configs_.empty() || entity_configs_.contains(event.kind->name)) &&
         ((ids_.empty() && keys_.empty()) || IsAboutChosenEntity(event));
}

calls::Queues EventFilter::queues() const {
  const bool wants_tier_changes = types_[v1::EVENT_TYPE_LOD_CHANGED];
  return {wants_tier_changes, with_state_ || !wants_tier_changes || types_.count() > 1};
}

bool EventFilter::IsAboutChosenEntity(const Event& event) const {
  const auto id = std::ranges::lower_bound(ids_, event.id);
  return (id != ids_.end() && *id < event.id + (IsFolded(event) ? 1 : event.count)) ||
         (event.key && keys_.contains(*event.key));
}

}  // namespace tickwell::host
