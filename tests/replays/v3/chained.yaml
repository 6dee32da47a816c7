# Chained rules, intervals, pulses, stats, every Off policy and a population limit, with numbers that
# round at every step.
tick_rate: 7
rewind_ticks: 8
schemas:
  vital:
    attributes:
      - {name: Health, initial: 61.3, min: 0, max_attribute: MaxHealth}
      - {name: MaxHealth, initial: 97.1}
      - {name: Hunger, initial: 83.7, min: 0, max: 100}
  combat:
    attributes:
      - {name: Rage, initial: 0.1, min: -1e3}
      - {name: Tiny, initial: 1e-310}
  support:
    attributes:
      - {name: Heat, initial: 20.7}
regeneration_profiles:
  - id: tangled
    rules:
      - {target: Rage, constant_rate: 0.37, rate_attribute: Health, rate_attribute_scale: -0.013, per: 0.7s}
      - {target: Hunger, constant_rate: -3.3, per: 3.1s}
      - {target: Health, constant_rate: -1.7, rate_attribute: Hunger, rate_attribute_scale: 0.047}
      - {target: Heat, constant_rate: 0.3, rate_attribute: Heat, rate_attribute_scale: -0.031, tick_interval: 333ms}
      - {target: Tiny, rate_attribute: Tiny, rate_attribute_scale: -0.11}
effects:
  - name: poisoned
    duration: 9.3s
    stacking: strongest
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
    aura: {effect: crowded, radius: 17.3}
  - {name: crowded, every: 0.7s, on_pulse: [{chance: 0.3, add: [{attribute: Rage, amount: 0.011, of: Heat}]}]}
entity_configs:
  - name: villager
    attributes: {}
    regeneration: {profile: tangled}
    effects: [graze]
    movement: {speed: 0.071, speed_attribute: MaxHealth}
    simulation_lod:
      variable_ticking: true
      spread: true
      high: {distance: 30.3, max_count: 9}
      medium: {distance: 70.7, tick_interval: 250ms}
      low: {distance: 130.1, tick_interval: 1.1s}
      off: {tick_interval: 3s}
    thresholds:
      - {name: hungry, attribute: Hunger, below: 20.2, modifiers: [{target: Hunger, rate_scale: -0.7}]}
      - {name: wounded, attribute: Health, below: 0.303, of: MaxHealth, modifiers: [{target: Rage, rate_bonus: 1.3}]}
      - {name: dead, attribute: Health, at_most: 0, despawn: true}
  - name: wolf
    parent: villager
    simulation_lod:
      variable_ticking: true
      catch_up_on_write: false
      high: {distance: 40}
      medium: {distance: 60}
      low: {distance: 90}
      off: {policy: freeze}
