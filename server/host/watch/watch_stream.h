#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "calls/reservation.h"
#include "engine/status.h"
#include "host/context.h"
#include "host/listing.h"
#include "host/wall_clock.h"
#include "host/watch/watcher.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::host {

class HostedWorld;

// One watch, as its reader sees it. The reader pulls: nothing is made for it until it asks for the
// next message, so a slow one holds nothing up. Its public functions may be called from any thread.
class WatchStream : public std::enable_shared_from_this<WatchStream> {
 public:
  WatchStream(std::shared_ptr<HostedWorld> world, v1::WatchRequest request, const Context& context);

  // Comes first. Refuses a watch whose lists do not fit in memory.
  Status ReserveMemory(const calls::Limits& limits);

  // Calls `done` when `response` holds the next message, or with the reason why there will be none.
  // One call at a time.
  void Next(v1::WatchResponse& response, Done done);

  // Ends the call of Next that is waiting, and any later one.
  void Cancel();

 private:
  struct Reader {
    v1::WatchResponse* response = nullptr;
    Done done;
  };

  std::function<void()> WakeIfAlive();
  void Wake();
  void AwaitNews();
  Status Begin(const calls::WorldState& state);

  void Serve();
  Result<bool> FillMessage(v1::WatchResponse& response);

  const std::shared_ptr<HostedWorld> world_;
  const v1::WatchRequest request_;
  WallClock& clock_;
  calls::Reservation memory_;

  // These belong to the world's strand.
  std::optional<Watcher> watcher_;
  std::shared_ptr<WatchPosition> position_;
  std::optional<Reader> reader_;
  bool is_cancelled_ = false;
  bool awaits_events_ = false;
  bool is_serve_posted_ = false;
  std::uint64_t rollbacks_ = 0;
  std::unique_ptr<Timer> progress_timer_;  // While the reader waits.
  WallTime progress_due_;
};

}  // namespace tickwell::host
