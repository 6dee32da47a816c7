// The table of calls. gRPC, HTTP, the cluster, the journal and replay all go by it.
#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "engine/status.h"

namespace tickwell::wire {
struct ReplyCapacity;
}

namespace tickwell::calls {

using google::protobuf::Message;

struct WorldState;

// Each may do all that those before it may.
enum class Role : std::uint8_t { kRead, kWrite, kAdmin };

// How a call's messages flow.
enum class Shape : std::uint8_t {
  kUnary,
  kWatch,     // Replies until the caller leaves.
  kDownload,  // The pieces of a file go out.
  kUpload,    // The pieces of a file come in.
  kBidirectional,
};

// Which node of a cluster answers a call.
enum class Routing : std::uint8_t {
  kAnyNode,
  kOwner,               // That of its world. A handover waits for the call to end.
  kOwnerUnwaited,       // The same, but a handover does not wait.
  kNewOwner,            // The call makes a world, so an owner is chosen if the name has none.
  kOwnerEvenIfDeleted,  // So that a retry finds the reply to the call that deleted the world.
};

// Carries a request out on a world. The messages have the types of their method.
using Handler = std::function<Status(WorldState&, const Message& request, Message& response,
                                     wire::ReplyCapacity&)>;

// One row of the table.
struct Method {
  std::string name;                  // As in service.proto.
  const Message* request = nullptr;  // These two are prototypes.
  const Message* response = nullptr;
  Role role = Role::kAdmin;  // The least that may call it.
  Shape shape = Shape::kUnary;
  Routing routing = Routing::kOwner;
  // Such a call is journaled, replayed, and applied once for each request id.
  bool changes_world = false;
  // Empty for a call that takes more than one turn of one world. See api/host_handlers.cpp.
  Handler handler;
};

std::span<const Method> AllMethods();

// Null if there is none. A call without a row is not served.
const Method* FindMethod(std::string_view name);

// The request must be that of a call.
const Method& MethodOf(const Message& request);

}  // namespace tickwell::calls
