# yaml-language-server: $schema=../schemas/scenario.json
#
# The aura gives `warm` to those within 5 m, for as long as the fire has fuel.
name: A campfire

config:
  schemas:
    vital:
      attributes:
        - {name: Health, initial: 10, min: 0, max: 100}
        - {name: Fuel, min: 0}
    combat: {}
    support: {}
  regeneration_profiles:
    - {id: body, rules: [{target: Health, constant_rate: 0}]}
    - {id: fire, rules: [{target: Fuel, constant_rate: -1}]}
  effects:
    - name: burning
      while: [{attribute: Fuel, above: 0}]
      aura: {effect: warm, radius: 5, entity_configs: [unit]}
    - {name: warm, modifiers: [{target: Health, rate_bonus: 2}]}
  entity_configs:
    - {name: unit, attributes: {}, regeneration: {profile: body}}
    - {name: campfire, attributes: {initial: {Fuel: 30}}, regeneration: {profile: fire}, effects: [burning]}
  entities:
    - {entity_config: campfire, keys: hearth}
    - {entity_config: unit, keys: [near, far], positions: {x: [3, 8]}}

steps:
  - wait: 10s
  - expect: {keys: near, effects: [{name: warm, source: hearth}]}
  - wait: 1h
  - expect: {keys: near, values: {Health: 70}, effects: []}
  - expect: {keys: far, values: {Health: 10}}
