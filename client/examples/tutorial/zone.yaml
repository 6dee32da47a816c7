# yaml-language-server: $schema=../../../config/schemas/world.json
#
# The tutorial's game. All of its timing, movement and chance is here, and none is in its backend.
clock: realtime
seed: 7

schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max_attribute: MaxHealth}
      - {name: MaxHealth, initial: 100}
      - {name: Pace, initial: 1}  # multiplies the walking speed
  combat: {}
  support: {}

regeneration_profiles:
  - {id: healing, rules: [{target: Health, constant_rate: 1}]}

effects:
  # A campfire heals the players around it.
  - {name: burning, aura: {effect: warm, radius: 6, entity_configs: [player]}}
  - {name: warm, modifiers: [{target: Health, rate_bonus: 15}]}

  # A wolf bites any player who is near.
  - {name: hungry, while: [{lacks_effect: corpse}], aura: {effect: bitten, radius: 4, entity_configs: [player]}}
  - {name: bitten, every: 500ms, add: [{attribute: Health, amount: -15}]}

  # A player can strike twice a second, and one blow in three opens a wound.
  - {name: cooldown, duration: 500ms}
  - name: struck
    duration: 100ms
    on_end: [{require: [{lacks_effect: corpse}], chance: 0.33, apply_effects: bleeding}]
  - {name: bleeding, duration: 3s, every: 500ms, add: [{attribute: Health, amount: -10}]}

  # A corpse can neither heal nor walk. When its time is up, it has full health again.
  - name: corpse
    duration: 5s
    modifiers: [{target: MaxHealth, value_scale: 0}, {target: Pace, value_scale: 0}]
    on_end: [{set: [{attribute: Health, amount: 1, of: MaxHealth}]}]

  # At night, a player who is away from the fire loses health.
  - {name: day, duration: 15s, on_end: [{apply_effects: night}]}
  - {name: night, duration: 10s, on_end: [{apply_effects: day}], aura: {effect: cold, entity_configs: [player]}}
  - {name: cold, while: [{lacks_effect: warm}], modifiers: [{target: Health, rate_bonus: -4}]}

entity_configs:
  - name: player
    attributes: {}
    regeneration: {profile: healing}
    movement: {speed: 5, speed_attribute: Pace}
    thresholds:
      - {name: dead, attribute: Health, at_most: 0, on_enter: [{apply_effects: corpse}]}
  - {name: wolf, parent: player, movement: {speed: 2, speed_attribute: Pace}, effects: [hungry]}
  # An area leaves out whatever has no attributes, and the page should see the fire.
  - {name: campfire, attributes: {initial: {Health: 0}}, effects: [burning]}
  - {name: sky, effects: [day]}

entities:
  - {entity_config: sky, keys: sky, positions: {z: 1000}}
  - {entity_config: campfire, keys: campfire}
  # One wolf circles the fire, one paces at its den, and the pack patrols the north.
  - entity_config: wolf
    keys: [greyback]
    positions: {x: 14, y: 0}
    walk: {waypoints: [{x: 0, y: 2}, {x: -14, y: 0}, {x: 0, y: -2}, {x: 14, y: 0}], loop: true}
  - entity_config: wolf
    keys: [fang]
    positions: {x: 25, y: -15}
    walk: {waypoints: [{x: 2}, {x: 0}], relative: true, loop: true}
  - entity_config: wolf
    count: 40
    scatter: {x: {min: -60, max: 60}, y: {min: 12, max: 60}}
    walk: {waypoints: [{x: 12}, {y: 8}, {x: 0}, {y: 0}], relative: true, loop: true}
