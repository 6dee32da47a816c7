# yaml-language-server: $schema=../schemas/scenario.json
#
# `same` keeps the aura to those whose Team equals that of its carrier. Two banners do not add up:
# the stronger counts.
name: A banner for one's own side

config:
  schemas:
    vital:
      attributes:
        - {name: Power, initial: 10}
        - {name: Team}
    combat: {}
    support: {}
  effects:
    - {name: banner, aura: {effect: brave, radius: 20, same: Team, include_self: true}}
    - {name: brave, modifiers: [{target: Power, value_percent: 10}]}
  entity_configs:
    - {name: unit, attributes: {}}
  entities:
    - {entity_config: unit, keys: [captain, sergeant, foe], attributes: {Team: [1, 1, 2]}}

steps:
  - modify: {keys: captain, apply_effects: [{name: banner, strength: 3}]}
  - modify: {keys: sergeant, apply_effects: banner}
  - wait: 1s
  - expect: {where: [{attribute: Team, equals: 1}], count: 2, values: {Power: 13}}
  - expect: {keys: foe, values: {Power: 10}}
