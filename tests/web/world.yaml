# Names that would be markup, if the page took them for that.
schemas:
  vital:
    attributes:
      - {name: "<i>Health</i>", initial: 50, min: 0, max: 100}
  combat: {}
  support: {}

regeneration_profiles:
  - id: healing
    rules:
      - {target: "<i>Health</i>", constant_rate: 2, tick_interval: 250ms}
      - {target: "<i>Missing</i>", constant_rate: 1}

entity_configs:
  - name: "<i>troll</i>"
    attributes: {}
    regeneration: {profile: healing}
    simulation_lod:
      variable_ticking: true
      high: {distance: 10}
      medium: {distance: 20}
      low: {distance: 40}
      off: {policy: defer}
    thresholds:
      - {name: "<i>wounded</i>", attribute: "<i>Health</i>", below: 20}

entities:
  - entity_config: "<i>troll</i>"
    keys: ["<img src=x>", far]
    positions: {x: [0, 500]}
  - entity_config: "<i>troll</i>"
    count: 20_000
    scatter: {x: {min: 1_000, max: 2_000}, y: {min: -500, max: 500}}

viewers:
  - {name: "<i>player</i>"}
