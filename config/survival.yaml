# yaml-language-server: $schema=schemas/world.json
#
# A survival game: a million entities on a 20 km square, in metres, running in real time.
tick_rate: 30
clock: realtime

schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max_attribute: MaxHealth}
      - {name: MaxHealth, initial: 100, min: 1}
      - {name: Hunger, initial: 100, min: 0, max: 100}  # 100 is well fed
      - {name: Stamina, initial: 100, min: 0, max: 100}
  combat:
    attributes:
      - {name: Armor, initial: 0, min: 0}
  support:
    attributes:
      - {name: RegenerationPower, initial: 8}
      - {name: Growth, initial: 0, min: 0, max: 100}
      - {name: Fuel, initial: 0, min: 0, max: 100}

regeneration_profiles:
  - id: survivor
    rules:
      - {target: Health, constant_rate: 0.5, rate_attribute: RegenerationPower, rate_attribute_scale: 0.0625}
      - {target: Hunger, constant_rate: -0.05}
      - {target: Stamina, constant_rate: 5, tick_interval: 500ms}
  - id: predator
    rules:
      - {target: Health, constant_rate: 2}
      - {target: Hunger, constant_rate: -0.1}
  - id: plant
    rules:
      - {target: Growth, constant_rate: 0.1, tick_interval: 10s}
  - id: fire
    rules:
      - {target: Fuel, constant_rate: -0.25}

effects:
  - {name: poisoned, duration: 10s, max_strength: 5, modifiers: [{target: Health, rate_bonus: -3}]}
  - {name: recently_hit, duration: 5s, modifiers: [{target: Health, rate_scale: 0}]}
  - {name: sprinting, modifiers: [{target: Stamina, rate_scale: 0, rate_bonus: -10}]}
  - {name: well_fed, duration: 10m, modifiers: [{target: Hunger, suspend: true}]}
  # A campfire heals the villagers around it, and is lit again a minute after it has burnt out.
  - name: burning
    while: [{attribute: Fuel, above: 0}]
    aura: {effect: warm, radius: 15, entity_configs: [villager]}
  - {name: warm, modifiers: [{target: Health, rate_bonus: 2}]}
  - {name: embers, duration: 1m, on_end: [{set: [{attribute: Fuel, amount: 100}]}]}
  # At night, villagers who are not by a fire get hungry twice as fast.
  - {name: day, duration: 3m, on_end: [{apply_effects: night}]}
  - {name: night, duration: 1m, on_end: [{apply_effects: day}], aura: {effect: cold, entity_configs: [villager]}}
  - {name: cold, while: [{lacks_effect: warm}], modifiers: [{target: Hunger, rate_scale: 2}]}

entity_configs:
  - name: villager
    attributes: {}
    regeneration: {profile: survivor}
    movement: {speed: 1.5}
    simulation_lod:
      variable_ticking: true
      spread: true
      high: {distance: 50, tick_interval: 0s, max_count: 500}
      medium: {distance: 200, tick_interval: 250ms}
      low: {distance: 800, tick_interval: 1s}
      off: {tick_interval: 5s}
    thresholds:
      - {name: hungry, attribute: Hunger, below: 20}
      - name: starving
        attribute: Hunger
        at_most: 0
        modifiers: [{target: Health, rate_scale: 0, rate_bonus: -0.5}]
      - {name: wounded, attribute: Health, below: 30}
      # The dead stay dead until a write gives them health.
      - name: dead
        attribute: Health
        at_most: 0
        modifiers: [{target: Health, suspend: true}]

  # Takes the LOD and the thresholds from its parent.
  - name: wolf
    parent: villager
    attributes: {initial: {Armor: 5}}
    regeneration: {profile: predator}
    movement: {speed: 3}

  # Nobody sees a distant field, so it is brought up to date only when someone comes near.
  - name: crop
    attributes: {}
    regeneration: {profile: plant}
    simulation_lod:
      variable_ticking: true
      high: {distance: 50, tick_interval: 1s}
      medium: {distance: 200, tick_interval: 5s}
      low: {distance: 800, tick_interval: 10s}
      off: {policy: defer}
    thresholds:
      - {name: ripe, attribute: Growth, at_least: 100}

  # Without the LOD trait, it is updated on every frame.
  - name: campfire
    attributes: {initial: {Fuel: 100}}
    regeneration: {profile: fire}
    effects: [burning]
    thresholds:
      - {name: burnt_out, attribute: Fuel, at_most: 0, on_enter: [{apply_effects: embers}]}

  - name: sky
    effects: [day]

entities:
  # The players. Each column has a value for each of them.
  - entity_config: villager
    keys: [alice, bob, carol]
    positions: {x: [0, 2_500, -6_000], y: [0, -1_200, 4_000]}
    attributes: {Health: 40}
    walk:
      waypoints:
        - {x: [100, 1_500, 0], y: [0, 0, -3_000]}
        - {x: [100, 1_500, 3_000], y: [100, 2_000, -3_000]}
        - {x: 0, y: 0}
      speeds: [2, 5, 8]
      relative: true
      loop: true
  - entity_config: villager
    count: 133_333
    walk: {waypoints: [{x: 20}, {y: 15}, {x: 0}, {y: 0}], relative: true, loop: true}
    scatter: &villagers
      x: &map {min: -10_000, max: 10_000}
      y: *map
      attributes:
        - {attribute: Health, min: 10, max: 100}
        - {attribute: Hunger, min: 20, max: 100}
  - entity_config: villager
    count: 133_332
    walk: {waypoints: [{x: -12, y: 20}, {x: -25, y: 5}, {x: 0, y: 0}], relative: true, loop: true}
    scatter: *villagers
  - entity_config: villager
    count: 133_332
    walk: {waypoints: [{x: -8, y: -26}, {x: 0, y: 0}], relative: true, loop: true}
    scatter: *villagers
  - entity_config: wolf
    count: 90_000
    walk:
      waypoints: [{x: -60, y: 25}, {x: -10, y: 70}, {x: 0, y: 0}]
      relative: true
      loop: true
    scatter:
      x: *map
      y: *map
      attributes:
        - {attribute: Hunger, min: 20, max: 100}
  - entity_config: crop
    count: 499_999
    scatter:
      x: *map
      y: *map
      attributes:
        - {attribute: Growth, min: 0, max: 90}
  - entity_config: campfire
    count: 10_000
    scatter:
      x: *map
      y: *map
      attributes:
        - {attribute: Fuel, min: 10, max: 100}
  - {entity_config: sky, keys: sky}

viewers:
  - {name: player1, follow_key: alice}
  - {name: player2, follow_key: bob}
  - {name: player3, follow_key: carol}
