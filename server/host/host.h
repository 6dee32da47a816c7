#pragma once

#include <boost/asio/io_context.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "engine/status.h"
#include "engine/workers.h"
#include "host/job.h"
#include "host/request_memory.h"
#include "host/wall_clock.h"
#include "tickwell/v1/watch.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

class HostedWorld;
class WatchStream;

// A server's worlds, by name. Its functions may be called from any thread and do not block. Their
// requests and responses must last until `done` is called.
class Host {
 public:
  Host(boost::asio::io_context& io, WallClock& clock, ParallelFor parallel_for);

  void CreateWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response,
                   Done done);
  void DeleteWorld(const v1::DeleteWorldRequest& request, v1::DeleteWorldResponse& response,
                   Done done);
  v1::ListWorldsResponse ListWorlds() const;

  // Runs the job on the strand of the world with this name.
  void Submit(const std::string& world, Job job, Done done);

  Result<std::shared_ptr<WatchStream>> Watch(const v1::WatchRequest& request);

  // Stops every clock, and ends every call that has not finished, and all later ones.
  void Stop();

 private:
  Status MakeWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response);
  // These two need the mutex held.
  std::optional<Status> OutcomeWithoutCreating(const v1::CreateWorldRequest& request,
                                               v1::CreateWorldResponse& response);
  Result<std::shared_ptr<HostedWorld>> Find(const std::string& name) const;

  boost::asio::io_context& io_;
  WallClock& clock_;
  ParallelFor parallel_for_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedWorld>> worlds_;
  RequestMemory lifetime_requests_;  // Those that create and delete, which a world can't remember.
  bool is_stopped_ = false;
};

}  // namespace tickwell::host
