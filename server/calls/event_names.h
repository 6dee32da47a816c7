#pragma once

#include <map>
#include <string>
#include <utility>

#include "engine/event.h"

namespace tickwell::calls {

// Placeholders for the parts of a config that events point to. Each holds only its name, and stays
// where it is, so kept events outlast any change of config.
class EventNames {
 public:
  const EntityTemplate* KindNamed(const std::string& name) { return Named(name, kinds_); }
  const Threshold* ThresholdNamed(const std::string& name) { return Named(name, thresholds_); }
  const Effect* EffectNamed(const std::string& name) { return Named(name, effects_); }

  // Points events at the placeholders. It must not outlast the config that they point into.
  class Adopter {
   public:
    explicit Adopter(EventNames& names) : names_(names) {}

    void Adopt(Event& event) {
      Repoint(event.kind, kind_, names_.kinds_);
      Repoint(event.threshold, threshold_, names_.thresholds_);
      Repoint(event.effect, effect_, names_.effects_);
      Repoint(event.cause.effect, effect_, names_.effects_);
    }

   private:
    // An original and its placeholder. Most events have the same as the one before.
    template <typename Item>
    using Last = std::pair<const Item*, const Item*>;

    template <typename Item>
    static void Repoint(const Item*& field, Last<Item>& last, std::map<std::string, Item>& items) {
      if (field == nullptr) return;
      if (field != last.first) last = {field, Named(field->name, items)};
      field = last.second;
    }

    EventNames& names_;
    Last<EntityTemplate> kind_;
    Last<Threshold> threshold_;
    Last<Effect> effect_;
  };

 private:
  template <typename Item>
  using ByName = std::map<std::string, Item>;

  template <typename Item>
  static const Item* Named(const std::string& name, ByName<Item>& items) {
    const auto [entry, is_new] = items.try_emplace(name);
    if (is_new) entry->second.name = name;
    return &entry->second;
  }

  ByName<EntityTemplate> kinds_;
  ByName<Threshold> thresholds_;
  ByName<Effect> effects_;
};

}  // namespace tickwell::calls
