// A call of any shape is a series of reads and writes: its transport reads a request or writes a
// reply, and then asks what to do next. Nothing is made for a caller before it has taken the last,
// so flow control paces every stream.
#pragma once

#include <google/protobuf/message.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "api/token_store.h"
#include "calls/table.h"
#include "engine/status.h"

namespace tickwell::api {

using calls::Message;
using calls::Method;
using calls::Shape;

// What the transport does next. A refusal in its place ends the call.
enum class Next : std::uint8_t { kRead, kWrite, kWriteLast, kEnd };
using Then = std::function<void(const Result<Next>&)>;

// What a call's headers say.
struct Caller {
  std::string authorization;
  std::chrono::system_clock::time_point deadline = std::chrono::system_clock::time_point::max();
  int hops = 0;        // How many nodes of a cluster have passed it on.
  std::string client;  // The gRPC connection that it first came by, or an HTTP caller's address.
};

// A node sends these with a call that it passes on. The first two count only if the third has the
// cluster's secret, or else any caller could choose its own route and reply budget.
inline constexpr const char* kHopsHeader = "tickwell-hops";
inline constexpr const char* kClientHeader = "tickwell-client";
inline constexpr const char* kClusterSecretHeader = "tickwell-cluster";

// Leaves a message that is on an arena to that.
struct MessageDeleter {
  void operator()(Message* message) const {
    if (message->GetArena() == nullptr) delete message;
  }
};
using OwnedMessage = std::unique_ptr<Message, MessageDeleter>;

// One call's messages, and what is known about it and its caller.
struct RequestContext {
  const Method& method;
  Caller caller;
  std::shared_ptr<const Permissions> permissions;
  OwnedMessage request;
  std::unique_ptr<Message> response;
  std::string world;  // That of the first request. Empty if the method is about none.
  // Whether the caller may have more work done, which may have changed while the call waited.
  std::function<Status()> check_client = [] { return Status(); };
  // Has the response count toward the limit on memory, or drops it. It may wait long for the disk.
  std::function<Status()> count_response = [] { return Status(); };
  bool has_no_more_requests = false;
  std::atomic<bool> is_cancelled = false;
};

// The type must be the method's.
template <typename Request>
const Request& RequestIn(const RequestContext& context) {
  return static_cast<const Request&>(*context.request);
}

template <typename Response>
Response& ResponseIn(const RequestContext& context) {
  return static_cast<Response&>(*context.response);
}

// What answers one call. Its context lasts until it has ended the call.
class Responder {
 public:
  virtual ~Responder() = default;

  // Called after each read and each write. `then` may be called on any thread, and may destroy the
  // context.
  virtual void Advance(const Then& then) = 0;
  // May be called at any time, to hurry the next answer.
  virtual void Cancel() {}
};

using Opened = Result<std::shared_ptr<Responder>>;

// Finds who answers a call, once its first request has come.
using ResponderFactory = std::function<Opened(RequestContext&)>;

}  // namespace tickwell::api
