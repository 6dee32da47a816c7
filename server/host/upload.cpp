#include "host/upload.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include "calls/job.h"
#include "common/refusals.h"
#include "engine/world.h"
#include "host/download.h"
#include "host/registry.h"
#include "journal/snapshot.h"
#include "stored/records.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

// The last step of a restore or a fork.
template <typename Response>
Status AddCopy(Registry& registry, const CreateOrDeleteCall& call, calls::WorldState state,
               v1::Clock clock, Response& response) {
  if (clock != v1::CLOCK_UNSPECIFIED) state.clock_setting.clock = clock;
  *response.mutable_header() = state.Header();
  response.set_hash(StateHash(state.world));
  return registry.Add(call, std::move(state));
}

CreateOrDeleteCall ForkCall(const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response) {
  return {request.new_world(), request.request_id(), request, response};
}

Status AddFork(const Context& context, Registry& registry, const v1::ForkWorldRequest& request,
               v1::ForkWorldResponse& response, const journal::PartSource& image) {
  journal::StateLoader loader(journal::Scope::kSimulation, context.world_options(),
                              context.NewQuota());
  TICKWELL_ASSIGN_OR_RETURN(calls::WorldState state, loader.LoadAll(image));
  state.origin = loader.origin();
  return AddCopy(registry, ForkCall(request, response), std::move(state), request.clock(),
                 response);
}

std::optional<Status> OutcomeWithoutForking(Registry& registry, const v1::ForkWorldRequest& request,
                                            v1::ForkWorldResponse& response) {
  if (request.new_world().empty()) return InvalidArgument("new_world: is missing; name the copy");
  TICKWELL_RETURN_IF_ERROR(calls::CheckClock(request.clock()));
  return registry.CachedOrRefused(ForkCall(request, response));
}

}  // namespace

Status PartStream::Feed(std::string_view bytes) {
  records_.Feed(bytes);
  return Reserve(0);
}

Result<std::optional<v1::FilePart>> PartStream::Next() {
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, records_.Next());
    if (!payload) return std::optional<v1::FilePart>();
    TICKWELL_ASSIGN_OR_RETURN(auto part,
                              parts_.Decode(*payload, std::bind_front(&PartStream::Reserve, this)));
    if (part) return part;
  }
}

Status PartStream::CheckEnd() const {
  TICKWELL_RETURN_IF_ERROR(records_.CheckEnd());
  return parts_.CheckEnd();
}

Status PartStream::Reserve(std::size_t bytes_of_part) {
  constexpr std::size_t kUsualBytes = std::size_t{16} << 20;
  const std::size_t bytes = records_.buffered_bytes() + bytes_of_part;
  return memory_.Resize(bytes - std::min(bytes, kUsualBytes), limits_, "data");
}

Upload::Upload(const Context& context, Registry& registry)
    : context_(context),
      registry_(registry),
      loader_(journal::Scope::kSimulation, context.world_options(), context.NewQuota()) {}

void Upload::Add(const v1::RestoreRequest& request, Done done) {
  context_.background([this, &request, done = std::move(done)] {
    Status outcome = request_ ? Status() : Begin(request);
    if (outcome.ok() && !is_repeat_) outcome = Locate(Load(request.data()));
    done(outcome);
  });
}

void Upload::Finish(v1::RestoreResponse& response, Done done) {
  context_.background([this, &response, done = std::move(done)] {
    const Status outcome = is_repeat_ ? Status() : MakeWorld();
    response = response_;
    done(outcome);
  });
}

CreateOrDeleteCall Upload::AsCall() {
  return {NameOrDefault(request_->world()), request_->request_id(), *request_, response_};
}

Status Upload::Begin(const v1::RestoreRequest& request) {
  TICKWELL_RETURN_IF_ERROR(calls::CheckClock(request.clock()));
  // These hold a checksum of the saved world, which tells a retry from the restore of another file.
  constexpr std::size_t kFirstBytes = stored::kFileHeaderBytes + stored::kRecordHeaderBytes;
  request_.emplace(request).set_data(request.data().substr(0, kFirstBytes));
  const std::optional<Status> outcome = registry_.CachedOrRefused(AsCall());
  is_repeat_ = outcome && outcome->ok();
  return outcome.value_or(Status());
}

Status Upload::Load(const std::string& data) {
  TICKWELL_RETURN_IF_ERROR(parts_.Feed(data));
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(auto part, parts_.Next());
    if (!part) return {};
    if (state_ && !part->has_changes()) return stored::Damage("its parts are out of order");
    TICKWELL_RETURN_IF_ERROR(part->has_changes() ? Replay(*part->mutable_changes())
                                                 : loader_.Add(*part));
  }
}

Status Upload::Replay(v1::SavedChanges& changes) {
  TICKWELL_RETURN_IF_ERROR(EndSnapshot());
  for (v1::ChangeRecord& record : *changes.mutable_changes()) {
    TICKWELL_RETURN_IF_ERROR(replayer_->Play(std::move(record)));
    state_->requests.Expire({}, {});
    state_->quota->Recount(*state_);
  }
  return {};
}

Status Upload::EndSnapshot() {
  if (state_) return {};
  TICKWELL_ASSIGN_OR_RETURN(state_, loader_.Finish());
  replayer_.emplace(*state_);
  return {};
}

Status Upload::MakeWorld() {
  TICKWELL_RETURN_IF_ERROR(Locate(parts_.CheckEnd()));
  TICKWELL_RETURN_IF_ERROR(Locate(EndSnapshot()));
  if (state_->step) std::ignore = calls::CancelStep(*state_);
  state_->log = calls::EventLog(state_->sequence);
  state_->requests = {};
  state_->downtime_owed = 0;
  return AddCopy(registry_, AsCall(), *std::move(state_), request_->clock(), response_);
}

Status Upload::Locate(const Status& refusal) const {
  if (refusal.ok()) return refusal;
  return Refusal(refusal.code(), "the snapshot, offset {}: {}", parts_.offset(), refusal.message());
}

void Fork(const Context& context, Registry& registry, const v1::ForkWorldRequest& request,
          v1::ForkWorldResponse& response, const Done& done, const IsAbandoned& is_abandoned) {
  const std::optional<Status> outcome = OutcomeWithoutForking(registry, request, response);
  const auto original = registry.Find(request.world());
  if (outcome || !original.ok()) {
    done(outcome.value_or(original.status()));
    return;
  }
  const auto image = std::make_shared<journal::PartSource>();
  const auto keep = [image](journal::PartSource taken) { *image = std::move(taken); };
  const auto add = [&, image, done](const Status& taken) {
    context.background([&, image, done, taken] {
      done(taken.ok() ? AddFork(context, registry, request, response, *image) : taken);
    });
  };
  SubmitWithImage(context, *original, wire::If(request.has_at_tick(), request.at_tick()), keep, add,
                  is_abandoned);
}

Status ForkFromSnapshot(const Context& context, Registry& registry,
                        const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response,
                        const PieceSource& pieces) {
  if (const auto outcome = OutcomeWithoutForking(registry, request, response)) return *outcome;
  PartStream parts(context);
  return AddFork(context, registry, request, response,
                 [&]() -> Result<std::optional<v1::FilePart>> {
                   while (true) {
                     TICKWELL_ASSIGN_OR_RETURN(auto part, parts.Next());
                     if (part || parts.CheckEnd().ok()) return part;
                     TICKWELL_ASSIGN_OR_RETURN(const auto piece, pieces());
                     if (!piece) return stored::Damage("the original's snapshot is cut short");
                     TICKWELL_RETURN_IF_ERROR(parts.Feed(*piece));
                   }
                 });
}

}  // namespace tickwell::host
