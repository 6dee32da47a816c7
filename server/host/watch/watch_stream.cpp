#include "host/watch/watch_stream.h"

#include <utility>

#include "host/hosted_world.h"

namespace tickwell::host {

WatchStream::WatchStream(std::shared_ptr<HostedWorld> world, v1::WatchRequest request,
                         WallClock& clock)
    : world_(std::move(world)), request_(std::move(request)), clock_(clock) {}

template <typename Function>
void WatchStream::OnStrand(Function function) {
  world_->OnStrand([self = shared_from_this(), function = std::move(function)]() mutable {
    function();
    self->Serve();
  });
}

void WatchStream::Next(v1::WatchResponse& response, Done done) {
  OnStrand([this, reader = Reader{&response, std::move(done)}]() mutable {
    reader_ = std::move(reader);
  });
}

void WatchStream::Cancel() {
  OnStrand([this] { is_cancelled_ = true; });
}

// Answers the reader if it can, and otherwise arranges to be called again.
void WatchStream::Serve() {
  if (!reader_) return;
  const Result<bool> is_ready = FillMessage(*reader_->response);
  if (!is_ready.ok() || *is_ready) {
    progress_timer_.reset();
    if (watcher_) progress_due_ = clock_.Now() + watcher_->progress_interval();
    Done done = std::exchange(reader_, std::nullopt)->done;
    if (is_ready.ok()) {
      world_->WhenSafe(std::move(done));
    } else {
      done(is_ready.status());
    }
    return;
  }
  if (!progress_timer_) {
    progress_timer_ = clock_.MakeTimer();
    progress_timer_->RingAt(progress_due_, [stream = weak_from_this()] {
      if (const auto self = stream.lock()) self->OnStrand([] {});
    });
  }
  if (!std::exchange(awaits_change_, true)) {
    world_->AfterNextChange(weak_from_this(), [this] {
      awaits_change_ = false;
      Serve();
    });
  }
}

Result<bool> WatchStream::FillMessage(v1::WatchResponse& response) {
  if (is_cancelled_) return Status(StatusCode::kCancelled, "the watch was cancelled");
  TICKWELL_ASSIGN_OR_RETURN(const calls::WorldState* state, world_->State());
  const bool is_first = !watcher_;
  if (is_first) {
    TICKWELL_ASSIGN_OR_RETURN(watcher_, Watcher::Begin(*state, request_));
    position_ = world_->listing().AddWatcher(watcher_->position());
  }
  Result<bool> is_ready =
      watcher_->NextMessage(*state, is_first || clock_.Now() >= progress_due_, response);
  *position_ = watcher_->position();
  return is_ready;
}

}  // namespace tickwell::host
