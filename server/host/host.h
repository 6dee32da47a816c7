#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "calls/job.h"
#include "engine/status.h"
#include "host/context.h"
#include "host/registry.h"
#include "host/upload.h"
#include "tickwell/v1/area.pb.h"
#include "tickwell/v1/copies.pb.h"
#include "tickwell/v1/survey.pb.h"
#include "tickwell/v1/watch.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

class AreaStream;
class Download;
class Upload;
class WatchStream;

// A server's worlds, by name. Its functions may be called from any thread and do not block. Their
// requests and responses must last until `done` is called.
class Host {
 public:
  explicit Host(Context context) : context_(std::move(context)), registry_(context_) {}

  const Context& context() const { return context_; }

  // Comes first, and blocks.
  Status OpenStoredWorlds() { return registry_.OpenStoredWorlds(); }
  // Until this, no world catches up on its downtime or runs in real time, so that its config can be
  // updated first.
  void StartClocks() { registry_.StartClocks(); }

  void CreateWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response,
                   Done done);
  void ForkWorld(const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response, Done done,
                 IsAbandoned is_abandoned = {});
  // Unlike the others, it blocks.
  Status ForkFromSnapshot(const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response,
                          const PieceSource& pieces) {
    return host::ForkFromSnapshot(context_, registry_, request, response, pieces);
  }
  void DeleteWorld(const v1::DeleteWorldRequest& request, v1::DeleteWorldResponse& response,
                   Done done);
  v1::ListWorldsResponse ListWorlds() const { return registry_.List(); }
  std::vector<WorldUsage> Usage() const { return registry_.Usage(); }

  // Runs the job on the strand of the world with this name.
  void Submit(const std::string& world, calls::Job job, Done done, IsAbandoned is_abandoned = {});

  void Survey(const v1::SurveyRequest& request, v1::SurveyResponse& response, Done done,
              IsAbandoned is_abandoned = {});

  Result<std::shared_ptr<WatchStream>> Watch(const v1::WatchRequest& request);
  Result<std::shared_ptr<AreaStream>> WatchArea(const v1::WatchAreaRequest& request);
  Result<std::shared_ptr<AreaStream>> WatchAreas(const v1::WatchAreasRequest& request);
  Result<std::shared_ptr<Download>> Snapshot(const v1::SnapshotRequest& request);
  Result<std::shared_ptr<Download>> Record(const v1::RecordRequest& request);
  std::shared_ptr<Upload> Restore();

  // Stops every clock, and ends every call that has not finished, and all later ones. Calls
  // `on_stopped` when all that was accepted is synced. It may block for one rename.
  void Stop(std::function<void()> on_stopped) { registry_.Stop(std::move(on_stopped)); }

 private:
  Status MakeWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response);

  const Context context_;
  Registry registry_;
};

}  // namespace tickwell::host
