# yaml-language-server: $schema=../../../config/schemas/scenario.json
name: A player who stands in the den dies within four seconds, and is back five later
world: zone.yaml

steps:
  - spawn: {entity_config: player, keys: ann, positions: {x: 26, y: -15}}
  - wait: 4s
  - expect:
      keys: ann
      values: {Health: 0}
      events: [{threshold: dead, entered: true, cause: {effect: bitten, source: fang}}]
  - move: {keys: ann, positions: {x: 0, y: -30}}
  - wait: 5s
  - expect: {keys: ann, values: {Health: 100}, events: [{threshold: dead, entered: false}]}
