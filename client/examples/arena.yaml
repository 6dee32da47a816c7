# The world of the backend examples: trolls heal, and count as wounded below 20 Health.
schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max: 100}
  combat: {}
  support: {}

regeneration_profiles:
  - id: healing
    rules:
      - {target: Health, constant_rate: 5}

entity_configs:
  - name: troll
    movement: {speed: 1}
    attributes: {}
    regeneration: {profile: healing}
    thresholds:
      - {name: wounded, attribute: Health, below: 20}
