# yaml-language-server: $schema=../schemas/scenario.json
#
# Each entity has its own dice, which follow from the world's `seed`. So a replay, a forecast and
# every peer find the same gems.
name: A chance of loot

config:
  schemas:
    vital:
      attributes:
        - {name: Health, initial: 100, min: 0, max: 100}
        - {name: Gold}
        - {name: Gems}
    combat: {}
    support: {}
  seed: 7
  entity_configs:
    - name: goblin
      attributes: {}
      thresholds:
        - name: dead
          attribute: Health
          at_most: 0
          on_enter:
            - {add: [{attribute: Gold, amount: 5}]}
            - {chance: 0.1, add: [{attribute: Gems, amount: 1}]}
  entities:
    - {entity_config: goblin, count: 1000}

steps:
  - modify: {select: {all: true}, set: {Health: 0}}
  - expect: {values: {Gold: 5}}
  - expect: {where: [{attribute: Gems, equals: 1}], count: 95}
