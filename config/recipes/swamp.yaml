# yaml-language-server: $schema=../schemas/scenario.json
#
# The pace comes from a stat, which the aura halves. Slows multiply, and immunity lifts them.
name: A swamp that slows

config:
  schemas:
    vital:
      attributes:
        - {name: Speed, initial: 2}
    combat: {}
    support: {}
  effects:
    - {name: bog, aura: {effect: mired, radius: 10}}
    - {name: mired, while: [{lacks_effect: levitating}], modifiers: [{target: Speed, value_scale: 0.5}]}
    - {name: levitating}
  entity_configs:
    - {name: unit, attributes: {}, movement: {speed_attribute: Speed}}
    - {name: swamp, effects: [bog]}
  entities:
    - {entity_config: swamp, positions: {x: 30}}
    - {entity_config: unit, keys: [wader, mage], walk: {waypoints: [{x: 100}]}}

steps:
  - modify: {keys: mage, apply_effects: levitating}
  - wait: 40s
  - expect: {keys: mage, position: {x: 80}}
  - expect: {keys: wader, position: {x: 60}, within: 0.2}
