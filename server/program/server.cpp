// Starts, reloads and stops the server's parts, and sets up the default world from --config.
#include "program/server.h"

#include <google/protobuf/util/message_differencer.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "api/host_handlers.h"
#include "api/listener.h"
#include "calls/job.h"
#include "common/refusals.h"
#include "host/context.h"
#include "host/host.h"
#include "program/flags.h"
#include "web/site.h"
#include "worldfile/world_file.h"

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

// Whether the --config file has changed since the world last took it. If not, any difference
// between the two comes from a reload, which must stand.
bool HasChangedSinceApplied(const calls::WorldState& state, const v1::WorldConfig& config) {
  if (MessageDifferencer::Equals(state.config, config)) return false;
  if (!state.config_file) {
    spdlog::warn(
        "world default keeps its config: that differs from --config, and the release that stored "
        "it did not note which is newer; `tickwell reload` applies the file");
    return false;
  }
  if (state.config_file != calls::Fingerprint(config)) return true;
  spdlog::info("world default keeps its reloaded config, since --config has not changed");
  return false;
}

Status UpdateDefaultWorld(host::Host& host, const v1::WorldConfig& config) {
  v1::UpdateConfigRequest request;
  v1::UpdateConfigResponse response;
  *request.mutable_config() = config;
  bool starts_alike = true;
  const calls::Job update = [&](calls::WorldState& state) {
    if (HasChangedSinceApplied(state, config)) {
      starts_alike = StartsAlike(state.config, config);
      TICKWELL_RETURN_IF_ERROR(calls::JobFor(request, response)(state));
    }
    const std::uint64_t fingerprint = calls::Fingerprint(config);
    if (state.config_file == fingerprint || !state.read_only_reason.ok()) return Status();
    state.config_file = fingerprint;
    state.recorder.NoteConfigFile(state.world, fingerprint);
    return Status();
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

// Logs why the file of --config is unusable, if it is.
Result<worldfile::WorldFile> LoadDefaultWorldFile(const std::string& path) {
  worldfile::WorldFile file = worldfile::LoadWorldFile(path);
  if (file.config) return file;
  for (const auto& diagnostic : file.diagnostics) spdlog::error("{}", diagnostic.ToString(path));
  return InvalidArgument("the world file of --config is not usable");
}

// Makes the world `default` from that file, or else gives the stored one its config if the file has
// changed since it last did. A refusal is only logged, unless there is no world to serve. It
// blocks.
Status SetUpDefaultWorld(host::Host& host, const worldfile::WorldFile& file,
                         const std::string& path) {
  Status outcome = UpdateDefaultWorld(host, *file.config);
  if (outcome.code() == StatusCode::kNotFound) outcome = CreateDefaultWorld(host, *file.config);
  if (outcome.ok()) LogSpellingWarnings(host, file, path);
  if (outcome.ok() || host.ListWorlds().worlds().empty()) return outcome;
  spdlog::error("{} is not applied, and the world default stays as it was:\n{}", path,
                outcome.message());
  return {};
}

// These mostly wait for the disk, which gains from having several syncs at once.
constexpr std::size_t kSyncThreads = 8;
// How many long calls can run beyond the threads before other worlds have to wait.
constexpr std::size_t kSpareThreads = 16;

// So that on busy cores, frames and calls do not wait for its tasks. They still get about a tenth.
journal::Executor WithLowPriority(host::WorkerPool& pool) {
  return [post = pool.executor()](std::function<void()> task) {
    post([task = std::move(task)] {
      // On Linux this is for the calling thread alone.
      [[maybe_unused]] static thread_local const int kNiceness = nice(10);
      task();
    });
  };
}

}  // namespace

Server::Server(const Flags& flags, boost::asio::io_context& control)
    : flags_(flags),
      files_(journal::TimedPosixFileSystem(std::bind_front(&web::Metrics::OnSync, &metrics_))),
      workers_(flags.threads, kSpareThreads),
      syncs_(flags.in_memory ? 0 : kSyncThreads),
      snapshots_(flags.in_memory ? 0 : 2),
      background_(2, kSpareThreads),
      clock_(workers_.io()),
      context_{.io = workers_.io(),
               .clock = clock_,
               .parallel_for = workers_.parallel_for(),
               .background = background_.executor(),
               .limits = flags.limits,
               .kept_events = flags.kept_events,
               .request_id_lifetime = flags.request_id_lifetime,
               .on_frame = std::bind_front(&web::Metrics::OnFrame, &metrics_)},
      admission_({.tokens = tokens_,
                  .limits = flags.limits,
                  .memory = context_.memory,
                  .router =
                      [this](api::RequestContext& call) {
                        return node_ ? node_->Route(call) : api::OpenOnHost(*host_, call);
                      },
                  .on_call_ended = std::bind_front(&web::Metrics::OnCallEnded, &metrics_)}),
      rpc_(admission_),
      http_(control) {}

Status Server::Start(const std::stop_token& stop) {
  TICKWELL_RETURN_IF_ERROR(ReadSettings());
  TICKWELL_RETURN_IF_ERROR(MakeHostOrNode());
  // Before recovery, so that a probe can tell a server that is starting from one that is dead.
  if (http_address_) TICKWELL_RETURN_IF_ERROR(ServeHttp());
  if (host_) TICKWELL_RETURN_IF_ERROR(OpenWorlds());
  admission_.Open();
  TICKWELL_ASSIGN_OR_RETURN(const api::ListenAddress address,
                            rpc_->Listen(rpc_address_, tls_, node_ ? node_->cluster_secret() : ""));
  if (node_) TICKWELL_RETURN_IF_ERROR(JoinCluster(address, stop));
  {
    const std::scoped_lock lock(mutex_);
    is_started_ = true;
  }
  PublishReadiness();
  spdlog::info("listening on {}", address.ToString());
  return {};
}

void Server::Stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_started_ = false;
  }
  rpc_->SetServing(false);
  if (node_) node_->HandOverAll();
  admission_.Close();
  admission_.Drain(flags_.drain_timeout);
  if (node_) node_->Stop();
  if (host_)
    std::ignore = host::Await([&](const host::Done& done) { host_->Stop([done] { done({}); }); });
  const auto deadline = std::chrono::steady_clock::now() + rpc::kShutdownGrace;
  rpc_.reset();
  http_.EndCalls(deadline);
  if (node_) node_->AwaitTasks();
  for (host::WorkerPool* pool : {&scraper_, &background_, &snapshots_, &syncs_, &workers_})
    pool->Join();
}

void Server::Reload() {
  ReloadTokens();
  const std::scoped_lock lock(mutex_);
  if (has_settings_) ReloadCertificates();
}

void Server::Refresh() {
  PublishReadiness();
  const std::scoped_lock lock(mutex_);
  if (has_settings_ && TimesOfCertificates() != certificate_times_) ReloadCertificates();
}

void Server::PublishReadiness() {
  const std::scoped_lock lock(mutex_);
  if (!is_started_) return;
  const bool is_ready = CheckReady().ok();
  if (std::exchange(is_ready_, is_ready) != is_ready) rpc_->SetServing(is_ready);
}

void Server::ReloadCertificates() {
  certificate_times_ = TimesOfCertificates();
  if (certificate_times_.empty()) return;
  const Status outcome = [&]() -> Status {
    TICKWELL_ASSIGN_OR_RETURN(std::optional<api::Tls> tls, api::LoadTls(flags_.tls));
    if (tls) tls_->Set(*std::move(tls));
    return cluster_settings_ ? ReloadCredentials(flags_, tls_, *cluster_settings_) : Status();
  }();
  if (outcome.ok()) {
    spdlog::info("reloaded the certificates");
  } else {
    spdlog::error("the certificates stay as they were: {}", outcome.message());
  }
}

std::vector<std::filesystem::file_time_type> Server::TimesOfCertificates() const {
  const ClusterFlags& cluster = flags_.cluster;
  std::vector<std::filesystem::file_time_type> times;
  for (const std::string& path :
       {flags_.tls.certificate, flags_.tls.key, flags_.tls.client_ca, cluster.peer_ca_file,
        cluster.etcd_ca_file, cluster.etcd_certificate_file, cluster.etcd_key_file,
        cluster.etcd_password_file}) {
    std::error_code is_missing;
    if (!path.empty()) times.push_back(std::filesystem::last_write_time(path, is_missing));
  }
  return times;
}

void Server::ReloadTokens() {
  if (flags_.tokens_file.empty()) {
    spdlog::info("there is no --tokens file to reload");
  } else if (const Status loaded = tokens_.LoadFile(flags_.tokens_file); loaded.ok()) {
    spdlog::info("reloaded the tokens");
  } else {
    spdlog::error("the tokens stay as they were: {}", loaded.message());
  }
}

Status Server::ReadSettings() {
  if (!flags_.tokens_file.empty()) TICKWELL_RETURN_IF_ERROR(tokens_.LoadFile(flags_.tokens_file));
  const std::scoped_lock lock(mutex_);
  certificate_times_ = TimesOfCertificates();
  TICKWELL_ASSIGN_OR_RETURN(std::optional<api::Tls> tls, api::LoadTls(flags_.tls));
  if (tls) tls_ = std::make_shared<api::Reloadable<api::Tls>>(*std::move(tls));
  TICKWELL_ASSIGN_OR_RETURN(rpc_address_, CheckAddress("--listen", flags_.listen));
  if (flags_.http != "off") {
    TICKWELL_ASSIGN_OR_RETURN(http_address_, CheckAddress("--http", flags_.http));
  } else if (flags_.allows_http_writes || !flags_.http_origins.empty()) {
    spdlog::warn("--http-writes and --http-origins do nothing without an HTTP port; give --http");
  }
  if (!flags_.config_file.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(default_world_, LoadDefaultWorldFile(flags_.config_file));
    context_.config_file = calls::Fingerprint(*default_world_.config);
  }
  if (!flags_.cluster.etcd.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(cluster_settings_, ClusterSettingsOf(flags_, rpc_address_, tls_));
  }
  has_settings_ = true;
  return {};
}

Result<api::ListenAddress> Server::CheckAddress(const char* flag, const std::string& text) const {
  TICKWELL_ASSIGN_OR_RETURN(const api::ListenAddress address,
                            api::ParseAndCheckAddress(flag, text));
  if (address.is_loopback) return address;
  if (!tokens_.has_tokens() && flags_.tls.client_ca.empty() && !flags_.allows_unauthenticated) {
    return InvalidArgument(
        "{} {}: anyone on the network could use this server; give --tokens or --tls-client-ca, or "
        "else --allow-unauthenticated",
        flag, text);
  }
  if (tokens_.has_tokens() && !tls_)
    spdlog::warn("{} {}: without TLS, tokens cross the network in the clear", flag, text);
  return address;
}

Status Server::MakeHostOrNode() {
  if (!flags_.in_memory)
    context_.storage = {nullptr, flags_.storage, syncs_.executor(), WithLowPriority(snapshots_)};
  if (cluster_settings_) {
    if (const std::size_t most = api::BudgetDescriptors().cluster_worlds;
        most < context_.limits.worlds) {
      spdlog::warn(
          "--max-worlds is lowered to {}, as each takes a file descriptor; raise `ulimit -n`",
          most);
      context_.limits.worlds = most;
    }
    TICKWELL_ASSIGN_OR_RETURN(
        cluster::Volume volume,
        cluster::Volume::Open(*files_, flags_.data_directory, flags_.request_id_lifetime));
    node_.emplace(*cluster_settings_, std::move(volume), context_);
    return {};
  }
  if (context_.storage) {
    TICKWELL_ASSIGN_OR_RETURN(directory_,
                              journal::DataDirectory::Open(*files_, flags_.data_directory));
    spdlog::info("storing worlds in {}", directory_->path());
    context_.storage->directory = directory_.get();
  }
  host_.emplace(context_);
  return {};
}

Status Server::CheckReady() const {
  TICKWELL_RETURN_IF_ERROR(admission_.CheckOpen());
  TICKWELL_RETURN_IF_ERROR(api::CheckRoomForConnection());
  return node_ ? node_->CheckReady() : Status();
}

Status Server::ServeHttp() {
  const web::Site site{.admission = admission_,
                       .context = context_,
                       .metrics = metrics_,
                       .scraper = scraper_.executor(),
                       .usage = [this] { return node_ ? node_->Usage() : host_->Usage(); },
                       .check_ready = [this] { return CheckReady(); },
                       .address = *http_address_,
                       .needs_client_certificate = !flags_.tls.client_ca.empty(),
                       .allows_writes = flags_.allows_http_writes,
                       .origins = flags_.http_origins};
  TICKWELL_ASSIGN_OR_RETURN(const api::ListenAddress address,
                            http_.Listen(*http_address_, tls_, site));
  spdlog::info("serving the inspector at {}://{}", tls_ ? "https" : "http", address.ToString());
  return {};
}

Status Server::OpenWorlds() {
  TICKWELL_RETURN_IF_ERROR(host_->OpenStoredWorlds());
  if (default_world_.config)
    TICKWELL_RETURN_IF_ERROR(SetUpDefaultWorld(*host_, default_world_, flags_.config_file));
  host_->StartClocks();
  return {};
}

Status Server::JoinCluster(const api::ListenAddress& address, const std::stop_token& stop) {
  const std::string& given = flags_.cluster.advertise;
  TICKWELL_ASSIGN_OR_RETURN(const api::ListenAddress advertised,
                            given.empty() ? address : api::ParseAddress("--advertise", given));
  TICKWELL_RETURN_IF_ERROR(node_->Join(advertised.ToString(), stop));
  if (default_world_.config) {
    TICKWELL_RETURN_IF_ERROR(node_->CreateIfAbsent("default", [&](host::Host& host) {
      const Status made = SetUpDefaultWorld(host, default_world_, flags_.config_file);
      if (!made.ok()) spdlog::error("the world default is not made: {}", made.message());
      return Status();
    }));
  }
  node_->StartReconciling([this] { PublishReadiness(); });
  return {};
}

}  // namespace tickwell
