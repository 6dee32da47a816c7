#pragma once

#include <memory>
#include <optional>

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
  WatchStream(std::shared_ptr<HostedWorld> world, v1::WatchRequest request, WallClock& clock);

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

  template <typename Function>
  void OnStrand(Function function);

  void Serve();
  Result<bool> FillMessage(v1::WatchResponse& response);

  const std::shared_ptr<HostedWorld> world_;
  const v1::WatchRequest request_;
  WallClock& clock_;

  // These belong to the world's strand.
  std::optional<Watcher> watcher_;
  std::shared_ptr<WatchPosition> position_;
  std::optional<Reader> reader_;
  bool is_cancelled_ = false;
  bool awaits_change_ = false;
  std::unique_ptr<Timer> progress_timer_;  // While the reader waits.
  WallTime progress_due_;
};

}  // namespace tickwell::host
