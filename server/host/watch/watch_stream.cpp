#include "host/watch/watch_stream.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "calls/footprint.h"
#include "engine/base/buffers.h"
#include "host/hosted_world.h"
#include "wire/values.h"

namespace tickwell::host {

WatchStream::WatchStream(std::shared_ptr<HostedWorld> world, v1::WatchRequest request,
                         const Context& context)
    : world_(std::move(world)),
      request_(std::move(request)),
      clock_(context.clock),
      memory_(context.memory, &calls::Limits::memory) {}

// The filter has the request's lists again, in a form that takes up to twice as much.
Status WatchStream::ReserveMemory(const calls::Limits& limits) {
  const auto chosen = static_cast<std::uint64_t>(
      std::min(request_.ids_size() + request_.keys_size(), StateFeed::kMostEntities));
  return memory_.Resize(3 * request_.SpaceUsedLong() +
                            (request_.with_state() ? chosen * calls::kBytesOfTableEntry : 0),
                        limits, "ids");
}

void WatchStream::Next(v1::WatchResponse& response, Done done) {
  world_->OnStrand(
      [self = shared_from_this(), reader = Reader{&response, std::move(done)}]() mutable {
        self->reader_ = std::move(reader);
        // At once, so that a watch of the present starts before any call that came after it.
        if (self->watcher_) {
          self->Wake();
        } else {
          self->Serve();
        }
      });
}

void WatchStream::Cancel() {
  world_->OnStrand([self = shared_from_this()] {
    self->is_cancelled_ = true;
    self->Serve();
  });
}

std::function<void()> WatchStream::WakeIfAlive() {
  return [stream = weak_from_this()] {
    if (const auto self = stream.lock()) self->Wake();
  };
}

// Messages can wait, so however many watchers there are, frames and calls go first.
void WatchStream::Wake() {
  if (!reader_ || std::exchange(is_serve_posted_, true)) return;
  world_->WithLowPriority([self = shared_from_this()] {
    self->is_serve_posted_ = false;
    self->Serve();
  });
}

// Answers the reader if it can, and otherwise arranges to be called again.
void WatchStream::Serve() {
  if (!reader_) return;
  const Result<bool> is_ready = FillMessage(*reader_->response);
  if (is_ready.ok() && !*is_ready) {
    AwaitNews();
    return;
  }
  progress_timer_.reset();
  if (watcher_) progress_due_ = clock_.Now() + watcher_->progress_interval();
  Done done = std::exchange(reader_, std::nullopt)->done;
  if (is_ready.ok()) {
    world_->WhenSafe(std::move(done));
  } else {
    done(is_ready.status());
  }
}

void WatchStream::AwaitNews() {
  *position_ = kCaughtUp;
  if (!progress_timer_) {
    progress_timer_ = clock_.MakeTimer();
    progress_timer_->FireAt(progress_due_, [stream = weak_from_this()] {
      if (const auto self = stream.lock()) self->world_->OnStrand(self->WakeIfAlive());
    });
  }
  // With state, the subscription tells of all that matters.
  if (request_.with_state() || std::exchange(awaits_events_, true)) return;
  world_->event_waiters().Add(weak_from_this(), [this] {
    awaits_events_ = false;
    Wake();
  });
}

Status WatchStream::Begin(const calls::WorldState& state) {
  TICKWELL_ASSIGN_OR_RETURN(watcher_, Watcher::Begin(state, request_));
  position_ = world_->listing().AddWatcher(watcher_->position());
  if (!request_.with_state()) return {};
  std::vector<EntityId> ids = wire::ToIds(request_.ids());
  std::vector<std::string> keys = wire::ToStrings(request_.keys());
  SortAndDropRepeats(ids);
  SortAndDropRepeats(keys);
  watcher_->FeedStates(world_->Subscribe(ids, std::move(keys), WakeIfAlive()));
  return {};
}

Result<bool> WatchStream::FillMessage(v1::WatchResponse& response) {
  if (is_cancelled_) return Status(StatusCode::kCancelled, "the watch was cancelled");
  TICKWELL_ASSIGN_OR_RETURN(const calls::WorldState* state, world_->State());
  const bool is_first = !watcher_;
  if (is_first) TICKWELL_RETURN_IF_ERROR(Begin(*state));
  if (std::exchange(rollbacks_, world_->rollbacks()) != world_->rollbacks()) watcher_->RollBack();
  Result<bool> is_ready =
      watcher_->NextMessage(*state, is_first || clock_.Now() >= progress_due_, response);
  *position_ = watcher_->position();
  return is_ready;
}

}  // namespace tickwell::host
