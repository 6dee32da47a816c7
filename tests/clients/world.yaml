# The world of the shared behaviours. Health heals, and Gold changes only when it is written.
schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max: 100}
  combat: {}
  support:
    attributes:
      - {name: Gold, initial: 0}

regeneration_profiles:
  - id: healing
    rules:
      - {target: Health, constant_rate: 5}

entity_configs:
  - name: troll
    attributes: {}
    regeneration: {profile: healing}
    movement: {speed: 2}
    thresholds:
      - {name: wounded, attribute: Health, below: 20}
      - {name: bankrupt, attribute: Gold, below: 0, despawn: true}

entities:
  - {entity_config: troll, keys: [grog]}

viewers:
  - {name: camera}
