#include "program/default_world.h"

#include <google/protobuf/util/message_differencer.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <vector>

#include "calls/job.h"
#include "host/await.h"

namespace tickwell {
namespace {

using google::protobuf::util::MessageDifferencer;
using host::Await;

Status CreateDefaultWorld(host::Host& host, const v1::WorldConfig& config) {
  v1::CreateWorldRequest request;
  v1::CreateWorldResponse response;
  *request.mutable_config() = config;
  return Await([&](const host::Done& done) { host.CreateWorld(request, response, done); });
}

bool StartsAlike(const v1::WorldConfig& a, const v1::WorldConfig& b) {
  const auto are_equal = [](const auto& x, const auto& y) {
    return MessageDifferencer::Equals(x, y);
  };
  return std::ranges::equal(a.entities(), b.entities(), are_equal) &&
         std::ranges::equal(a.viewers(), b.viewers(), are_equal);
}

Status UpdateDefaultWorld(host::Host& host, const v1::WorldConfig& config) {
  v1::UpdateConfigRequest request;
  v1::UpdateConfigResponse response;
  *request.mutable_config() = config;
  bool starts_alike = true;
  const calls::Job update = [&](calls::WorldState& state) {
    if (MessageDifferencer::Equals(state.config, config)) return Status();
    starts_alike = StartsAlike(state.config, config);
    return calls::JobFor(request, response)(state);
  };
  TICKWELL_RETURN_IF_ERROR(Await([&](const host::Done& done) { host.Submit("", update, done); }));
  for (const std::string& change : response.changes()) spdlog::info("world default: {}", change);
  if (!starts_alike) {
    spdlog::warn(
        "world default: it keeps its entities and viewers, though --config starts with others; "
        "delete the world to start afresh");
  }
  return {};
}

// The host logs the warnings about the config. The rest are about how the file is written.
void LogSpellingWarnings(host::Host& host, const worldfile::WorldFile& file,
                         const std::string& path) {
  std::vector<std::string> logged;
  const calls::Job read = [&](const calls::WorldState& state) {
    logged = state.warnings;
    return Status();
  };
  if (!Await([&](const host::Done& done) { host.Submit("", read, done); }).ok()) return;
  for (const auto& warning : file.diagnostics) {
    if (std::ranges::count(logged, warning.message) == 0)
      spdlog::warn("{}", warning.ToString(path));
  }
}

}  // namespace

Result<worldfile::WorldFile> LoadDefaultWorldFile(const std::string& path) {
  worldfile::WorldFile file = worldfile::LoadWorldFile(path);
  if (file.config) return file;
  for (const auto& diagnostic : file.diagnostics) spdlog::error("{}", diagnostic.ToString(path));
  return InvalidArgument("the world file of --config is not usable");
}

Status SetUpDefaultWorld(host::Host& host, const worldfile::WorldFile& file,
                         const std::string& path) {
  Status outcome = UpdateDefaultWorld(host, *file.config);
  if (outcome.code() == StatusCode::kNotFound) {
    outcome = CreateDefaultWorld(host, *file.config);
  } else if (outcome.code() == StatusCode::kDataLoss) {
    // The other worlds can still be served.
    spdlog::error("--config is not applied, since the world default is closed");
    return {};
  } else if (!outcome.ok()) {
    return Refusal(
        outcome.code(),
        "the stored world default cannot take the config in {}:\n{}\nThe world is as it "
        "was. Start without --config to reload or delete it, or choose another --data-dir",
        path, outcome.message());
  }
  LogSpellingWarnings(host, file, path);
  return outcome;
}

}  // namespace tickwell
