# yaml-language-server: $schema=schemas/world.json
#
# A small arena: damage over time, healing, gear, a cooldown and an immunity. Try:
#
#   tickwell modify troll --effect bleed --source alice
#   tickwell modify troll --effect bleed --source bob --strength 3
#   tickwell step --delta 15s
schemas:
  vital:
    attributes:
      - {name: Health, initial: 100, min: 0, max_attribute: MaxHealth}
      - {name: MaxHealth, initial: 100, min: 1}
      - {name: Mana, initial: 50, min: 0, max: 50}
  combat:
    attributes:
      - {name: Power, initial: 10, min: 0}
  support: {}

regeneration_profiles:
  - id: fighter
    rules:
      - {target: Health, constant_rate: 0.5}
      - {target: Mana, constant_rate: 10, per: 5s, tick_interval: 5s}

effects:
  # Each caster has an instance of their own, which a new cast refreshes.
  - name: bleed
    duration: 12s
    every: 3s
    add: [{attribute: Health, amount: -8}]
    stacking: per_source
    while: [{lacks_effect: immune}]
  # Only the strongest heals, by 5% of the maximum. A weaker one takes over when it ends.
  - name: healing_aura
    duration: 20s
    every: 2s
    add: [{attribute: Health, amount: 0.05, of: MaxHealth}]
    stacking: strongest
  - {name: fortified, duration: 10s, modifiers: [{target: MaxHealth, value_bonus: 50}]}
  # Apply it with the item as its source and the percentage as its strength.
  - {name: gear_power, stacking: per_source, modifiers: [{target: Power, value_percent: 1}]}
  # These two do nothing but be there, for tests to find.
  - {name: immune, duration: 3s}
  - {name: fireball_cooldown, duration: 8s}

entity_configs:
  - name: monster
    attributes: {}
    regeneration: {profile: fighter}
    thresholds:
      - {name: wounded, attribute: Health, below: 0.3, of: MaxHealth}
      - {name: dead, attribute: Health, at_most: 0, despawn: true}

entities:
  - {entity_config: monster, keys: [troll]}
  - entity_config: monster
    count: 100
    scatter: {x: {min: -50, max: 50}, y: {min: -50, max: 50}}
