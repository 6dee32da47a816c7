# yaml-language-server: $schema=../schemas/scenario.json
#
# Each stage is an effect whose end applies the next. A client that watches the area with its
# effects knows which to draw.
name: A crop's stages

config:
  schemas:
    vital:
      attributes:
        - {name: Yield}
    combat: {}
    support: {}
  effects:
    - {name: seed, duration: 10m, on_end: [{apply_effects: sprout}]}
    - {name: sprout, duration: 50m, on_end: [{apply_effects: ripe, set: [{attribute: Yield, amount: 3}]}]}
    - {name: ripe, duration: 24h, on_end: [{apply_effects: withered, set: [{attribute: Yield, amount: 0}]}]}
    - {name: withered}
  entity_configs:
    - {name: wheat, attributes: {}, effects: [seed]}
  entities:
    - {entity_config: wheat, count: 2}

steps:
  - wait: 2h
  - expect: {values: {Yield: 3}, effects: [{name: ripe, time_left: 23h}]}
  - modify: &harvest {ids: 1, require: [{has_effect: ripe}], set: {Yield: 0}, remove_effects: ripe, apply_effects: seed}
  - modify: *harvest
    refused: lacks `ripe`
  - wait: 7 days
  - expect: {values: {Yield: 0}, effects: [withered]}
