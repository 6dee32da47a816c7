// Runs a call's handler with all that goes around it. Live calls, recovery and replay all come
// here.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "calls/table.h"
#include "calls/world_state.h"
#include "engine/status.h"
#include "engine/types.h"

namespace tickwell::calls {

// If it leaves a step running, the call lasts until that ends (see TryStepFrame), and no other job
// may run in between. If its outcome IsUnfinished, it is to be run again, and has changed
// nothing but for the transactions of an ApplyEach that it has finished.
class Job {
 public:
  Job() = default;
  template <std::invocable<WorldState&> Function>
  Job(Function run, const Message* request = nullptr)  // NOLINT(google-explicit-constructor)
      : run_(std::move(run)),
        urgent_id_(UrgentIdOf(request)),
        has_transactions_(HasTransactions(request)) {}

  Status operator()(WorldState& state) const { return run_(state); }
  explicit operator bool() const { return run_ != nullptr; }
  bool has_transactions() const { return has_transactions_; }
  bool is_urgent() const { return urgent_id_.has_value(); }
  // An urgent job does, unless its request is a repeat and so changes nothing.
  bool EndsLongStep(const WorldState& state) const {
    return is_urgent() && !state.requests.Contains(*urgent_id_);
  }

 private:
  static bool HasTransactions(const Message* request);
  static std::optional<std::string> UrgentIdOf(const Message* request);

  std::function<Status(WorldState&)> run_;
  std::optional<std::string> urgent_id_;
  bool has_transactions_ = false;
};

// Whether the request only pauses or deletes a world, or gives it a valid clock. These stop a world
// that is too busy, and so must always get in.
bool IsUrgent(const Message& request);

// The request must be an ApplyEach, or its method have a handler. Both messages must outlive the
// call.
Job JobFor(const Message& request, Message& response);

// The rest run a world's frames one at a time, so that the caller has control in between.

// Runs the next frame of the running step, and ends the step if that was its last. Outside a Slice,
// it cannot fail.
Status TryStepFrame(WorldState& state);

// Each ends the running step early, and returns the outcome of its call.
Status CancelStep(WorldState& state);
Status EndStepEarly(WorldState& state, const Status& reason);

// Runs one frame with a sequence of its own. `delta` must not take the world past kMaxTime. Outside
// a Slice, it cannot fail.
Status TryRealTimeFrame(WorldState& state, Micros delta);

}  // namespace tickwell::calls
