# Two fighters run about a campfire. A swing hurts the other if that is near, and has a cooldown.
tick_rate: 60
rewind_ticks: 16
aura_interval: 50ms

schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max: 100}
      - {name: Team}
  combat: {}
  support: {}

regeneration_profiles:
  - id: healing
    rules: [{target: Health, constant_rate: 1}]

effects:
  - {name: cooldown, duration: 300ms}
  - {name: swinging, duration: 150ms, aura: {effect: cut, radius: 4, other: Team}}
  - {name: cut, modifiers: [{target: Health, rate_bonus: -100}]}
  - {name: burning, aura: {effect: warm, radius: 2, entity_configs: [fighter]}}
  - {name: warm, modifiers: [{target: Health, rate_bonus: 10}]}

entity_configs:
  - name: fighter
    attributes: {}
    regeneration: {profile: healing}
    movement: {speed: 5}
    thresholds: [{name: wounded, attribute: Health, below: 50}]
  - {name: campfire, effects: [burning]}

entities:
  - {entity_config: fighter, keys: [ann, bo], positions: {x: [-2, 2]}, attributes: {Team: [1, 2]}}
  - {entity_config: campfire}
