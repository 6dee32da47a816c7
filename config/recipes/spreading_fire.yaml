# yaml-language-server: $schema=../schemas/scenario.json
#
# The aura scorches the neighbours, and a scorched tree catches fire at its next pulse. Give the
# action a `chance` for a ragged front.
name: Fire that spreads

config:
  effects:
    - {name: burning, duration: 5s, aura: {effect: scorched, radius: 3}, on_end: [{apply_effects: ash}]}
    - name: scorched
      every: 2s
      on_pulse: [{require: [{lacks_effect: burning}, {lacks_effect: ash}], apply_effects: burning}]
    - {name: ash}
  entity_configs:
    - {name: tree}
  entities:
    - {entity_config: tree, count: 5, positions: {x: [0, 3, 6, 9, 20]}}

steps:
  - modify: {ids: 1, apply_effects: burning}
  - wait: 4.5s
  - expect: {where: [{has_effect: burning}], count: 3}
  - wait: 1m
  - expect: {where: [{has_effect: ash}], count: 4}
  - expect: {ids: 5, effects: []}
