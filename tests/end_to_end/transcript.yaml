schemas:
  vital: {attributes: [{name: Health, initial: 100, min: 0, max: 100}, {name: Energy, initial: 50}]}
  combat: {}
  support: {}
regeneration_profiles:
  - {id: p, rules: [{target: Energy, constant_rate: -1}, {target: Mana, constant_rate: 1}]}
effects:
  - {name: bleed, duration: 12s, every: 3s, add: [{attribute: Health, amount: -5}], stacking: per_source}
entity_configs:
  - name: unit
    attributes: {}
    regeneration: {profile: p}
    thresholds:
      - {name: wounded, attribute: Health, below: 30}
      - {name: dead, attribute: Health, at_most: 0, despawn: true}
  - {name: drone, movement: {speed: 2}}
  - {name: scout, parent: drone, attributes: {}}
entities: [{entity_config: unit, keys: hero}]
viewers: [{name: eye}]
