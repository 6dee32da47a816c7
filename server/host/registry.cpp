#include "host/registry.h"

#include <cstddef>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/engine.h"
#include "host/hosted_world.h"
#include "host/log.h"
#include "host/open_world.h"
#include "journal/snapshot.h"

namespace tickwell::host {
namespace {

Status Stopping() { return {StatusCode::kUnavailable, "the server is stopping; try again later"}; }

Status Replaced(const std::string& name) {
  return Refusal(StatusCode::kUnavailable, "world {} was opened anew meanwhile; try again",
                 Quoted(name));
}

Status DiskRefusal(const char* action, const std::string& name, const Status& failure) {
  if (failure.ok()) return failure;
  return Refusal(CodeForCaller(failure), "world {} could not be {}: {}", Quoted(name), action,
                 failure.message());
}

}  // namespace

std::string NameOrDefault(const std::string& name) { return name.empty() ? "default" : name; }

Registry::Registry(const Context& context) : context_(context) {
  if (context.storage) request_file_.emplace(*context.storage->directory);
}

Result<std::shared_ptr<HostedWorld>> Registry::Find(const std::string& name) const {
  const std::scoped_lock lock(worlds_mutex_);
  if (is_stopped_) return Stopping();
  if (const auto found = worlds_.find(NameOrDefault(name)); found != worlds_.end())
    return found->second;
  return Refusal(StatusCode::kNotFound,
                 "world: there is no world {}; create it, or list the worlds for their names",
                 Quoted(NameOrDefault(name)));
}

v1::ListWorldsResponse Registry::List() const {
  v1::ListWorldsResponse response;
  const std::scoped_lock lock(worlds_mutex_);
  for (const auto& [name, world] : worlds_) *response.add_worlds() = world->listing().Get();
  return response;
}

std::vector<WorldUsage> Registry::Usage() const {
  std::vector<WorldUsage> usage;
  const std::scoped_lock lock(worlds_mutex_);
  usage.reserve(worlds_.size());
  for (const auto& [name, world] : worlds_) usage.push_back(world->listing().GetUsage());
  return usage;
}

void Registry::StartClocks() {
  const std::scoped_lock lock(worlds_mutex_);
  are_clocks_started_ = true;
  for (const auto& [name, world] : worlds_) world->StartClock();
}

void Registry::Stop(std::function<void()> on_stopped) {
  // Its deleter runs when the last world has let go of it.
  const std::shared_ptr<void> stopping(
      nullptr, [on_stopped = std::move(on_stopped)](void*) { on_stopped(); });
  // A world that is just coming or going must have done so before the files count as at rest.
  const std::scoped_lock lifetime_lock(lifetime_mutex_);
  const std::scoped_lock lock(worlds_mutex_);
  is_stopped_ = true;
  for (const auto& [name, world] : std::exchange(worlds_, {}))
    world->Close(Stopping(), [stopping] {});
}

Status Registry::OpenStoredWorlds() {
  if (!context_.storage) return {};
  const std::scoped_lock lock(lifetime_mutex_);
  if (const Status loaded = request_file_->Load(requests_); !loaded.ok()) {
    if (loaded.code() == StatusCode::kUnavailable) return loaded;
    // Stop using the file, since rewriting it would hide the damage.
    request_file_.reset();
    Log().error(
        "the ids of calls that make and delete worlds are not stored: {}; stop the server and run "
        "`tickwell check {}`",
        loaded.message(), context_.storage->directory->path());
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto names, context_.storage->directory->WorldNames());
  const auto open = [&](std::size_t i) {
    Insert(names[i], HostedWorld::Start(context_, names[i], OpenStoredWorld(context_, names[i])));
  };
  if (context_.parallel_for) {
    context_.parallel_for(names.size(), open);
  } else {
    for (std::size_t i = 0; i < names.size(); ++i) open(i);
  }
  return {};
}

std::shared_ptr<void> Registry::AwaitEarlierTry(const std::string& request_id) {
  if (request_id.empty()) return nullptr;
  std::unique_lock lock(lifetime_mutex_);
  try_ended_.wait(lock, [&] { return ids_under_way_.insert(request_id).second; });
  return {nullptr, [this, request_id](void*) {
            const std::scoped_lock ending(lifetime_mutex_);
            ids_under_way_.erase(request_id);
            try_ended_.notify_all();
          }};
}

std::optional<Status> Registry::CachedOrRefused(const CreateOrDeleteCall& call) {
  const std::scoped_lock lock(lifetime_mutex_);
  return CheckAdding(call);
}

Status Registry::Add(const CreateOrDeleteCall& call, calls::WorldState state) {
  state.name = call.world;
  // A new world is newer than the server's --config, so the file counts as already applied.
  state.config_file = context_.config_file;
  std::optional<journal::WorldFolder> staged;
  if (context_.storage) {
    const auto written = context_.storage->directory->Stage(
        journal::TakeImage(state, journal::Scope::kWithEventsAndRequests, context_.Date()));
    TICKWELL_RETURN_IF_ERROR(DiskRefusal("stored", call.world, written.status()));
    staged = *written;
  }

  const std::scoped_lock lock(lifetime_mutex_);
  // Another call may have taken the name meanwhile.
  std::optional<Status> outcome = CheckAdding(call);
  if (staged && !outcome) {
    Status installed = SavePendingRequest(call, /*deletes=*/false);
    if (installed.ok()) installed = context_.storage->directory->Install(*staged, call.world);
    if (!installed.ok()) outcome = DiskRefusal("stored", call.world, installed);
  }
  if (outcome) {
    if (staged) context_.storage->directory->Discard(*staged);
    return *outcome;
  }
  Remember(call);
  const auto world =
      HostedWorld::Start(context_, call.world, OpenNewWorld(context_, std::move(state)));
  Insert(call.world, world);
  return {};
}

void Registry::Delete(const v1::DeleteWorldRequest& request, v1::DeleteWorldResponse& response,
                      Done done) {
  const CreateOrDeleteCall call{NameOrDefault(request.world()), request.request_id(), request,
                                response};
  std::unique_lock lock(lifetime_mutex_);
  const std::optional<Status> earlier = requests_.Recall(call.request_id, request, response);
  const auto found = Find(call.world);
  lock.unlock();
  if (earlier || !found.ok()) {
    done(earlier.value_or(found.status()));
    return;
  }
  // The world's other calls wait, so that none hears of the deletion before it is durable.
  (*found)->Suspend([this, call, &response, world = *found, done = std::move(done)] {
    *response.mutable_header() = world->listing().Get().header();
    context_.background([this, call, world, done] { done(RemoveSuspended(call, world)); });
  });
}

Status Registry::RemoveSuspended(const CreateOrDeleteCall& call,
                                 const std::shared_ptr<HostedWorld>& world) {
  const Status gone =
      Refusal(StatusCode::kNotFound, "world: {} has been deleted", Quoted(call.world));
  const std::scoped_lock lock(lifetime_mutex_);
  // Another call may have deleted it meanwhile, or failed to and opened it again.
  if (const auto present = Find(call.world); !present.ok() || *present != world) {
    return requests_.Recall(call.request_id, call.request, call.response)
        .value_or(present.ok() ? Replaced(call.world) : present.status());
  }

  Status removed;
  if (context_.storage) {
    // Deleting a world is how to make room on a full disk, so that must not stop it.
    removed = SavePendingRequest(call, /*deletes=*/true);
    if (removed.ok() || removed.code() == StatusCode::kResourceExhausted)
      removed = context_.storage->directory->Remove(call.world);
    removed = DiskRefusal("deleted", call.world, removed);
  }
  world->Close(removed.ok() ? gone : removed, [] {});
  if (!removed.ok()) {
    Reopen(call.world, removed);
    return removed;
  }
  Remember(call);
  Log().info("deleted world {}", call.world);
  const std::scoped_lock worlds_lock(worlds_mutex_);
  worlds_.erase(call.world);
  return {};
}

std::optional<Status> Registry::CheckAdding(const CreateOrDeleteCall& call) {
  TICKWELL_RETURN_IF_ERROR(journal::CheckWorldName(call.world));
  if (auto earlier = requests_.Recall(call.request_id, call.request, call.response)) return earlier;
  const std::scoped_lock lock(worlds_mutex_);
  if (is_stopped_) return Stopping();
  if (worlds_.contains(call.world)) {
    return Refusal(StatusCode::kAlreadyExists,
                   "world: the name {} is taken; choose another, or delete that world",
                   Quoted(call.world));
  }
  TICKWELL_RETURN_IF_ERROR(
      context_.limits.Check(&calls::Limits::worlds, worlds_.size() + 1, "world"));
  return std::nullopt;
}

Status Registry::SavePendingRequest(const CreateOrDeleteCall& call, bool deletes) {
  if (!request_file_) return {};
  if (request_file_->is_in_doubt()) TICKWELL_RETURN_IF_ERROR(request_file_->SaveAll(requests_));
  if (call.request_id.empty()) return {};
  v1::RememberedRequest entry =
      calls::IdempotencyCache::EntryFor(call.request_id, call.request, {}, call.response);
  *(deletes ? entry.mutable_deletes() : entry.mutable_makes()) = call.world;
  return request_file_->SavePending(requests_, entry);
}

void Registry::Remember(const CreateOrDeleteCall& call) {
  requests_.Remember(call.request_id, call.request, {}, call.response);
  requests_.Expire(context_.clock.Now(), context_.request_id_lifetime);
  if (!request_file_ || call.request_id.empty()) return;
  // The call itself is stored, so it can't be refused any more.
  if (const Status saved = request_file_->SaveNewest(requests_); !saved.ok())
    Log().error("the request id {} is not stored: {}", Quoted(call.request_id), saved.message());
}

// It starts closed, and opens by itself if its files are still there.
void Registry::Reopen(const std::string& name, const Status& failure) {
  const auto world = HostedWorld::Start(context_, name, failure);
  const std::scoped_lock lock(worlds_mutex_);
  worlds_[name] = world;
  if (are_clocks_started_) world->StartClock();
}

void Registry::Insert(const std::string& name, const std::shared_ptr<HostedWorld>& world) {
  const std::scoped_lock lock(worlds_mutex_);
  if (is_stopped_) {
    world->Close(Stopping(), [] {});
  } else {
    worlds_.emplace(name, world);
    if (are_clocks_started_) world->StartClock();
  }
}

}  // namespace tickwell::host
