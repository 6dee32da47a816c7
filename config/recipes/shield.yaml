# yaml-language-server: $schema=../schemas/scenario.json
#
# Aim all damage at Shield. When that goes below 0, an action moves the shortfall to Health within
# the same call.
name: A shield before health

config:
  schemas:
    vital:
      attributes:
        - {name: Health, initial: 100, min: 0, max: 100}
        - {name: Shield, initial: 30}
    combat: {}
    support: {}
  entity_configs:
    - name: unit
      attributes: {}
      thresholds:
        - name: pierced
          attribute: Shield
          below: 0
          on_enter: [{set: [{attribute: Shield, amount: 0}], add: [{attribute: Health, amount: 1, of: Shield}]}]
  entities:
    - {entity_config: unit, keys: hero}

steps:
  - modify: {keys: hero, add: {Shield: -45}}
  - expect: {keys: hero, values: {Shield: 0, Health: 85}}
