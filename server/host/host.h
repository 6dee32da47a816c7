#pragma once

#include <boost/asio/io_context.hpp>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "engine/status.h"
#include "engine/workers.h"
#include "host/job.h"
#include "host/wall_clock.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

class HostedWorld;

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

  // Stops every clock, and ends every call that has not finished, and all later ones.
  void Stop();

 private:
  Status MakeWorld(const std::string& name, const v1::WorldConfig& config,
                   v1::CreateWorldResponse& response);
  // These two need the mutex held.
  Status CheckRoomFor(const std::string& name) const;
  Result<std::shared_ptr<HostedWorld>> Find(const std::string& name) const;

  boost::asio::io_context& io_;
  WallClock& clock_;
  ParallelFor parallel_for_;

  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedWorld>> worlds_;
  bool is_stopped_ = false;
};

}  // namespace tickwell::host
