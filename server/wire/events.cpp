#include "wire/events.h"

#include "wire/values.h"

namespace tickwell::wire {

v1::EventType TypeOf(const Event& event) {
  switch (event.type) {
    case EventType::kSpawned:
      return v1::EVENT_TYPE_SPAWNED;
    case EventType::kTierChanged:
      return v1::EVENT_TYPE_LOD_CHANGED;
    case EventType::kEffectEnded:
      return v1::EVENT_TYPE_EFFECT_ENDED;
    case EventType::kThreshold:
      return v1::EVENT_TYPE_THRESHOLD;
    case EventType::kDespawned:
      return v1::EVENT_TYPE_DESPAWNED;
    case EventType::kOutOfCuts:
      break;
  }
  return v1::EVENT_TYPE_UNSPECIFIED;
}

void Describe(const Event& event, v1::Event& message) {
  message.set_type(TypeOf(event));
  message.set_id(ToNumber(event.id));
  if (event.key) message.set_key(*event.key);
  message.set_entity_config(event.kind->name);
  if (event.threshold != nullptr) message.set_threshold(event.threshold->name);
  if (event.effect != nullptr) message.set_effect(event.effect->name);
  message.set_entered(event.entered);
  message.set_value(event.value);
  *message.mutable_time() = ToDuration(event.time);
  message.set_tick(event.tick);
  if (event.type == EventType::kSpawned) message.set_count(event.count);
  if (event.type == EventType::kTierChanged) {
    message.set_lod(ToLod(event.tier));
    message.set_previous_lod(ToLod(event.previous_tier));
  }
}

}  // namespace tickwell::wire
