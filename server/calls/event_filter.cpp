#include "calls/event_filter.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "common/buffers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/engine.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::calls {

namespace {

Status CheckKnown(const std::set<std::string>& names, const std::vector<std::string>& known,
                  const char* field, const char* noun) {
  const std::set<std::string_view> lookup(known.begin(), known.end());
  for (const std::string& name : names) {
    if (lookup.contains(name)) continue;
    return InvalidArgument("{}: there is no {} {}; {}", field, noun, Quoted(name),
                           SuggestName(name, known));
  }
  return {};
}

}  // namespace

Status EventFilter::CheckNames(const v1::WorldConfig& config) const {
  std::vector<std::string> entity_configs;
  std::vector<std::string> effects;
  std::vector<std::string> thresholds;
  for (const v1::Effect& effect : config.effects()) effects.push_back(effect.name());
  for (const v1::EntityConfig& entity : config.entity_configs()) {
    entity_configs.push_back(entity.name());
    for (const v1::Threshold& threshold : entity.thresholds())
      thresholds.push_back(threshold.name());
  }
  TICKWELL_RETURN_IF_ERROR(
      CheckKnown(entity_configs_, entity_configs, "entity_configs", "entity config"));
  TICKWELL_RETURN_IF_ERROR(CheckKnown(effects_, effects, "effects", "effect"));
  SortAndDropRepeats(thresholds);
  TICKWELL_RETURN_IF_ERROR(CheckKnown(despawned_by_, thresholds, "despawned_by", "threshold"));
  return CheckKnown(thresholds_, thresholds, "thresholds", "threshold");
}

bool EventFilter::Matches(const Event& event) const {
  const bool has_type = types_[static_cast<std::size_t>(wire::TypeOf(event))];
  if (event.type == EventType::kRefused || event.type == EventType::kRewound) return has_type;
  if (wants_despawns_ && event.type == EventType::kDespawned) return IsAboutChosenEntity(event);
  return has_type && !HasOtherName(event) &&
         (entity_configs_.empty() || entity_configs_.contains(event.entity_config.text())) &&
         ((ids_.empty() && keys_.empty()) || IsAboutChosenEntity(event));
}

wire::EventTypes EventFilter::types() const {
  return wants_despawns_ ? wire::EventTypes(types_).set(v1::EVENT_TYPE_DESPAWNED) : types_;
}

bool EventFilter::HasOtherName(const Event& event) const {
  if (event.is_folded()) return false;
  if (event.type == EventType::kThreshold)
    return !thresholds_.empty() && !thresholds_.contains(event.threshold.text());
  if (event.type == EventType::kDespawned)
    return !despawned_by_.empty() && !despawned_by_.contains(event.threshold.text());
  return !event.effect.empty() && !effects_.empty() && !effects_.contains(event.effect.text());
}

bool EventFilter::IsAboutChosenEntity(const Event& event) const {
  const auto id = std::ranges::lower_bound(ids_, event.id);
  return (id != ids_.end() && *id < event.id + (event.is_folded() ? 1 : event.count)) ||
         (!event.key.empty() && keys_.contains(event.key.text()));
}

}  // namespace tickwell::calls
