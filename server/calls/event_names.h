#pragma once

#include <map>
#include <span>
#include <string>

#include "engine/event.h"

namespace tickwell::calls {

// Stand-ins for the parts of a config that events point to. Each holds only its name, and stays
// where it is, so kept events outlast any change of config.
class EventNames {
 public:
  const EntityTemplate* KindNamed(const std::string& name) { return Named(name, kinds_); }
  const Threshold* ThresholdNamed(const std::string& name) { return Named(name, thresholds_); }
  const Effect* EffectNamed(const std::string& name) { return Named(name, effects_); }

  // Points the events at the stand-ins.
  void Adopt(std::span<Event> events) {
    Repoint(events, &Event::kind, kinds_);
    Repoint(events, &Event::threshold, thresholds_);
    Repoint(events, &Event::effect, effects_);
  }

 private:
  template <typename Item>
  using ByName = std::map<std::string, Item>;

  template <typename Item>
  static const Item* Named(const std::string& name, ByName<Item>& items) {
    const auto [entry, is_new] = items.try_emplace(name);
    if (is_new) entry->second.name = name;
    return &entry->second;
  }

  template <typename Item>
  static void Repoint(std::span<Event> events, const Item* Event::* field, ByName<Item>& items) {
    const Item* original = nullptr;
    const Item* stand_in = nullptr;
    for (Event& event : events) {
      if (event.*field == nullptr) continue;
      if (event.*field != original) {
        original = event.*field;
        stand_in = Named(original->name, items);
      }
      event.*field = stand_in;
    }
  }

  ByName<EntityTemplate> kinds_;
  ByName<Threshold> thresholds_;
  ByName<Effect> effects_;
};

}  // namespace tickwell::calls
