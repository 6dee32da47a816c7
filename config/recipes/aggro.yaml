# yaml-language-server: $schema=../schemas/scenario.json
#
# An effect that does nothing still raises events as it comes and goes. Their source names the wolf,
# so the backend only has to send it walking.
name: An aggro range that raises events

config:
  effects:
    - {name: hunting, aura: {effect: noticed, radius: 15, entity_configs: [player]}}
    - {name: noticed}
  entity_configs:
    - {name: player, movement: {speed: 5}}
    - {name: wolf, effects: [hunting]}
  entities:
    - {entity_config: wolf, keys: greyback, positions: {x: 50}}
    - {entity_config: player, keys: hero, walk: {waypoints: [{x: 100}]}}

steps:
  - wait: 1m
  - expect:
      keys: hero
      events:
        - {type: effect_applied, effect: noticed, source: greyback, time: 7s}
        - {type: effect_ended, effect: noticed, source: greyback, time: 13.1s}
