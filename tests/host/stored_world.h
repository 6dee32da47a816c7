// A small world that has some of everything, and what can be seen of a host's worlds.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "engine/world.h"
#include "host/test_host.h"

namespace tickwell::host {

inline std::string StoredConfig(const std::string& more = "", int hunger_rate = -1) {
  return "{" + more + R"(tick_rate: 10,
    schemas: {vital: {attributes: [{name: 'Hunger', initial: 10, min: 0}, {name: 'Heat'}]}, combat: {}, support: {}},
    regeneration_profiles: [{id: 'p', rules: [{target: 'Heat', rate_attribute: 'Hunger', tick_interval: '0.3s'},
                                              {target: 'Hunger', constant_rate: )" +
         std::to_string(hunger_rate) + R"(}]}],
    effects: [{name: 'fed', duration: '1s', modifiers: [{target: 'Hunger', suspend: true}]}],
    entity_configs: [
      {name: 'unit', attributes: {}, regeneration: {profile: 'p'},
       simulation_lod: {variable_ticking: true, high: {distance: 5}},
       thresholds: [{name: 'hungry', attribute: 'Hunger', at_most: 5}]}],
    entities: [{entity_config: 'unit', keys: ['alice', 'bob']}]})";
}

// Its entities' Wave goes from 0 to 1 and back for ever, so a threshold cuts it every second.
inline std::string SwingingConfig(int entities, const std::string& more = "") {
  return "{" + more + R"(
    schemas: {vital: {attributes: [{name: 'Wave'}]}, combat: {}, support: {}},
    regeneration_profiles: [{id: 'p', rules: [{target: 'Wave', constant_rate: 1, tick_interval: '1s'}]}],
    entity_configs: [{name: 'unit', attributes: {}, regeneration: {profile: 'p'}, thresholds: [
      {name: 'up', attribute: 'Wave', at_least: 1, modifiers: [{target: 'Wave', rate_scale: -1}]}]}],
    entities: [{entity_config: 'unit', count: )" +
         std::to_string(entities) + "}]}";
}

// Its one entity gains a worker a second, each worker makes a food a second, and its 1,000 ore have
// a half-life of an hour.
inline std::string ColonyConfig(const std::string& more = "") {
  return "{" + more + R"(
    schemas: {vital: {attributes: [{name: 'Workers'}, {name: 'Food'}, {name: 'Ore', initial: 1000}]},
              combat: {}, support: {}},
    regeneration_profiles: [{id: 'p', rules: [
      {target: 'Workers', constant_rate: 1}, {target: 'Food', rate_attribute: 'Workers'},
      {target: 'Ore', rate_attribute: 'Ore', rate_attribute_scale: -0.693147, per: '3600s'}]}],
    entity_configs: [{name: 'unit', attributes: {}, regeneration: {profile: 'p'}}],
    entities: [{entity_config: 'unit'}]})";
}

// By world: its sequence, hash, events, remembered requests and clock, or why it is closed.
using Sight = std::map<std::string, std::string>;

inline Sight LookAt(TestHost& server) {
  Sight sight;
  const v1::ListWorldsResponse list = server.host_.ListWorlds();
  for (const v1::WorldSummary& world : list.worlds()) {
    std::string& seen = sight[world.name()];
    const auto look = [&](calls::WorldState& state) {
      seen = fmt::format(
          "change {}, hash {}, events {}..{}, {} requests, clock {} x {}", state.sequence,
          StateHash(state.world), state.log.KeptFrom(), state.log.end(), state.requests.size(),
          static_cast<int>(state.clock_setting.clock), state.clock_setting.time_scale);
      return Status();
    };
    if (const Status outcome = server.Run(look, world.name()); !outcome.ok())
      seen = outcome.message();
  }
  return sight;
}

}  // namespace tickwell::host
