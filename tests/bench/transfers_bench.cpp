// Small transactions that stand or fall alone, synced, beside Redis: one account pays another if it
// has the gold.
#include <fmt/format.h>
#include <grpcpp/grpcpp.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "bench/measure.h"
#include "bench/redis_peer.h"
#include "end_to_end/process.h"
#include "support/from_json.h"
#include "support/scratch_directory.h"
#include "tickwell/client.h"
#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell::bench {
namespace {

constexpr int kAccounts = 100'000;
constexpr int kGoldAtFirst = 1'000;
constexpr int kConnections = 8;
constexpr int kInFlight = 40;  // On each connection.

constexpr const char* kTransferScript = R"(
if tonumber(redis.call('GET', KEYS[1])) < tonumber(ARGV[1]) then return 0 end
redis.call('DECRBY', KEYS[1], ARGV[1])
redis.call('INCRBY', KEYS[2], ARGV[1])
return 1)";

class Transfers {
 public:
  std::string NextForRedis(const std::string& script) {
    return fmt::format("EVALSHA {} 2 {} {} {}", script, AnyAccount(), AnyAccount(), AnyAmount());
  }

  // It reuses the message's memory.
  void Fill(v1::ApplyRequest& transaction) {
    static const auto kShape = FromJson<v1::ApplyRequest>(R"({commands: [
        {modify: {ids: [0], require: [{attribute: 'Gold'}], add: [{attribute: 'Gold', values: [0]}]}},
        {modify: {ids: [0], add: [{attribute: 'Gold', values: [0]}]}}]})");
    if (transaction.commands().empty()) transaction = kShape;
    v1::ModifyRequest& payer = *transaction.mutable_commands(0)->mutable_modify();
    v1::ModifyRequest& payee = *transaction.mutable_commands(1)->mutable_modify();
    const double amount = AnyAmount();
    payer.set_ids(0, AnyAccount());
    payer.mutable_require(0)->set_at_least(amount);
    payer.mutable_add(0)->set_values(0, -amount);
    payee.set_ids(0, AnyAccount());
    payee.mutable_add(0)->set_values(0, amount);
  }

 private:
  std::uint64_t AnyAccount() { return 1 + random_() % kAccounts; }
  int AnyAmount() { return 1 + static_cast<int>(random_() % 100); }

  static inline std::atomic<std::uint32_t> seeds = 0;
  std::minstd_rand random_{++seeds * 2'654'435'761U};
};

// One turn of a contender.
struct Round {
  bool is_over() const { return std::chrono::steady_clock::now() >= end; }
  void Count(int code) {
    ++(code == 0 ? accepted : code == grpc::FAILED_PRECONDITION ? refused : failed);
  }

  std::chrono::steady_clock::time_point end =
      std::chrono::steady_clock::now() + std::chrono::seconds(1);
  std::atomic<std::uint64_t> accepted = 0;
  std::atomic<std::uint64_t> refused = 0;
  std::atomic<std::uint64_t> failed = 0;
};

// Each connection sends its next pipeline as soon as the last is answered.
double PlayOnRedis(const RedisServer& server, const std::string& script, int in_flight) {
  std::deque<RedisConnection> connections;
  Transfers transfers;
  const auto send = [&](RedisConnection& connection) {
    for (int i = 0; i < in_flight; ++i) connection.Queue(transfers.NextForRedis(script));
    connection.Send();
  };
  for (int i = 0; i < (in_flight == 1 ? 1 : kConnections); ++i)
    send(connections.emplace_back(server));
  double count = 0;
  for (const Round round; !round.is_over();) {
    for (RedisConnection& connection : connections) {
      connection.TakeReplies(static_cast<std::size_t>(in_flight));
      count += in_flight;
      send(connection);
    }
  }
  for (RedisConnection& connection : connections) {
    connection.TakeReplies(static_cast<std::size_t>(in_flight));
    count += in_flight;
  }
  return count;
}

void OnThreads(int count, const std::function<void()>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i) threads.emplace_back(work);
}

void PlayEach(int in_flight, const std::string& address, Round& round) {
  OnThreads(kConnections, [&] {
    const Client client({.address = address});
    Transfers transfers;
    v1::ApplyEachRequest request;
    for (int i = 0; i < in_flight; ++i) request.add_transactions();
    while (!round.is_over()) {
      for (v1::ApplyRequest& transaction : *request.mutable_transactions())
        transfers.Fill(transaction);
      const Result<v1::ApplyEachResponse> reply = client.ApplyEach(request);
      Require(reply.status());
      for (const v1::TransactionResult& result : reply->results()) round.Count(result.code());
    }
  });
}

void PlayThroughLibrary(int threads, const std::string& address, Round& round) {
  const Client client({.address = address});
  OnThreads(threads, [&] {
    Transfers transfers;
    for (v1::ApplyRequest transaction; !round.is_over();) {
      transfers.Fill(transaction);
      round.Count(static_cast<int>(client.Apply(transaction).status().code()));
    }
  });
}

// gRPC's generated stubs, on one thread and without request ids.
void PlayPlain(const std::string& address, Round& round) {
  struct Call {
    v1::TickwellService::Stub* stub = nullptr;
    v1::ApplyRequest request;
    v1::ApplyResponse response;
    grpc::Status status;
    std::unique_ptr<grpc::ClientContext> context;
  };
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  grpc::CompletionQueue queue;
  Transfers transfers;
  const auto start = [&](Call& call) {
    transfers.Fill(call.request);
    call.context = std::make_unique<grpc::ClientContext>();
    call.stub->AsyncApply(call.context.get(), call.request, &queue)
        ->Finish(&call.response, &call.status, &call);
  };
  std::deque<v1::TickwellService::Stub> stubs;
  std::deque<Call> calls;
  for (int i = 0; i < kConnections; ++i) {
    stubs.emplace_back(
        grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));
    for (int j = 0; j < kInFlight; ++j) start(calls.emplace_back(Call{&stubs.back()}));
  }
  for (std::size_t left = calls.size(); left > 0;) {
    void* tag = nullptr;
    bool is_ok = false;
    Require(queue.Next(&tag, &is_ok), "the calls end");
    Call& call = *static_cast<Call*>(tag);
    round.Count(call.status.error_code());
    if (round.is_over()) {
      --left;
    } else {
      start(call);
    }
  }
}

void OpenAccounts(const Client& client, RedisConnection& redis) {
  Require(client
              .CreateWorld(FromJson<v1::CreateWorldRequest>(fmt::format(
                  R"({{config: {{schemas: {{combat: {{}}, support: {{}},
      vital: {{attributes: [{{name: 'Gold', initial: {}}}]}}}},
      entity_configs: [{{name: 'account', attributes: {{}}}}],
      entities: [{{entity_config: 'account', count: {}}}]}}}})",
                  kGoldAtFirst, kAccounts)))
              .status());
  for (int id = 1; id <= kAccounts; ++id) redis.Queue(fmt::format("SET {} {}", id, kGoldAtFirst));
  redis.TakeReplies(kAccounts);
}

void CheckBooks(const Client& client, std::uint64_t accepted) {
  double gold = 0;
  Require(client.QueryPages({}, [&](const v1::QueryResponse& page) {
    Require(page.header().sequence() == accepted, "each transfer that was accepted was made once");
    for (const double own : page.columns(0).values()) {
      Require(own >= 0, "nobody is overdrawn");
      gold += own;
    }
    return true;
  }));
  Require(gold == double{kAccounts} * kGoldAtFirst, "no gold is made or lost");
}

// The two take turns of a second.
double MeasureTransfers(const std::function<void(const std::string&, Round&)>& play, int in_flight,
                        benchmark::UserCounters& counters) {
  constexpr int kRounds = 5;
  const ScratchDirectory scratch;
  const ServerProcess server({"--data-dir", scratch / "data"});
  const Client client({.address = server.address()});
  const RedisServer redis(scratch / ".");
  RedisConnection connection(redis);
  const std::string script = connection.LoadScript(kTransferScript);
  OpenAccounts(client, connection);

  std::uint64_t accepted = 0;
  double ours = 0;
  double theirs = 0;
  double our_seconds = 0;
  double their_seconds = 0;
  for (int i = 0; i < kRounds; ++i) {
    Round round;
    our_seconds += SecondsOf([&] { play(server.address(), round); });
    Require(round.failed == 0, "only a lack of gold refuses a transfer");
    accepted += round.accepted;
    ours += static_cast<double>(round.accepted + round.refused);
    their_seconds += SecondsOf([&] { theirs += PlayOnRedis(redis, script, in_flight); });
  }
  counters["a_second"] = ours / our_seconds;
  counters["redis_a_second"] = theirs / their_seconds;
  counters["x_redis"] = ours / our_seconds / (theirs / their_seconds);
  counters["cpu_us"] = 1e6 * server.CpuSeconds() / ours;
  counters["redis_cpu_us"] = 1e6 * redis.process().CpuSeconds() / theirs;
  counters["resident_mib"] = static_cast<double>(server.ResidentMebibytes());
  CheckBooks(client, accepted);
  return our_seconds / ours;
}

}  // namespace

void RegisterTransferBenchmarks() {
  Register("transfers/each",
           std::bind_front(MeasureTransfers, std::bind_front(PlayEach, kInFlight), kInFlight));
  Register("transfers/each_of_1000",
           std::bind_front(MeasureTransfers, std::bind_front(PlayEach, 1'000), 1'000));
  Register(
      "transfers/library",
      std::bind_front(MeasureTransfers,
                      std::bind_front(PlayThroughLibrary, kConnections * kInFlight), kInFlight));
  Register("transfers/plain", std::bind_front(MeasureTransfers, PlayPlain, kInFlight));
  Register("transfers/one_at_a_time",
           std::bind_front(MeasureTransfers, std::bind_front(PlayThroughLibrary, 1), 1));
}

}  // namespace tickwell::bench
