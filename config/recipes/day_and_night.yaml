# yaml-language-server: $schema=../schemas/scenario.json
#
# Two effects apply each other for ever. An aura without a radius reaches the whole world, and those
# who spawn in the night too.
name: Day and night

config:
  schemas:
    vital:
      attributes:
        - {name: Warmth, initial: 1000}
    combat: {}
    support: {}
  regeneration_profiles:
    - {id: body, rules: [{target: Warmth, constant_rate: 0}]}
  effects:
    - {name: day, duration: 20m, on_end: [{apply_effects: night}]}
    - {name: night, duration: 10m, on_end: [{apply_effects: day}], aura: {effect: cold}}
    - {name: cold, modifiers: [{target: Warmth, rate_bonus: -0.1}]}
  entity_configs:
    - {name: unit, attributes: {}, regeneration: {profile: body}}
    - {name: sky, effects: [day]}
  entities:
    - {entity_config: sky}
    - {entity_config: unit, keys: native}

steps:
  - wait: 25m
  - spawn: {entity_config: unit, keys: newcomer}
  - wait: 95m
  - expect: {keys: native, values: {Warmth: 760}}
  - expect: {keys: newcomer, values: {Warmth: 790}}
