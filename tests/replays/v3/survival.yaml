# Unchained rules, with effects that stack, pulse and modify a stat, which sets the pace of routes.
# Actions roll, and auras reach one side or everyone.
tick_rate: 30
rewind_ticks: 8
seed: 77
aura_interval: 0.13s

schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max_attribute: MaxHealth, keep_ratio: true}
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
      - {target: Hunger, constant_rate: -21, per: 1m}
      - {target: Stamina, constant_rate: 5, tick_interval: 500ms}
  - id: predator
    rules:
      - {target: Health, constant_rate: 2}
      - {target: Hunger, constant_rate: -0.1}

effects:
  - name: poisoned
    duration: 9.3s
    stacking: per_source
    max_instances: 2
    every: 1.3s
    add: [{attribute: Health, amount: -0.013, of: MaxHealth}]
    modifiers: [{target: Health, rate_scale: 0.3, rate_bonus: -2.9}]
    while: [{lacks_effect: well_fed}]
  - name: well_fed
    duration: 7s
    stacking: queue
    modifiers: [{target: Hunger, suspend: true}, {target: MaxHealth, value_bonus: 7.7, value_percent: 11}]
  - name: graze
    every: 2.9s
    keep_progress: true
    add: [{attribute: Hunger, amount: 0.7}]
    while: [{attribute: Health, above: 0.41, of: MaxHealth}]
    on_pulse: [{chance: 0.07, apply_effects: [{name: howl, strength: 1.7}]}]
  - name: howl
    duration: 4.1s
    pause_offline: true
    aura: {effect: roused, radius: 31.7, same: Armor}
    on_end: [{require: [{attribute: Stamina, above: 60}], add: [{attribute: Stamina, amount: -21.3}], repeat: true}]
  - name: roused
    modifiers: [{target: MaxHealth, value_scale: 1.13}]
    while: [{lacks_effect: poisoned}]
  - {name: omen, duration: 1.9s, aura: {effect: dread, entity_configs: [wolf]}}
  - {name: dread, modifiers: [{target: Hunger, rate_bonus: -0.31}]}

entity_configs:
  - name: villager
    attributes: {}
    regeneration: {profile: survivor}
    effects: [graze]
    movement: {speed: 0.031, speed_attribute: MaxHealth}
    simulation_lod:
      variable_ticking: true
      spread: true
      high: {distance: 50, tick_interval: 0s, max_count: 500}
      medium: {distance: 90, tick_interval: 250ms}
      low: {distance: 140, tick_interval: 1s}
      off: {policy: defer}
    thresholds:
      - {name: hungry, attribute: Hunger, below: 20, on_enter: [{chance: 0.2, apply_effects: [omen]}]}
      - name: starving
        attribute: Hunger
        at_most: 0
        modifiers: [{target: Health, rate_scale: 0, rate_bonus: -0.5}]
      - {name: wounded, attribute: Health, below: 0.3, of: MaxHealth}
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
