#include <fmt/format.h>
#include <gmock/gmock.h>
#include <grpcpp/create_channel.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>
#include <tuple>

#include "cluster/test_cluster.h"
#include "end_to_end/certificates.h"
#include "end_to_end/run_tickwell.h"
#include "support/await.h"
#include "support/messages.h"
#include "support/status_matchers.h"
#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

std::string On(std::size_t node, const std::string& line, int exit_code = 0) {
  return RunTickwell(line + " --server " + TestCluster::AddressOf(node), exit_code);
}

std::string HashAt(const std::string& address, const std::string& world) {
  const std::string status = RunTickwell("status --hash --server " + address + " --world " + world);
  return status.substr(status.find("hash"));
}

TEST(Cluster, SpreadsWorldsAndAnyNodeTakesAnyCall) {
  TestCluster cluster({});
  cluster.StartNodes();
  for (const char* world : {"a", "b", "c", "d", "e", "f"})
    On(0, std::string("create config/minimal.yaml --world ") + world);
  const v1::ListNodesResponse nodes = Must(TestCluster::ClientOf(1).ListNodes({}));
  EXPECT_THAT(nodes.nodes(), testing::Each(testing::Property(&v1::Node::worlds_size, 2)));
  const v1::ListWorldsResponse worlds = Must(TestCluster::ClientOf(2).ListWorlds({}));
  ASSERT_EQ(worlds.worlds_size(), 6);
  for (const v1::WorldSummary& world : worlds.worlds()) {
    EXPECT_EQ(world.node(), TestCluster::AddressOf(TestCluster::OwnerOf(world.name())));
    EXPECT_EQ(world.problem(), "");
  }

  const ScratchDirectory scratch;
  On(0, "spawn troll --world a --count 300000 --set Health=1..99");
  const std::string hash = HashAt(TestCluster::AddressOf(0), "a");
  for (std::size_t node = 0; node < 3; ++node) {
    On(node, "snapshot --world a --out " + scratch / "a");
    On(0, fmt::format("restore {} --world restored{}", scratch / "a", node));
    On(node, fmt::format("fork forked{} --world a", node));
    for (const char* copy : {"restored", "forked"})
      EXPECT_EQ(HashAt(TestCluster::AddressOf(node), copy + std::to_string(node)), hash);
    EXPECT_THAT(On(node, "create config/minimal.yaml --world b", 1), HasSubstr("taken"));
    EXPECT_THAT(On(node, "restore README.md --world c", 1), HasSubstr("taken"));
    EXPECT_THAT(On(node, "status --world none", 4), HasSubstr("no world `none`"));
    On(node, "status --world ../a", 4);
    On(node, "fork copy --world none", 4);
    EXPECT_THAT(On(node, "migrate a --to " + TestCluster::AddressOf(node)),
                HasSubstr("is on " + TestCluster::AddressOf(node)));
    EXPECT_EQ(TestCluster::OwnerOf("a"), node);
  }
  EXPECT_THAT(On(0, "migrate a --to nowhere:1", 4), HasSubstr("nowhere"));
  EXPECT_THAT(On(0, "nodes"), HasSubstr("serving"));
}

TEST(Cluster, MakingAndDeletingAWorldApplyOnceThoughItMoves) {
  TestCluster cluster({});
  cluster.StartNodes();
  On(0, "create config/minimal.yaml --request-id make");
  On(1, "migrate");
  On(2, "create config/minimal.yaml --request-id make");
  On(0, "delete default --request-id remove");
  EXPECT_EQ(Must(TestCluster::ClientOf(1).ListWorlds({})).worlds_size(), 0);
  AwaitThat([&] { return On(0, "nodes").find("default") == std::string::npos; });
  On(1, "delete default --request-id remove");
  On(1, "status", 4);
  On(2, "create config/minimal.yaml");
  On(1, "delete default --request-id remove");
  On(0, "status");
}

TEST(Cluster, AWorldTakesItsInstancesAlongWhenItMovesOrIsForked) {
  TestCluster cluster({});
  cluster.StartNodes();
  On(0, "create config/combat.yaml");
  On(0, "modify troll --effect bleed,fortified --source ann");
  On(0, "step --delta 4s");
  const std::string before = On(0, "get troll");
  EXPECT_THAT(before, HasSubstr("from `ann`: strength 1, 8s left, 1s toward a pulse"));
  On(0, "migrate default");
  On(0, "fork copy");
  EXPECT_EQ(On(0, "get troll"), before);
  EXPECT_EQ(On(0, "get troll --world copy"), before);
}

TEST(Cluster, RewindsRightAfterAFailoverAndForksThePastOnAnyNode) {
  TestCluster cluster({});
  cluster.StartNodes();
  On(0, "create client/examples/rollback/duel.yaml");
  On(0, "walk ann --to 9,9");
  On(0, "step --frames 5");
  const std::string hash = HashAt(TestCluster::AddressOf(0), "default");
  On(0, "modify ann --effect swinging");
  On(0, "step --frames 9");
  const std::uint64_t identity = Must(TestCluster::ClientOf(0).GetWorld({})).identity();
  for (std::size_t node = 0; node < 3; ++node) {
    v1::GetWorldRequest past;
    past.set_world(fmt::format("past{}", node));
    On(node, "fork --at-tick 5 " + past.world());
    EXPECT_EQ(HashAt(TestCluster::AddressOf(node), past.world()), hash);
    EXPECT_EQ(Must(TestCluster::ClientOf(node).GetWorld(past)).origin().identity(), identity);
  }

  const std::size_t owner = TestCluster::OwnerOf("default");
  const std::size_t other = (owner + 1) % 3;
  cluster.node(owner).Signal(SIGKILL);
  On(other, "rewind 5");
  EXPECT_EQ(HashAt(TestCluster::AddressOf(other), "default"), hash);
  EXPECT_EQ(Must(TestCluster::ClientOf(other).GetWorld({})).identity(), identity);
}

TEST(Cluster, TakesInASingleServersWorldsAndOutlivesEtcdsData) {
  TestCluster cluster({.node_flags = {"--config", "config/minimal.yaml"}});
  std::string hash;
  {
    const ServerProcess single({"--data-dir", cluster.volume()});
    RunTickwell("create client/examples/arena.yaml --world old --server " + single.address());
    RunTickwell("spawn troll --world old --server " + single.address());
    hash = HashAt(single.address(), "old");
  }
  cluster.StartNodes();
  for (int i = 0; i < 3; ++i) On(0, "migrate old");
  EXPECT_EQ(HashAt(TestCluster::AddressOf(1), "old"), hash);
  On(2, "status --world default");

  for (std::size_t node = 0; node < 3; ++node) cluster.node(node).Signal(SIGKILL);
  Process single("tickwell-server", {"--listen", "127.0.0.1:0", "--data-dir", cluster.volume()});
  EXPECT_EQ(single.Wait(), 1);
  EXPECT_THAT(single.err(), HasSubstr("--etcd"));
  const std::filesystem::directory_iterator epochs(cluster.volume() + "/cluster/old");
  EXPECT_THAT(RunTickwell("check " + epochs->path().string()), HasSubstr("old: good"));

  cluster.RebuildEtcd();
  cluster.StartNode(0);
  cluster.node(0).AwaitLog("opened world old");
  EXPECT_EQ(HashAt(TestCluster::AddressOf(0), "old"), hash);
}

TEST(Cluster, ForwardsWithTheCallersRightsOverMutualTls) {
  const ScratchDirectory scratch;
  MakeCertificate(scratch / "ca");
  MakeCertificate(scratch / "own", scratch / "ca", TestCluster::Ip());
  std::ofstream(scratch / "tokens") << "admin token-of-the-admin\nread token-of-the-arena arena\n";
  TestCluster cluster(
      {.node_flags = {"--tokens", scratch / "tokens"}, .certificates = scratch / ""});
  cluster.StartNodes();
  const std::string as = fmt::format(
      " --tls-ca {0}ca.pem --client-cert {0}own.pem --client-key {0}own.key --token token-of-the-",
      scratch / "");
  for (const char* world : {"arena", "lobby"})
    On(0, std::string("create config/minimal.yaml --world ") + world + as + "admin");
  for (std::size_t node = 0; node < 3; ++node) {
    On(node, "status --world arena" + as + "arena");
    On(node, "status --world lobby" + as + "arena", 5);
    On(node, "step --world arena" + as + "arena", 5);
    for (const char* list : {"worlds", "nodes"})
      EXPECT_THAT(On(node, list + as + "arena"),
                  testing::AllOf(HasSubstr("arena"), testing::Not(HasSubstr("lobby"))));
  }
}

TEST(Cluster, ABurstOfNewWorldsStopsAtTheLimit) {
  TestCluster cluster({.node_flags = {"--max-worlds", "2"}});
  cluster.StartNode(0);
  const Client client = TestCluster::ClientOf(0);
  const auto create = [&](int world) {
    return client
        .CreateWorld(
            FromJson<v1::CreateWorldRequest>(fmt::format("{{world: '{}', config: {{}}}}", world)))
        .status();
  };
  {
    std::array<std::jthread, 12> callers;
    for (int world = 0; std::jthread & caller : callers)
      caller = std::jthread([&, name = world++] { std::ignore = create(name); });
  }
  std::ignore = create(98);
  EXPECT_EQ(Must(client.ListWorlds({})).worlds_size(), 2);
  EXPECT_THAT(create(99), IsRefused(StatusCode::kResourceExhausted, "--max-worlds"));
}

TEST(Cluster, ANodeRefusesFlagsThatCannotWork) {
  const ScratchDirectory scratch;
  for (const auto& [flag, complaint] :
       {std::pair{"--in-memory", "shared volume"}, std::pair{"--sync=every-second", "always"},
        std::pair{"--advertise=0.0.0.0:1", "of its own"},
        std::pair{"--etcd=nowhere", "no address"}}) {
    Process node("tickwell-server",
                 {"--listen", "127.0.0.1:0", "--etcd", TestCluster::Ip() + ":23790", flag},
                 {"TICKWELL_DATA_DIR=" + scratch / "data"});
    EXPECT_EQ(node.Wait(), 1);
    EXPECT_THAT(node.err(), HasSubstr(complaint));
  }
}

TEST(Cluster, PlacesByRoomAndRefusesAMigrationThatDoesNotFit) {
  TestCluster cluster({.node_flags = {"--max-memory", "16MiB"}});
  cluster.StartNodes();
  const Client client = TestCluster::ClientOf(0);
  const auto create = [&](const std::string& world, int entities) {
    return client.CreateWorld(FromJson<v1::CreateWorldRequest>(
        fmt::format("{{world: '{}', config: {{entity_configs: [{{name: 'e'}}], entities: "
                    "[{{entity_config: 'e', count: {}}}]}}}}",
                    world, entities)));
  };
  const auto count_full_nodes = [&] {
    return std::ranges::count_if(Must(client.ListNodes({})).nodes(), [](const v1::Node& node) {
      return node.memory_bytes() > 12 << 20;
    });
  };
  for (const char* world : {"a", "b"}) Must(create(world, 180'000));
  AwaitThat([&] { return count_full_nodes() >= 2; });

  EXPECT_THAT(On(0, "migrate a --to " + TestCluster::AddressOf(TestCluster::OwnerOf("b")), 1),
              HasSubstr("has room for"));
  for (int i = 0; i < 15; ++i) Must(create("small" + std::to_string(i), 8'000));
}

TEST(Cluster, ACreateThatRacesWithAHandoverGetsOneAnswer) {
  TestCluster cluster({});
  cluster.StartNodes();
  std::atomic<int> made = 0;
  const auto create_twice = [&](const std::stop_token& stop, int thread) {
    for (int i = 0; !stop.stop_requested(); ++i) {
      const auto request = FromJson<v1::CreateWorldRequest>(
          fmt::format("{{world: 'w{0}-{1}', request_id: '{0}-{1}', config: {{}}}}", thread, i));
      // The name changes hands while the first try is under way.
      const std::jthread mover([&] {
        std::ignore = TestCluster::ClientOf(0).MigrateWorld(
            FromJson<v1::MigrateWorldRequest>("{world: '" + request.world() + "'}"));
      });
      for (int tries = 0; tries < 2; ++tries)
        EXPECT_EQ(TestCluster::ClientOf(0).CreateWorld(request).status().message(), "");
      ++made;
    }
  };
  {
    const std::jthread first(create_twice, 1);
    const std::jthread second(create_twice, 2);
    for (const std::size_t node : {1U, 2U}) {
      AwaitThat([&, enough = made + 8] { return made >= enough; });
      cluster.node(node).Signal(SIGTERM);
      cluster.node(node).Wait();
    }
  }
  EXPECT_EQ(Must(TestCluster::ClientOf(0).ListWorlds({})).worlds_size(), made) << cluster.Logs();
}

TEST(Cluster, AClientCannotPassForANode) {
  TestCluster cluster({});
  cluster.StartNode(0);
  On(0, "create config/minimal.yaml");
  cluster.StartNode(1);
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  v1::TickwellService::Stub stub(grpc::CreateCustomChannel(
      TestCluster::AddressOf(1), grpc::InsecureChannelCredentials(), arguments));
  for (const char* guess : {"", "0123456789abcdef"}) {
    grpc::ClientContext context;
    context.AddMetadata("tickwell-hops", "1");
    context.AddMetadata("tickwell-cluster", guess);
    v1::ListWorldsResponse list;
    ASSERT_TRUE(stub.ListWorlds(&context, {}, &list).ok());
    // To another node, it would list only its own worlds, of which it has none.
    EXPECT_EQ(list.worlds_size(), 1);
  }
}

TEST(Cluster, LogsInToEtcdAgainWhenItMustAndTakesTheLeaseThatItIsGranted) {
  const ScratchDirectory scratch;
  std::ofstream(scratch / "password") << "\ufeff open\u00a0sesame\r\n";
  TestCluster cluster(
      {.node_flags = {"--etcd-user", "root", "--etcd-password-file", scratch / "password"},
       .etcd_flags = {"--election-timeout=2500", "--bcrypt-cost=4"}});
  cluster.StartNode(0);
  cluster.ProtectEtcd(" open\u00a0sesame");
  cluster.StartNode(1);
  On(0, "create config/minimal.yaml");
  On(1, "migrate");
  On(1, "step");
  EXPECT_EQ(cluster.node(1).AwaitLog("with a lease of "), "4s");
}

}  // namespace
}  // namespace tickwell
