# yaml-language-server: $schema=../schemas/scenario.json
#
# The weak, long buff waits while the strong, short one heals, and its time runs on meanwhile.
name: Buffs where the strongest wins

config:
  schemas:
    vital:
      attributes:
        - {name: Health, initial: 100, min: 0, max: 100}
    combat: {}
    support: {}
  regeneration_profiles:
    - {id: rates, rules: [{target: Health, constant_rate: 0}]}
  effects:
    - {name: buff, stacking: strongest, modifiers: [{target: Health, rate_bonus: 1}]}
  entity_configs:
    - {name: unit, attributes: {initial: {Health: 0}}, regeneration: {profile: rates}}
  entities:
    - {entity_config: unit, keys: hero}

steps:
  - modify: {keys: hero, apply_effects: [{name: buff, strength: 10, duration: 5s}]}
  - modify: {keys: hero, apply_effects: [{name: buff, strength: 1, duration: 35s}]}
  - expect: {keys: hero, effects: [{strength: 10, dormant: false}, {strength: 1, dormant: true}]}
  - wait: 1m
  - expect: {keys: hero, values: {Health: 80}}
