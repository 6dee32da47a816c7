#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/types.h"

namespace tickwell {

// In the order in which they happen to one entity within one microsecond.
enum class EventType : std::uint8_t {
  kSpawned,
  kArrived,
  kTierChanged,
  kEffectEnded,
  kEffectApplied,
  kThreshold,
  // The cut limit delayed a cut of an update, or actions were dropped, so what follows is not
  // exact.
  kOutOfCuts,
  kDespawned,
  // These two are of no entity. Only a server has scheduled commands to refuse.
  kRefused,
  kRewound,
};

// Something that happened to one entity. It is a plain value, and may outlive its world. A field
// that does not apply to its type is empty or 0.
struct Event {
  EventType type = EventType::kThreshold;
  bool entered = false;  // Whether the threshold now holds.
  Tier tier = Tier::kHigh;
  Tier previous_tier = Tier::kHigh;
  // Of a spawn: this entity and those whose ids follow. For other types, see is_folded.
  std::uint32_t count = 1;

  EntityId id{};
  Name key;
  Name entity_config;
  Name threshold;       // That flipped, or that despawned the entity.
  double value = 0;     // Of the threshold's attribute, after the update or write.
  Name effect;          // That ended or was applied.
  Name source;          // Of that instance. Of a refusal, its reason.
  Name cause_effect;    // That pulsed or acted, or whose rate bonus moved the value.
  Name cause_source;    // Of that instance, or of the command.
  Position position{};  // Where it arrived, or was despawned.

  Micros time = 0;  // When it happened, which may be before the frame that reports it.
  std::uint64_t tick = 0;
  bool by_call = false;  // Whether a command raised it, and so after the frame of its tick.
  // Events of one entity, time and type are ordered by `config_index`, and then by `serial`.
  std::uint16_t config_index = 0;  // Of its threshold or effect.
  std::uint32_t serial = 0;        // Counts the events of one update or write.

  // Whether it only stands for `count` events of its entity and type, whose details are lost. That
  // happens past the first 16,384 of one entity in one update. No state depends on it.
  bool is_folded() const { return count > 1 && type != EventType::kSpawned; }
};

std::vector<Event> ThresholdEventsIn(std::span<const Event> events);

}  // namespace tickwell
