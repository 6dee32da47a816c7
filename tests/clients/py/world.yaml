schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max: 100}
  combat: {}
  support:
    attributes:
      - {name: Mana, initial: 50}

regeneration_profiles:
  - {id: idle, rules: [{target: Mana, constant_rate: 1}]}

effects:
  - {name: poisoned, duration: 10s, modifiers: [{target: Mana, rate_bonus: -3}]}

entity_configs:
  - name: mage
    attributes: {}
    regeneration: {profile: idle}
    movement: {}
    thresholds: [{name: wounded, attribute: Health, below: 20}]

viewers:
  - {name: camera}
