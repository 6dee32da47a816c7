# yaml-language-server: $schema=../schemas/scenario.json
#
# A corpse has a maximum of 0, so neither a heal nor regeneration revives it. When its time is up,
# the maximum is back and an action fills it.
name: Death and respawn

config:
  schemas:
    vital:
      attributes:
        - {name: Health, initial: 100, min: 0, max_attribute: MaxHealth}
        - {name: MaxHealth, initial: 100}
    combat: {}
    support: {}
  regeneration_profiles:
    - {id: rates, rules: [{target: Health, constant_rate: 2}]}
  effects:
    - name: corpse
      duration: 30s
      modifiers: [{target: MaxHealth, value_scale: 0}]
      on_end: [{set: [{attribute: Health, amount: 1, of: MaxHealth}]}]
  entity_configs:
    - name: unit
      attributes: {}
      regeneration: {profile: rates}
      thresholds:
        - {name: dead, attribute: Health, at_most: 0, on_enter: [{apply_effects: corpse}]}
  entities:
    - {entity_config: unit, keys: hero}

steps:
  - modify: {keys: hero, add: {Health: -250}}
  - wait: 10s
  - modify: {keys: hero, add: {Health: 50}}
  - expect: {keys: hero, values: {Health: 0}, events: [{threshold: dead, entered: true}]}
  - wait: 1h
  - expect: {keys: hero, events: [{threshold: dead, entered: false, value: 100, time: 30s}]}
