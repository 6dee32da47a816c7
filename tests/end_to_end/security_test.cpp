#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "end_to_end/certificates.h"
#include "end_to_end/outside.h"
#include "end_to_end/run_tickwell.h"
#include "support/messages.h"
#include "support/scratch_directory.h"
#include "support/status_matchers.h"
#include "tickwell/client.h"

namespace tickwell {
namespace {

using testing::HasSubstr;
using testing::Not;

class Tokens : public testing::Test {
 protected:
  static constexpr const char* kReader = "secret-of-the-reader";
  static constexpr const char* kWriter = "secret-of-the-writer";
  static constexpr const char* kAdmin = "secret-of-the-admin";
  static constexpr const char* kArena = "secret-of-the-arena";

  ~Tokens() override { EXPECT_THAT(server_.err(), Not(HasSubstr("secret-"))); }

  std::string WriteTokens(const std::string& text) const {
    std::ofstream(scratch_ / "tokens") << text;
    return scratch_ / "tokens";
  }

  Client As(const std::string& token) const {
    return Client({.address = server_.address(), .token = token});
  }

  static std::vector<const google::protobuf::MethodDescriptor*> AllMethods() {
    std::vector<const google::protobuf::MethodDescriptor*> methods;
    for (const char* name :
         {"tickwell.v1.TickwellService", "grpc.reflection.v1alpha.ServerReflection"}) {
      const auto* service =
          google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(name);
      for (int i = 0; i < service->method_count(); ++i) methods.push_back(service->method(i));
    }
    return methods;
  }

  // With an empty request, which is about the world `default`.
  grpc::StatusCode Try(const google::protobuf::MethodDescriptor* method,
                       const std::string& token) const {
    return CallAnyMethod(
        server_, fmt::format("/{}/{}", method->service()->full_name(), method->name()), "", token);
  }

  ScratchDirectory scratch_;
  ServerProcess server_{{"--config", "config/minimal.yaml", "--http", "127.0.0.1:0", "--log-level",
                         "debug", "--tokens",
                         WriteTokens(fmt::format("read {}\nwrite {}\nadmin {}\nadmin {} arena\n",
                                                 kReader, kWriter, kAdmin, kArena))}};
};

TEST_F(Tokens, EveryMethodInTheDescriptorsNeedsItsRole) {
  const std::vector<std::string> tokens = {kReader, kWriter, kAdmin};
  const std::map<std::string, std::size_t> unless_write = {
      {"ListWorlds", 0},  {"GetWorld", 0},    {"GetEntities", 0},   {"Query", 0},
      {"Survey", 0},      {"Forecast", 0},    {"ListScheduled", 0}, {"ListEvents", 0},
      {"WatchArea", 0},   {"WatchAreas", 0},  {"ListNodes", 0},     {"MigrateWorld", 2},
      {"Watch", 0},       {"Snapshot", 0},    {"Record", 0},        {"ServerReflectionInfo", 0},
      {"CreateWorld", 2}, {"DeleteWorld", 2}, {"UpdateConfig", 2},  {"Restore", 2},
      {"ForkWorld", 2}};
  for (const auto* method : AllMethods()) {
    SCOPED_TRACE(method->name());
    EXPECT_EQ(Try(method, ""), grpc::UNAUTHENTICATED);
    EXPECT_EQ(Try(method, "secret-of-a-stranger"), grpc::UNAUTHENTICATED);
    const std::string name(method->name());
    const std::size_t least = unless_write.contains(name) ? unless_write.at(name) : 1;
    for (std::size_t role = 0; role < tokens.size(); ++role) {
      const grpc::StatusCode code = Try(method, tokens[role]);
      EXPECT_THAT(code, Not(testing::AnyOf(grpc::UNAUTHENTICATED, grpc::UNIMPLEMENTED)));
      EXPECT_EQ(code == grpc::PERMISSION_DENIED, role < least) << role;
    }
  }
}

TEST_F(Tokens, AConfinedTokenSeesAndReachesOnlyItsWorlds) {
  for (const auto* method : AllMethods()) {
    const bool names_world = method->input_type()->FindFieldByName("world") != nullptr;
    EXPECT_EQ(Try(method, kArena) == grpc::PERMISSION_DENIED, names_world) << method->name();
  }
  const Client arena = As(kArena);
  Must(arena.CreateWorld(FromJson<v1::CreateWorldRequest>("{world: 'arena', config: {}}")));
  EXPECT_EQ(Must(arena.ListWorlds({})).worlds_size(), 1);
  EXPECT_THAT(
      arena.ForkWorld(FromJson<v1::ForkWorldRequest>("{world: 'arena', new_world: 'other'}")),
      IsRefused(StatusCode::kPermissionDenied, "`other`"));
}

TEST_F(Tokens, OnlyHealthAndTheInspectorsFilesAreOpen) {
  EXPECT_EQ(CallAnyMethod(server_, "/grpc.health.v1.Health/Check", ""), grpc::OK);
  for (const char* path : {"/healthz", "/readyz", "/", "/main.js"})
    EXPECT_EQ(Curl(server_.url() + path).status, 200);
  for (const char* path : {"/inspector/access", "/v1/ListWorlds", "/metrics", "/anything"})
    EXPECT_EQ(Curl(server_.url() + path).status, 401) << path;
  EXPECT_EQ(Curl(server_.url() + "/metrics", {"--oauth2-bearer", kReader}).status, 200);
  EXPECT_EQ(Curl(server_.url() + "/metrics", {"--oauth2-bearer", kArena}).status, 403);
}

TEST_F(Tokens, HttpTakesOneAsAPasswordAndIsConfinedByIt) {
  const auto as = [](const char* token) {
    return std::vector<std::string>{"--user", std::string("anyone:") + token};
  };
  EXPECT_EQ(Curl(server_.url() + "/v1/GetWorld", as("secret-of-a-stranger")).status, 401);
  EXPECT_EQ(Curl(server_.url() + "/v1/GetWorld", as(kReader)).status, 200);
  EXPECT_EQ(Curl(server_.url() + "/v1/GetWorld", as(kArena)).status, 403);
}

TEST_F(Tokens, HangUpReloadsThemAndEndsTheWatchOfOneThatIsGone) {
  WriteTokens("secret-in-the-wrong-place admin");
  server_.Signal(SIGHUP);
  EXPECT_THAT(server_.AwaitLog("stay as they were"), HasSubstr("line 1"));

  const auto revoke = [&](const v1::WatchResponse& /*message*/) {
    WriteTokens("read secret-of-the-successor");
    server_.Signal(SIGHUP);
    server_.AwaitLog("reloaded");
    return true;
  };
  bool is_first = true;
  EXPECT_THAT(As(kReader).Watch(FromJson<v1::WatchRequest>("{progress_interval: '0.01s'}"),
                                [&](const auto& message) {
                                  return !std::exchange(is_first, false) || revoke(message);
                                }),
              IsRefused(StatusCode::kUnauthenticated));
  EXPECT_FALSE(is_first);
  Must(As("secret-of-the-successor").GetWorld({}));
}

TEST_F(Tokens, TheCommandLineTakesOneFromAFlagOrAFile) {
  const std::string status = "status --server " + server_.address();
  EXPECT_THAT(RunTickwell(status, 5), HasSubstr("needs a token"));
  RunTickwell(status + " --token " + kReader);
  std::ofstream(scratch_ / "token") << "\xef\xbb\xbf" << kReader << "\r\n";
  RunTickwell(status + " --token-file " + scratch_ / "token");
  EXPECT_THAT(As("two words").GetWorld({}), IsInvalid("token"));
}

TEST(Security, ListeningBeyondLoopbackNeedsAuthenticationOrAFlag) {
  for (const std::string flag : {"listen", "http"}) {
    Process server("tickwell-server", {"--in-memory", "--" + flag, "0.0.0.0:0"},
                   {"TICKWELL_LISTEN=127.0.0.1:0"});
    EXPECT_EQ(server.Wait(), 1);
    EXPECT_THAT(server.err(), HasSubstr("--allow-unauthenticated"));
  }
  // It gets past that check, and stops at the next before it listens.
  Process allowed("tickwell-server",
                  {"--listen", "0.0.0.0:0", "--allow-unauthenticated", "--config", "missing"});
  EXPECT_EQ(allowed.Wait(), 1);
  EXPECT_THAT(allowed.err(), HasSubstr("world file"));
}

class Tls : public testing::Test {
 protected:
  Tls() {
    for (const char* name : {"ca", "stranger"}) MakeCertificate(scratch_ / name);
    for (const char* name : {"server", "client"}) MakeCertificate(scratch_ / name, scratch_ / "ca");
  }

  std::string Identity(const std::string& name) const {
    return fmt::format(" --client-cert {0}.pem --client-key {0}.key", scratch_ / name);
  }

  ScratchDirectory scratch_;
  const std::string ca_ = scratch_ / "ca.pem";
  std::vector<std::string> flags_ = {"--http",     "127.0.0.1:0",
                                     "--tls-cert", scratch_ / "server.pem",
                                     "--tls-key",  scratch_ / "server.key"};
};

TEST_F(Tls, CoversBothPorts) {
  ServerProcess server(flags_);
  const std::string worlds = "worlds --server " + server.address();
  RunTickwell(worlds + " --tls-ca " + ca_);
  EXPECT_THAT(RunTickwell(worlds, 3), HasSubstr("TLS"));
  EXPECT_THAT(RunTickwell(worlds + " --tls-ca " + scratch_ / "stranger.pem", 3),
              HasSubstr("certificates"));
  EXPECT_THAT(server.url(), testing::StartsWith("https://"));
  EXPECT_EQ(Curl(server.url() + "/metrics", {"--cacert", ca_}).status, 200);
}

TEST_F(Tls, MutualNeedsACertificateFromTheCaForAllButHttpHealth) {
  flags_.insert(flags_.end(), {"--tls-client-ca", ca_});
  ServerProcess server(flags_);
  const std::string worlds = "worlds --server " + server.address() + " --tls-ca " + ca_;
  RunTickwell(worlds + Identity("client"));
  RunTickwell(worlds + Identity("stranger"), 3);
  RunTickwell(worlds, 3);

  const auto metrics_as = [&](const std::string& name) {
    return Curl(server.url() + "/metrics", {"--cacert", ca_, "--cert", scratch_ / name + ".pem",
                                            "--key", scratch_ / name + ".key"})
        .status;
  };
  EXPECT_EQ(metrics_as("client"), 200);
  EXPECT_EQ(metrics_as("stranger"), 0);
  EXPECT_EQ(Curl(server.url() + "/metrics", {"--cacert", ca_}).status, 403);
  EXPECT_EQ(Curl(server.url() + "/readyz", {"--cacert", ca_}).status, 200);
}

TEST_F(Tls, AKeyOfAnotherCertificateIsNamed) {
  Process server("tickwell-server",
                 {"--listen", "127.0.0.1:0", "--tls-cert", scratch_ / "server.pem", "--tls-key",
                  scratch_ / "client.key"});
  EXPECT_EQ(server.Wait(), 1);
  EXPECT_THAT(server.err(), HasSubstr("not the certificate's key"));
}

TEST_F(Tls, ARenewedCertificateIsTakenUpAndHalfOfOneIsNot) {
  ServerProcess server(flags_);
  const auto expect_signed_by = [&](const std::string& ca) {
    RunTickwell("worlds --server " + server.address() + " --tls-ca " + ca);
    EXPECT_EQ(Curl(server.url() + "/metrics", {"--cacert", ca}).status, 200);
  };
  MakeCertificate(scratch_ / "renewed", scratch_ / "stranger");
  std::filesystem::rename(scratch_ / "renewed.pem", scratch_ / "server.pem");
  server.AwaitLog("the certificates stay as they were");
  expect_signed_by(ca_);

  std::filesystem::rename(scratch_ / "renewed.key", scratch_ / "server.key");
  server.AwaitLog("reloaded the certificates");
  expect_signed_by(scratch_ / "stranger.pem");
}

}  // namespace
}  // namespace tickwell
