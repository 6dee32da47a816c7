// One function for each command. It prints its result, and returns a refusal for main to print.
#pragma once

#include "cli/arguments.h"
#include "cli/parse.h"
#include "common/refusals.h"
#include "tickwell/client.h"

namespace tickwell::cli {

struct Context {
  const Arguments& arguments;
  const Client& client;

  template <typename Request>
  Request NewRequest() const {
    Request request;
    request.set_world(arguments.world);
    if constexpr (requires { request.request_id(); }) request.set_request_id(arguments.request_id);
    return request;
  }

  // One with the command line's --at-tick, if it has that.
  template <typename Request>
  Result<Request> NewRequestAtTick() const {
    auto request = NewRequest<Request>();
    if (arguments.tick.empty()) return request;
    TICKWELL_ASSIGN_OR_RETURN(const std::uint64_t tick, ParseTick("--at-tick", arguments.tick));
    request.set_at_tick(tick);
    return request;
  }

  // A request with the ids and keys of the command line, if there are any.
  template <typename Request>
  Result<Request> NewRequestWithEntities() const {
    auto request = NewRequest<Request>();
    TICKWELL_RETURN_IF_ERROR(
        ParseEntities(arguments.ids, *request.mutable_ids(), *request.mutable_keys()));
    request.mutable_keys()->Add(arguments.keys.begin(), arguments.keys.end());
    if constexpr (requires { request.skip_missing(); }) {
      if (request.ids().empty() && request.keys().empty())
        return InvalidArgument(
            "name at least one entity, by id or key{}",
            requires { request.select(); } ? ", or select some with --where, --near or --all" : "");
      request.set_skip_missing(arguments.skip_missing);
    }
    return request;
  }
};

// world_commands.cpp
Status Validate(const Context& context);
Status ListWorlds(const Context& context);
Status CreateWorld(const Context& context);
Status Reload(const Context& context);
Status DeleteWorld(const Context& context);
Status ShowStatus(const Context& context);

// change_commands.cpp
Status Spawn(const Context& context);
Status Despawn(const Context& context);
Status Modify(const Context& context);
Status Move(const Context& context);
Status Walk(const Context& context);
Status Pin(const Context& context);
Status Viewer(const Context& context);

// cluster_commands.cpp
Status ListNodes(const Context& context);
Status Migrate(const Context& context);

// copy_commands.cpp
Status Snapshot(const Context& context);
Status Restore(const Context& context);
Status Fork(const Context& context);
Status Record(const Context& context);

// transfer_commands.cpp
Status Export(const Context& context);
Status Import(const Context& context);

// One file each.
Status Apply(const Context& context);
Status Check(const Context& context);
Status Demo(const Context& context);
Status Diff(const Context& context);
Status Forecast(const Context& context);
Status Get(const Context& context);
Status ListEvents(const Context& context);
Status Query(const Context& context);
Status Replay(const Context& context);
Status Test(const Context& context);
Status Watch(const Context& context);
Status WatchArea(const Context& context);

// time_commands.cpp
Status Step(const Context& context);
Status FastForward(const Context& context);
Status Pause(const Context& context);
Status Resume(const Context& context);
Status SetClock(const Context& context);
Status Rewind(const Context& context);
Status ListScheduled(const Context& context);

}  // namespace tickwell::cli
