// One function for each command. It prints its result, and returns a refusal for main to print.
#pragma once

#include "cli/arguments.h"
#include "engine/status.h"
#include "tickwell/client.h"

namespace tickwell::cli {

struct Context {
  const Arguments& arguments;
  const Client& client;

  template <typename Request>
  Request NewRequest() const {
    Request request;
    request.set_world(arguments.world);
    return request;
  }
};

// world_commands.cpp
Status Validate(const Context& context);
Status ListWorlds(const Context& context);
Status CreateWorld(const Context& context);
Status DeleteWorld(const Context& context);
Status ShowStatus(const Context& context);

// change_commands.cpp
Status Spawn(const Context& context);
Status Despawn(const Context& context);
Status Modify(const Context& context);
Status Move(const Context& context);
Status Pin(const Context& context);
Status Viewer(const Context& context);

// get_command.cpp, query_command.cpp
Status Get(const Context& context);
Status Query(const Context& context);

// time_commands.cpp
Status Step(const Context& context);
Status Pause(const Context& context);
Status Resume(const Context& context);
Status SetClock(const Context& context);

}  // namespace tickwell::cli
