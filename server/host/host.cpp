#include "host/host.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "common/refusals.h"
#include "engine/hosting.h"
#include "host/area_stream.h"
#include "host/download.h"
#include "host/hosted_world.h"
#include "host/upload.h"
#include "host/watch_stream.h"
#include "tickwell/v1/survey.pb.h"
#include "wire/reads.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

// One survey. It goes to the back of its world's strand after each chunk, so that however large
// the world is, a frame never waits for more than that.
struct RunningSurvey {
  std::shared_ptr<HostedWorld> world;
  const v1::SurveyRequest& request;
  v1::SurveyResponse& response;
  Done done;
  IsAbandoned is_abandoned;

  std::optional<Surveyor> surveyor;
  std::uint64_t config_sequence = 0;
  Tries tries;
};

// Returns whether the response is complete.
Result<bool> TakeTurn(RunningSurvey& survey) {
  if (survey.is_abandoned && survey.is_abandoned())
    return Status(StatusCode::kCancelled, "the caller has left");
  TICKWELL_ASSIGN_OR_RETURN(const calls::WorldState* state, survey.world->State());
  // A new config moves every attribute and entity, so it starts again.
  if (std::exchange(survey.config_sequence, state->config_sequence) != state->config_sequence ||
      !survey.surveyor) {
    TICKWELL_ASSIGN_OR_RETURN(survey.surveyor,
                              Surveyor::Begin(state->world, wire::ToSurveySpec(survey.request)));
  }
  const Slice slice = survey.world->BeginSlice(&survey.tries);
  const bool has_more = survey.surveyor->AddNextChunk(state->world);
  const Status projected = SliceStatus(state->world);
  if (!IsUnfinished(projected)) TICKWELL_RETURN_IF_ERROR(projected);
  if (has_more) return false;
  survey.world->RecountMemory();
  *survey.response.mutable_header() = state->Header();
  wire::Describe(state->world, survey.surveyor->survey(), survey.request, survey.response);
  return true;
}

void Continue(const std::shared_ptr<RunningSurvey>& survey) {
  survey->world->OnStrand([survey] {
    const Result<bool> is_complete = TakeTurn(*survey);
    if (!is_complete.ok()) {
      survey->done(is_complete.status());
    } else if (*is_complete) {
      survey->world->WhenSafe(survey->done);
    } else {
      Continue(survey);
    }
  });
}

}  // namespace

void Host::CreateWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response,
                       Done done) {
  context_.background(
      [this, &request, &response, done = std::move(done)] { done(MakeWorld(request, response)); });
}

void Host::ForkWorld(const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response,
                     Done done, IsAbandoned is_abandoned) {
  context_.background(
      [this, &request, &response, done = std::move(done), is_abandoned = std::move(is_abandoned)] {
        Fork(context_, registry_, request, response, done, is_abandoned);
      });
}

void Host::DeleteWorld(const v1::DeleteWorldRequest& request, v1::DeleteWorldResponse& response,
                       Done done) {
  context_.background([this, &request, &response, done = std::move(done)] {
    registry_.Delete(request, response, done);
  });
}

void Host::Submit(const std::string& world, calls::Job job, Done done, IsAbandoned is_abandoned) {
  if (const auto found = registry_.Find(world); found.ok()) {
    (*found)->Submit(std::move(job), std::move(done), std::move(is_abandoned));
  } else {
    done(found.status());
  }
}

void Host::Survey(const v1::SurveyRequest& request, v1::SurveyResponse& response, Done done,
                  IsAbandoned is_abandoned) {
  if (const auto found = registry_.Find(request.world()); found.ok()) {
    Continue(std::make_shared<RunningSurvey>(
        RunningSurvey{*found, request, response, std::move(done), std::move(is_abandoned)}));
  } else {
    done(found.status());
  }
}

Result<std::shared_ptr<WatchStream>> Host::Watch(const v1::WatchRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const auto world, registry_.Find(request.world()));
  auto stream = std::make_shared<WatchStream>(world, request, context_);
  TICKWELL_RETURN_IF_ERROR(stream->ReserveMemory(context_.limits));
  return stream;
}

Result<std::shared_ptr<AreaStream>> Host::WatchArea(const v1::WatchAreaRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const auto world, registry_.Find(request.world()));
  return std::make_shared<AreaStream>(world, request, context_);
}

Result<std::shared_ptr<AreaStream>> Host::WatchAreas(const v1::WatchAreasRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const auto world, registry_.Find(request.world()));
  return std::make_shared<AreaStream>(world, request, context_);
}

Result<std::shared_ptr<Download>> Host::Snapshot(const v1::SnapshotRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const auto world, registry_.Find(request.world()));
  v1::RecordRequest present;
  present.set_from_now(true);
  return std::make_shared<Download>(context_, world, stored::FileKind::kSnapshot, present,
                                    wire::If(request.has_at_tick(), request.at_tick()));
}

Result<std::shared_ptr<Download>> Host::Record(const v1::RecordRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const auto world, registry_.Find(request.world()));
  return std::make_shared<Download>(context_, world, stored::FileKind::kRecording, request);
}

std::shared_ptr<Upload> Host::Restore() { return std::make_shared<Upload>(context_, registry_); }

Status Host::MakeWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response) {
  const CreateOrDeleteCall call{NameOrDefault(request.world()), request.request_id(), request,
                                response};
  const std::shared_ptr<void> turn = registry_.AwaitEarlierTry(request.request_id());
  if (const auto outcome = registry_.CachedOrRefused(call)) return *outcome;
  if (!request.has_config())
    return InvalidArgument("config: is missing; describe the world to make");
  const auto quota = context_.NewQuota();
  TICKWELL_RETURN_IF_ERROR(quota->ReserveNewWorld(request.config()));
  TICKWELL_ASSIGN_OR_RETURN(
      calls::WorldState state,
      calls::CreateWorldState(call.world, request.config(), context_.world_options()));
  state.quota = quota;
  *response.mutable_header() = state.Header();
  response.mutable_warnings()->Add(state.warnings.begin(), state.warnings.end());
  return registry_.Add(call, std::move(state));
}

}  // namespace tickwell::host
