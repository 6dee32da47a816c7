#include "program/flags.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/refusals.h"
#include "compat/command_line.h"
#include "engine/types.h"
#include "host/machine.h"
#include "web/browser_rules.h"
#include "wire/values.h"
#include "worldfile/scalars.h"
#include "worldfile/text_file.h"

namespace tickwell {
namespace {

CLI::Option* AddText(CLI::App& app, const char* name, const char* type, std::string& text,
                     const char* description) {
  return app.add_option(name, text, description)
      ->type_name(type)
      ->check([](const std::string& given) { return given.empty() ? "the value is empty" : ""; })
      ->capture_default_str();
}

// CLI11 would wrap a negative number around to a huge unsigned one.
CLI::Validator RefuseNegative() {
  return {[](const std::string& text) {
            return text.find('-') == std::string::npos ? "" : "the value is negative";
          },
          ""};
}

CLI::Option* AddSize(CLI::App& app, const char* name, std::uint64_t& bytes,
                     const std::string& description) {
  return app.add_option(name, bytes, description)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      // CLI11 runs the last of these first.
      ->transform(RefuseNegative())
      ->check([](const std::string& size) {
        return size.size() > 15 ? "the size is out of range" : "";
      })
      ->type_name("SIZE")
      ->default_str(std::to_string(bytes >> 20) + "MiB");
}

void AddDuration(CLI::App& app, const char* name, std::chrono::microseconds& duration,
                 const char* description) {
  const auto set = [name, &duration](const std::string& text) {
    const auto parsed = worldfile::ParseDuration(text);
    if (!parsed.ok()) throw CLI::ValidationError(name, parsed.status().message());
    duration = std::chrono::microseconds(wire::ToMicros(*parsed));
    if (duration.count() <= 0 || duration > std::chrono::years(1))
      throw CLI::ValidationError(name, "use more than 0s, and up to a year");
  };
  app.add_option_function<std::string>(name, set, description)
      ->type_name("DURATION")
      ->default_str(fmt::format("{}s", duration / std::chrono::seconds(1)));
}

void AddGeneralFlags(CLI::App& app, Flags& flags) {
  AddText(app, "--listen", "HOST:PORT", flags.listen,
          "The address to serve gRPC on. Port 0 takes a free one.");
  AddText(app, "--http", "HOST:PORT|off", flags.http,
          "The address of calls over HTTP, the inspector, metrics and health. With --listen, the "
          "default is off.");
  AddText(app, "--config", "FILE", flags.config_file, "The world file of the world `default`.");
  flags.threads = host::CoresOfMachine();
  app.add_option("--threads", flags.threads, "Threads for the worlds. They never change a result.")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""))
      ->capture_default_str();
  AddDuration(app, "--drain-timeout", flags.drain_timeout,
              "How long calls may take to end after SIGTERM.");
  AddText(app, "--log-format", "text|json", flags.log_format,
          "The form of the log, on standard error.")
      ->check(CLI::IsMember({"text", "json"}).description(""));
  AddText(app, "--log-level", "LEVEL", flags.log_level,
          "The least to log: debug, info, warning or error.")
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}).description(""));
}

void AddStorageFlags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Storage");
  host::StoragePolicy& policy = flags.storage;
  AddText(app, "--data-dir", "DIR", flags.data_directory, "Where to store the worlds.");
  app.add_flag("--in-memory", flags.in_memory, "Store nothing. The worlds end with the server.");
  app.add_option_function<std::string>(
         "--sync", [&](const std::string& mode) { policy.syncs_before_replies = mode == "always"; },
         "When to sync: before each reply, or once a second, which a power loss can take back.")
      ->type_name("always|every-second")
      ->check(CLI::IsMember({"always", "every-second"}).description(""))
      ->default_str("always");
  AddSize(app, "--snapshot-size", policy.snapshot_bytes,
          "Take a snapshot after this much journal.");
  AddDuration(app, "--snapshot-interval", policy.snapshot_interval,
              "Take a snapshot this long after a change.");
  AddSize(app, "--history-size", policy.history_bytes,
          "How much older journal each world keeps for `tickwell record`.");
}

void AddOriginsFlag(CLI::App& app, std::set<std::string>& origins) {
  const auto set = [&origins](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const Result<std::string> origin = web::ParseOrigin(text);
      if (!origin.ok()) throw CLI::ValidationError("--http-origins", origin.status().message());
      origins.insert(*origin);
    }
  };
  app.add_option_function<std::vector<std::string>>(
         "--http-origins", set, "Let pages of these origins call the HTTP port.")
      ->type_name("ORIGIN")
      ->delimiter(',');
}

void AddSecurityFlags(CLI::App& app, Flags& flags) {
  app.option_defaults()->group("Security");
  AddText(app, "--tokens", "FILE", flags.tokens_file,
          "Lines of `read|write|admin TOKEN [WORLD...]`. SIGHUP reloads them.");
  AddText(app, "--tls-cert", "FILE", flags.tls.certificate,
          "The certificate chain for both ports, in PEM. It is reloaded when it changes.");
  AddText(app, "--tls-key", "FILE", flags.tls.key, "Its private key, in PEM.");
  AddText(app, "--tls-client-ca", "FILE", flags.tls.client_ca,
          "Let in only clients with a certificate from this CA.");
  app.add_flag("--allow-unauthenticated", flags.allows_unauthenticated,
               "Listen beyond loopback without --tokens or --tls-client-ca.");
  app.add_flag("--http-writes", flags.allows_http_writes,
               "Let the HTTP port take changes as well as reads.");
  AddOriginsFlag(app, flags.http_origins);
}

void AddClusterFlags(CLI::App& app, ClusterFlags& flags) {
  app.option_defaults()->group("Cluster");
  CLI::Option* etcd = app.add_option("--etcd", flags.etcd,
                                     "Join the cluster that uses this etcd, and shares --data-dir.")
                          ->type_name("HOST:PORT")
                          ->delimiter(',');
  AddText(app, "--advertise", "HOST:PORT", flags.advertise,
          "Where other nodes reach this one, if not at --listen.")
      ->needs(etcd);
  AddText(app, "--tls-ca", "FILE", flags.peer_ca_file, "The CA of other nodes' certificates.");
  AddText(app, "--etcd-prefix", "TEXT", flags.etcd_prefix, "What the cluster's keys start with.")
      ->needs(etcd);
  AddText(app, "--etcd-ca", "FILE", flags.etcd_ca_file,
          "Use TLS to etcd, whose certificate is from this CA.")
      ->needs(etcd);
  AddText(app, "--etcd-cert", "FILE", flags.etcd_certificate_file, "A certificate to show to etcd.")
      ->needs(etcd);
  CLI::Option* user =
      AddText(app, "--etcd-user", "NAME", flags.etcd_user, "Log in to etcd as this user.")
          ->needs(etcd);
  user->needs(AddText(app, "--etcd-password-file", "FILE", flags.etcd_password_file,
                      "The file with that user's password.")
                  ->needs(user));
  AddText(app, "--etcd-key", "FILE", flags.etcd_key_file, "Its private key.")->needs(etcd);
}

void AddLimitFlags(CLI::App& app, calls::Limits& limits) {
  app.option_defaults()->group("Limits");
  limits.memory = std::min(host::MemoryForWorlds(), calls::kNoCeiling);
  for (const calls::LimitInfo& info : calls::AllLimits()) {
    const std::string description = fmt::format("The most {}.", info.what);
    std::uint64_t& limit = limits.*info.field;
    CLI::Option* option = info.is_size ? AddSize(app, info.flag, limit, description)
                                       : app.add_option(info.flag, limit, description)
                                             ->check(RefuseNegative())
                                             ->type_name("N")
                                             ->capture_default_str();
    option->check(CLI::Range(std::uint64_t{1}, info.ceiling).description(""));
  }
}

void AddRetentionFlags(CLI::App& app, Flags& flags) {
  AddDuration(app, "--request-id-lifetime", flags.request_id_lifetime,
              "How long a request id is remembered at least.");
  app.add_option("--kept-events", flags.kept_events,
                 "How many events of each type a world keeps, beyond one for each entity.")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""))
      ->capture_default_str();
}

void AddVariables(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr()) continue;
    std::string name = "TICKWELL_" + option->get_lnames().front();
    for (char& c : name) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
    option->envname(name);
  }
}

// CLI11 can't tell a typed flag from a variable, and a typed one must win. Of two variables, the
// data directory gives way, as an image or a unit sets it for everyone.
void ChooseStorage(const CLI::App& app, std::span<const char* const> words, Flags& flags) {
  const auto is_typed = [&](std::string_view flag) {
    return std::ranges::any_of(words,
                               [&](std::string_view word) { return word.starts_with(flag); });
  };
  if (!flags.in_memory || app.count("--data-dir") == 0) return;
  if (is_typed("--in-memory") && is_typed("--data-dir"))
    throw CLI::ExcludesError("--in-memory", "--data-dir");
  flags.in_memory = !is_typed("--data-dir");
}

// CLI11 takes an empty variable for an unset one, which must not switch protection off.
void RefuseEmptySecrets(const Flags& flags) {
  for (const char* name : {"TICKWELL_TOKENS", "TICKWELL_TLS_CERT", "TICKWELL_TLS_CLIENT_CA"}) {
    const char* value =
        std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet.
    if (value != nullptr && *value == '\0' && !flags.allows_unauthenticated)
      throw CLI::ValidationError(name, "it is empty; name a file, or unset it");
  }
}

Status CheckNodeFlags(const Flags& flags, const api::ListenAddress& listen) {
  if (flags.in_memory)
    return InvalidArgument(
        "--in-memory: a cluster keeps its worlds on a shared volume; give --data-dir");
  if (!flags.storage.syncs_before_replies)
    return InvalidArgument(
        "--sync every-second: a successor sees only what is synced; a cluster needs `always`");
  api::ListenAddress advertised = listen;
  if (!flags.cluster.advertise.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(advertised,
                              api::ParseAddress("--advertise", flags.cluster.advertise));
    if (advertised.port == 0)
      return InvalidArgument("--advertise: port 0 can't be reached; give the real one");
  }
  if (advertised.host != "0.0.0.0" && advertised.host != "[::]") return {};
  return InvalidArgument(
      "--advertise: other nodes can't reach this one at {}; give an address of its own",
      advertised.ToString());
}

// etcd's own flags take URLs.
Status AddEndpoint(std::string text, bool& wants_tls, cluster::Settings& settings) {
  std::erase(text, ' ');
  wants_tls = wants_tls || text.starts_with("https://");
  if (text.starts_with("http://") || text.starts_with("https://"))
    text.erase(0, text.find("//") + 2);
  if (text.ends_with('/')) text.pop_back();
  TICKWELL_ASSIGN_OR_RETURN(const api::ListenAddress address, api::ParseAddress("--etcd", text));
  settings.etcd_endpoints.push_back(address.ToString());
  return {};
}

Result<cluster::Credentials> EtcdCredentialsOf(const ClusterFlags& flags) {
  if (flags.etcd_certificate_file.empty() != flags.etcd_key_file.empty())
    return InvalidArgument("mutual TLS to etcd needs both --etcd-cert and --etcd-key");
  cluster::Credentials credentials;
  TICKWELL_ASSIGN_OR_RETURN(credentials.ca,
                            worldfile::ReadPemFile("--etcd-ca", flags.etcd_ca_file));
  TICKWELL_ASSIGN_OR_RETURN(credentials.certificate,
                            worldfile::ReadPemFile("--etcd-cert", flags.etcd_certificate_file));
  TICKWELL_ASSIGN_OR_RETURN(credentials.key,
                            worldfile::ReadPemFile("--etcd-key", flags.etcd_key_file));
  return credentials;
}

Result<cluster::Login> EtcdLoginOf(const ClusterFlags& flags) {
  if (flags.etcd_user.empty()) return cluster::Login();
  TICKWELL_ASSIGN_OR_RETURN(
      const std::string password,
      worldfile::ReadPasswordFile("--etcd-password-file", flags.etcd_password_file));
  return cluster::Login{flags.etcd_user, password};
}

template <typename T>
std::shared_ptr<api::Reloadable<T>> ToBeLoaded() {
  return std::make_shared<api::Reloadable<T>>(T());
}

}  // namespace

std::optional<int> ParseFlags(int argc, const char* const* argv, Flags& flags) {
  constexpr int kUsageError = 2;
  CLI::App app("Runs worlds of regenerating entities and serves them over gRPC.",
               "tickwell-server");
  compat::KeepFootersAsWritten(app);
  app.footer("Example:\n  tickwell-server --config config/survival.yaml");
  AddGeneralFlags(app, flags);
  AddStorageFlags(app, flags);
  AddSecurityFlags(app, flags);
  AddLimitFlags(app, flags.limits);
  AddRetentionFlags(app, flags);
  AddClusterFlags(app, flags.cluster);
  AddVariables(app);
  app.set_version_flag(
         "--version",
         fmt::format("tickwell-server {}\nformat version {} of journals, snapshots and recordings",
                     TICKWELL_VERSION, kFormatVersion))
      ->group("Options");
  try {
    app.parse(argc, argv);
    compat::CheckVariables(app);
    RefuseEmptySecrets(flags);
    ChooseStorage(app, {argv, argv + argc}, flags);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  // A second server on the machine should need only one flag to keep out of the first one's way.
  if (app.count("--listen") > 0 && app.count("--http") == 0) flags.http = "off";
  if (app.count("--max-queued-size") == 0) {
    // A small server must still take the largest request.
    calls::Limits& limits = flags.limits;
    limits.queued_size =
        std::clamp<std::uint64_t>(limits.memory, 4 * wire::kMaxRequestBytes, limits.queued_size);
  }
  return std::nullopt;
}

Result<cluster::Settings> ClusterSettingsOf(const Flags& flags, const api::ListenAddress& listen,
                                            const api::SharedTls& tls) {
  TICKWELL_RETURN_IF_ERROR(CheckNodeFlags(flags, listen));
  cluster::Settings settings{.etcd_prefix = flags.cluster.etcd_prefix,
                             .drain_timeout = flags.drain_timeout};
  if (!settings.etcd_prefix.ends_with('/')) settings.etcd_prefix += '/';

  bool wants_tls =
      !flags.cluster.etcd_ca_file.empty() || !flags.cluster.etcd_certificate_file.empty();
  for (const std::string& endpoint : flags.cluster.etcd)
    TICKWELL_RETURN_IF_ERROR(AddEndpoint(endpoint, wants_tls, settings));
  if (wants_tls) settings.etcd_tls = ToBeLoaded<cluster::Credentials>();
  if (!flags.cluster.etcd_user.empty()) settings.etcd_login = ToBeLoaded<cluster::Login>();
  if (tls) settings.peer_tls = ToBeLoaded<cluster::Credentials>();
  TICKWELL_RETURN_IF_ERROR(ReloadCredentials(flags, tls, settings));
  return settings;
}

Status ReloadCredentials(const Flags& flags, const api::SharedTls& tls,
                         const cluster::Settings& settings) {
  TICKWELL_ASSIGN_OR_RETURN(const cluster::Credentials for_etcd, EtcdCredentialsOf(flags.cluster));
  TICKWELL_ASSIGN_OR_RETURN(const cluster::Login login, EtcdLoginOf(flags.cluster));
  TICKWELL_ASSIGN_OR_RETURN(const std::string ca,
                            worldfile::ReadPemFile("--tls-ca", flags.cluster.peer_ca_file));
  if (settings.etcd_tls) settings.etcd_tls->Set(for_etcd);
  if (settings.etcd_login) settings.etcd_login->Set(login);
  if (!tls) return {};
  // Towards the others, a node is a client with its own certificate.
  const std::shared_ptr<const api::Tls> own = tls->Get();
  settings.peer_tls->Set({ca.empty() ? own->client_ca : ca, own->certificate, own->key});
  return {};
}

}  // namespace tickwell
