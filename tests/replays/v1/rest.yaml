# In format version 1, the plain threshold brought Health to rest if it flipped in the same update
# as the other. One step of 20 s gave 60, and ten of 2 s gave 40.
schemas:
  vital: {attributes: [{name: Health, initial: 50}, {name: Fuel, initial: 10}]}
  combat: {}
  support: {}
regeneration_profiles:
  - {id: p, rules: [{target: Health, constant_rate: 1}, {target: Fuel, constant_rate: -1}]}
entity_configs:
  - name: unit
    attributes: {}
    regeneration: {profile: p}
    thresholds:
      - {name: plain, attribute: Health, above: 55}
      - {name: empty, attribute: Fuel, at_most: 0, modifiers: [{target: Health, rate_bonus: -3}]}
