// A backend that calls a server: it spawns a troll, hits it, runs frames, and watches it recover.
// Start the server with `--config client/examples/arena.yaml`.
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>

#include "tickwell/client.h"

namespace {

namespace v1 = tickwell::v1;

std::string Variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets one.
  return value != nullptr ? value : otherwise;
}

tickwell::Status Play(const tickwell::Client& client) {
  v1::SpawnRequest spawn;
  spawn.set_entity_config("troll");
  TICKWELL_ASSIGN_OR_RETURN(const v1::SpawnResponse spawned, client.Spawn(spawn));

  v1::ModifyRequest hit;
  hit.add_ids(spawned.first_id());
  v1::AttributeColumn& damage = *hit.add_add();
  damage.set_attribute("Health");
  damage.add_values(-90);
  TICKWELL_RETURN_IF_ERROR(client.Modify(hit).status());

  for (int frame = 0; frame < 90; ++frame) TICKWELL_RETURN_IF_ERROR(client.Step({}).status());

  // A watch can start right after any reply, so it misses nothing.
  v1::WatchRequest watch;
  watch.set_after_sequence(spawned.header().sequence());
  watch.add_ids(spawned.first_id());
  return client.Watch(watch, [](const v1::WatchResponse& message) {
    for (const v1::Event& event : message.events())
      std::cout << (event.entered() ? "wounded" : "recovered") << " at " << event.value() << '\n';
    return message.events().empty() || message.events().rbegin()->entered();
  });
}

}  // namespace

int main() try {
  const tickwell::Status outcome =
      Play(tickwell::Client({.address = Variable("TICKWELL_SERVER", "127.0.0.1:7420"),
                             .token = Variable("TICKWELL_TOKEN", "")}));
  if (!outcome.ok()) std::cerr << outcome.message() << '\n';
  return outcome.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
