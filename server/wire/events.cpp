#include "wire/events.h"

#include <string>

#include "common/refusals.h"
#include "wire/values.h"

namespace tickwell::wire {

v1::EventType TypeOf(const Event& event) {
  switch (event.type) {
    case EventType::kSpawned:
      return v1::EVENT_TYPE_SPAWNED;
    case EventType::kArrived:
      return v1::EVENT_TYPE_ARRIVED;
    case EventType::kTierChanged:
      return v1::EVENT_TYPE_LOD_CHANGED;
    case EventType::kEffectEnded:
      return v1::EVENT_TYPE_EFFECT_ENDED;
    case EventType::kEffectApplied:
      return v1::EVENT_TYPE_EFFECT_APPLIED;
    case EventType::kThreshold:
      return v1::EVENT_TYPE_THRESHOLD;
    case EventType::kDespawned:
      return v1::EVENT_TYPE_DESPAWNED;
    case EventType::kRefused:
      return v1::EVENT_TYPE_REFUSED;
    case EventType::kRewound:
      return v1::EVENT_TYPE_REWOUND;
    case EventType::kOutOfCuts:
      break;
  }
  return v1::EVENT_TYPE_UNSPECIFIED;
}

Result<EventTypes> ToEventTypes(const google::protobuf::RepeatedField<int>& types) {
  EventTypes chosen;
  for (const int type : types) {
    if (!v1::EventType_IsValid(type) || type == v1::EVENT_TYPE_UNSPECIFIED) {
      return InvalidArgument("types: {} is no type of event; use one such as EVENT_TYPE_DESPAWNED",
                             type);
    }
    chosen.set(static_cast<std::size_t>(type));
  }
  if (chosen.none()) chosen.set(v1::EVENT_TYPE_THRESHOLD);
  return chosen.set(v1::EVENT_TYPE_REWOUND);
}

std::size_t BytesOfTexts(const Event& event) {
  std::size_t bytes = 0;
  for (const Name* name : {&event.key, &event.entity_config, &event.threshold, &event.effect,
                           &event.source, &event.cause_effect, &event.cause_source})
    bytes += name->text().size();
  return bytes;
}

void Describe(const Event& event, v1::Event& message) {
  message.set_type(TypeOf(event));
  message.set_id(ToNumber(event.id));
  if (!event.key.empty()) message.set_key(event.key.text());
  message.set_entity_config(event.entity_config.text());
  if (!event.threshold.empty()) message.set_threshold(event.threshold.text());
  if (!event.effect.empty()) message.set_effect(event.effect.text());
  message.set_entered(event.entered);
  message.set_value(event.value);
  *message.mutable_time() = ToDuration(event.time);
  message.set_tick(event.tick);
  message.set_by_call(event.by_call);
  if (event.type == EventType::kSpawned) message.set_count(event.count);
  if (!event.cause_effect.empty()) message.mutable_cause()->set_effect(event.cause_effect.text());
  if (!event.cause_source.empty()) message.mutable_cause()->set_source(event.cause_source.text());
  if (event.type == EventType::kRefused) {
    message.set_reason(event.source.text());
  } else if (!event.source.empty()) {
    message.set_source(event.source.text());
  }
  const bool has_position =
      event.type == EventType::kDespawned || event.type == EventType::kArrived;
  if (has_position && event.position != kUnknownPosition)
    *message.mutable_position() = ToMessage(event.position);
  if (event.type == EventType::kTierChanged) {
    message.set_lod(ToLod(event.tier));
    message.set_previous_lod(ToLod(event.previous_tier));
  }
}

}  // namespace tickwell::wire
