# yaml-language-server: $schema=../schemas/scenario.json
#
# The action repeats while there is experience to spend, so one kill can be worth two levels. With
# `keep_ratio`, half health stays half health.
name: Levelling up

config:
  schemas:
    vital:
      attributes:
        - {name: Health, initial: 50, min: 0, max_attribute: MaxHealth, keep_ratio: true}
        - {name: MaxHealth, initial: 100}
        - {name: Experience}
        - {name: NextLevel, initial: 100}
        - {name: Level, initial: 1}
    combat: {}
    support: {}
  entity_configs:
    - name: unit
      attributes: {}
      thresholds:
        - name: can_level
          attribute: Experience
          at_least: 1
          of: NextLevel
          on_enter:
            - require: [{attribute: Experience, at_least: 1, of: NextLevel}]
              repeat: true
              add:
                - {attribute: Experience, amount: -1, of: NextLevel}
                - {attribute: NextLevel, amount: 50}
                - {attribute: Level, amount: 1}
                - {attribute: MaxHealth, amount: 20}
  entities:
    - {entity_config: unit, keys: hero}

steps:
  - modify: {keys: hero, add: {Experience: 280}}
  - expect: {keys: hero, values: {Level: 3, Experience: 30, NextLevel: 200, MaxHealth: 140, Health: 70}}
