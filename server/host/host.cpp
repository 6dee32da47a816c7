#include "host/host.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <cctype>
#include <cstddef>
#include <utility>

#include "engine/create_world.h"
#include "engine/names.h"
#include "host/hosted_world.h"
#include "host/watch/watch_stream.h"
#include "wire/config.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMaxWorlds = 10'000;
constexpr std::size_t kMaxWorldNameBytes = 64;

std::string NameOrDefault(const std::string& name) { return name.empty() ? "default" : name; }

Status Stopping() { return {StatusCode::kUnavailable, "the server is stopping; try again later"}; }

// Names this plain are safe in a log line, a URL and a file name.
Status CheckWorldName(const std::string& name) {
  const auto is_alphanumeric = [](unsigned char c) { return c < 0x80 && std::isalnum(c) != 0; };
  const auto is_allowed = [&](unsigned char c) {
    return is_alphanumeric(c) || c == '-' || c == '_' || c == '.';
  };
  if (name.size() <= kMaxWorldNameBytes && is_alphanumeric(static_cast<unsigned char>(name[0])) &&
      std::ranges::all_of(name, is_allowed)) {
    return {};
  }
  return InvalidArgument(
      "world: {} is no usable name; use up to {} letters (A to Z), digits, `-`, `_` and `.`, and "
      "start with a letter or digit",
      Quoted(name), kMaxWorldNameBytes);
}

}  // namespace

Host::Host(boost::asio::io_context& io, WallClock& clock, ParallelFor parallel_for)
    : io_(io), clock_(clock), parallel_for_(std::move(parallel_for)) {}

void Host::CreateWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response,
                       Done done) {
  // Spawning the starting entities takes a while, so not on the caller's thread.
  boost::asio::post(io_, [this, &request, &response, done = std::move(done)] {
    done(MakeWorld(request, response));
  });
}

void Host::DeleteWorld(const v1::DeleteWorldRequest& request, v1::DeleteWorldResponse& response,
                       Done done) {
  const std::string name = NameOrDefault(request.world());
  std::unique_lock lock(mutex_);
  const std::optional<Status> earlier =
      lifetime_requests_.Recall(request.request_id(), request, response);
  const auto found = Find(name);
  if (earlier || !found.ok()) {
    lock.unlock();
    done(earlier.value_or(found.status()));
    return;
  }
  worlds_.erase(name);
  *response.mutable_header() = (*found)->Summary().header();
  lifetime_requests_.Remember(request.request_id(), request, {}, response);
  lock.unlock();
  spdlog::info("deleted world {}", name);
  (*found)->Close(Refusal(StatusCode::kNotFound, "world: {} has been deleted", Quoted(name)),
                  [done = std::move(done)] { done({}); });
}

v1::ListWorldsResponse Host::ListWorlds() const {
  v1::ListWorldsResponse response;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, world] : worlds_) *response.add_worlds() = world->Summary();
  return response;
}

void Host::Submit(const std::string& world, Job job, Done done) {
  std::unique_lock lock(mutex_);
  const auto found = Find(NameOrDefault(world));
  lock.unlock();
  if (found.ok()) {
    (*found)->Submit(std::move(job), std::move(done));
  } else {
    done(found.status());
  }
}

Result<std::shared_ptr<WatchStream>> Host::Watch(const v1::WatchRequest& request) {
  std::unique_lock lock(mutex_);
  TICKWELL_ASSIGN_OR_RETURN(const auto world, Find(NameOrDefault(request.world())));
  lock.unlock();
  return std::make_shared<WatchStream>(world, request, clock_);
}

void Host::Stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  for (const auto& [name, world] : std::exchange(worlds_, {})) world->Close(Stopping(), [] {});
}

Status Host::MakeWorld(const v1::CreateWorldRequest& request, v1::CreateWorldResponse& response) {
  const std::string name = NameOrDefault(request.world());
  const v1::WorldConfig& config = request.config();
  TICKWELL_RETURN_IF_ERROR(CheckWorldName(name));
  if (!request.has_config())
    return InvalidArgument("config: is missing; describe the world to make");
  std::unique_lock lock(mutex_);
  if (const auto outcome = OutcomeWithoutCreating(request, response)) return *outcome;
  lock.unlock();

  Problems problems;
  TICKWELL_ASSIGN_OR_RETURN(World world,
                            tickwell::CreateWorld(wire::ToConfig(config, problems), problems,
                                                  {.workers = {parallel_for_}}));
  WorldState state{.name = name,
                   .world = std::move(world),
                   .config = config,
                   .warnings = problems.Warnings(),
                   .pace = {ClockOf(config)},
                   .meter = FrameMeter(clock_)};
  *response.mutable_header() = state.Header();
  response.mutable_warnings()->Add(state.warnings.begin(), state.warnings.end());
  const std::size_t entity_count = state.world.entities.size();
  const auto hosted = std::make_shared<HostedWorld>(std::move(state), io_, clock_);

  lock.lock();
  // Another call may have taken the name meanwhile.
  if (const auto outcome = OutcomeWithoutCreating(request, response)) return *outcome;
  lifetime_requests_.Remember(request.request_id(), request, {}, response);
  worlds_.emplace(name, hosted);
  hosted->Start();
  lock.unlock();

  spdlog::info("created world {} with {} entities", name, entity_count);
  for (const std::string& warning : response.warnings())
    spdlog::warn("world {}: {}", name, warning);
  return {};
}

std::optional<Status> Host::OutcomeWithoutCreating(const v1::CreateWorldRequest& request,
                                                   v1::CreateWorldResponse& response) {
  const std::string name = NameOrDefault(request.world());
  if (is_stopped_) return Stopping();
  if (auto earlier = lifetime_requests_.Recall(request.request_id(), request, response))
    return earlier;
  if (worlds_.contains(name)) {
    return Refusal(StatusCode::kAlreadyExists,
                   "world: the name {} is taken; choose another, or delete that world",
                   Quoted(name));
  }
  if (worlds_.size() >= kMaxWorlds) {
    return ResourceExhausted("world: the server has its limit of {} worlds; delete one",
                             kMaxWorlds);
  }
  return std::nullopt;
}

Result<std::shared_ptr<HostedWorld>> Host::Find(const std::string& name) const {
  if (is_stopped_) return Stopping();
  if (const auto found = worlds_.find(name); found != worlds_.end()) return found->second;
  return Refusal(StatusCode::kNotFound,
                 "world: there is no world {}; create it, or list the worlds for their names",
                 Quoted(name));
}

}  // namespace tickwell::host
