// A backend that runs the engine in its own process: it spawns a troll, hits it, and runs frames
// until it has recovered.
#include <cstdlib>
#include <exception>
#include <iostream>

#include "engine/engine.h"

namespace {

tickwell::WorldConfig Arena() {
  tickwell::WorldConfig config;
  config.schemas.vital = {{{.name = "Health", .initial = 100, .min = 0, .max = 100}}};
  config.schemas.combat.emplace();
  config.schemas.support.emplace();
  config.regeneration_profiles = {
      {.id = "healing", .rules = {{.target = "Health", .constant_rate = 5}}}};
  config.entity_configs = {{.name = "troll",
                            .attributes = tickwell::AttributesTrait(),
                            .regeneration = {{.profile = "healing"}},
                            .thresholds = {{{.name = "wounded",
                                             .attribute = "Health",
                                             .test = {{tickwell::Relation::kBelow, 20}}}}}}};
  return config;
}

void Report(const tickwell::Event& event) {
  std::cout << (event.entered ? "wounded" : "recovered") << " at " << event.value << '\n';
}

tickwell::Status Play() {
  tickwell::Problems problems;
  TICKWELL_ASSIGN_OR_RETURN(tickwell::World world, CreateWorld(Arena(), problems));
  TICKWELL_ASSIGN_OR_RETURN(const tickwell::EntityId troll,
                            Spawn(world, {.entity_config = "troll"}));

  TICKWELL_ASSIGN_OR_RETURN(const auto hit,
                            Modify(world, {.ids = {troll}, .add = {{"Health", {-90}}}}));
  for (const tickwell::Event& event : hit.events) Report(event);

  for (int frame = 0; frame < 90; ++frame) {
    TICKWELL_ASSIGN_OR_RETURN(const auto events, Step(world, {}));
    for (const tickwell::Event& event : events) Report(event);
  }
  return {};
}

}  // namespace

int main() try {
  const tickwell::Status outcome = Play();
  if (!outcome.ok()) std::cerr << outcome.message() << '\n';
  return outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
