// What rewinds cost, on a stored server and in libtickwell.so, and what a call of that costs.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "bench/measure.h"
#include "end_to_end/process.h"
#include "engine/engine.h"
#include "support/from_json.h"
#include "support/scratch_directory.h"
#include "tickwell.h"
#include "tickwell/client.h"
#include "wire/config.h"

namespace tickwell::bench {
namespace {

constexpr std::uint32_t kPopulation = 100'000;

// `rate` is that of Health, and `more` goes into the batch of entities.
v1::WorldConfig LockstepConfig(const char* rate, const char* more) {
  return worldfile::ParseWorldFile(fmt::format(R"(
schemas:
  vital:
    attributes: [{{name: Health, initial: 50, min: 0, max: 100}}, {{name: Mana, min: 0, max: 100}},
                 {{name: Stamina, min: 0, max: 100}}, {{name: Hunger, initial: 100, min: 0}}]
  combat: {{}}
  support: {{}}
regeneration_profiles:
  - id: living
    rules: [{{target: Health, {}}}, {{target: Mana, constant_rate: 1}},
            {{target: Stamina, constant_rate: 2}}, {{target: Hunger, constant_rate: -0.1}}]
entity_configs:
  - name: unit
    attributes: {{}}
    regeneration: {{profile: living}}
    movement: {{speed: 1.5}}
    thresholds: [{{name: wounded, attribute: Health, below: 30}}]
entities:
  - {{entity_config: unit, count: {}, scatter: {{x: &map {{min: 0, max: 2000}}, y: *map}}, {}}}
)",
                                               rate, kPopulation, more))
      .config.value();
}

class LibraryHost {
 public:
  template <typename Response>
  Response Call(const char* call, const google::protobuf::Message& request) {
    Response response;
    const std::string_view reply = CallWithBytes(call, request.SerializeAsString());
    Require(response.ParseFromArray(reply.data(), static_cast<int>(reply.size())), "it parses");
    return response;
  }

  std::string_view CallWithBytes(const char* call, const std::string& request) {
    const char* reply = nullptr;
    std::size_t size = 0;
    const int code =
        tickwell_call(host_.get(), call, request.data(), request.size(), &reply, &size);
    if (code != 0) Require({static_cast<StatusCode>(code), reply});
    return {reply, size};
  }

  tickwell_host* get() const { return host_.get(); }

 private:
  std::unique_ptr<tickwell_host, void (*)(tickwell_host*)> host_{tickwell_open(), tickwell_close};
};

// The calls that a rollback needs, wherever the worlds are.
struct Worlds {
  std::function<void(const v1::CreateWorldRequest&)> create;
  std::function<v1::ApplyEachResponse(const v1::ApplyEachRequest&)> apply;
};

// It writes 1% of the entities, and runs a frame with its hash. In one transaction, the write would
// have to be saved for undo even without rewinds.
v1::ApplyEachRequest RandomFrame(std::mt19937_64& random) {
  auto frame = FromJson<v1::ApplyEachRequest>(R"({transactions: [
      {commands: [{modify: {add: [{attribute: 'Health', values: [-1]}]}}]},
      {commands: [{step: {with_hash: true}}]}]})");
  v1::ModifyRequest& modify = *frame.mutable_transactions(0)->mutable_commands(0)->mutable_modify();
  for (std::uint32_t i = 0; i < kPopulation / 100; ++i) modify.add_ids(1 + random() % kPopulation);
  return frame;
}

v1::ApplyEachRequest Alone(const std::string& world, const std::string& command) {
  return FromJson<v1::ApplyEachRequest>(
      fmt::format("{{world: '{}', transactions: [{{commands: [{}]}}]}}", world, command));
}

double Median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples.at(samples.size() / 2);
}

// Two worlds take turns. After every eight frames, the one that keeps 16 ticks goes back and
// repeats them.
double MeasureRewind(const Worlds& worlds, v1::WorldConfig config, int turns,
                     benchmark::UserCounters& counters) {
  constexpr int kBack = 8;
  for (const std::uint32_t ticks : {0U, 16U}) {
    v1::CreateWorldRequest create;
    create.set_world(ticks > 0 ? "kept" : "plain");
    config.set_rewind_ticks(ticks);
    *create.mutable_config() = config;
    worlds.create(create);
    // So that it has an octree, as one with areas does.
    worlds.apply(Alone(create.world(), "{despawn: {select: {near: {radius: 0}}}}"));
  }
  std::mt19937_64 random(1);
  std::vector<v1::ApplyEachRequest> frames(kBack);
  std::uint64_t hash = 0;
  const auto play = [&](const char* world) {
    return SecondsOf([&] {
      for (v1::ApplyEachRequest& frame : frames) {
        frame.set_world(world);
        hash = worlds.apply(frame).results(1).results(0).step().hash();
      }
    });
  };
  std::vector<double> plain;
  std::vector<double> kept;
  std::vector<double> back;
  for (int turn = 0; turn < turns; ++turn) {
    std::ranges::generate(frames, [&] { return RandomFrame(random); });
    plain.push_back(play("plain"));
    const std::uint64_t expected = hash;
    kept.push_back(play("kept"));
    const auto rewind = Alone("kept", fmt::format("{{rewind: {{tick: {}}}}}", turn * kBack));
    back.push_back(SecondsOf([&] { worlds.apply(rewind); }));
    play("kept");
    Require(hash == expected, "the worlds agree");
  }
  counters["plain_frame_us"] = 1e6 * Median(plain) / kBack;
  counters["keeping_adds"] = Median(kept) / Median(plain) - 1;
  counters["back_over_running"] = Median(back) / Median(plain);
  return Median(back);
}

double MeasureRewindOnServer(const v1::WorldConfig& config, int turns,
                             benchmark::UserCounters& counters) {
  const ScratchDirectory scratch;
  const ServerProcess server({"--data-dir", scratch / "data"});
  const Client client({.address = server.address()});
  const auto apply = [&](const v1::ApplyEachRequest& request) {
    Result<v1::ApplyEachResponse> reply = client.ApplyEach(request);
    Require(reply.status());
    return *std::move(reply);
  };
  const auto create = [&](const auto& request) { Require(client.CreateWorld(request).status()); };
  return MeasureRewind({create, apply}, config, turns, counters);
}

double MeasureRewindInProcess(const v1::WorldConfig& config, int turns,
                              benchmark::UserCounters& counters) {
  LibraryHost host;
  return MeasureRewind(
      {[&](const auto& request) { host.Call<v1::CreateWorldResponse>("CreateWorld", request); },
       [&](const auto& request) { return host.Call<v1::ApplyEachResponse>("ApplyEach", request); }},
      config, turns, counters);
}

double MeasureLibraryCall(benchmark::UserCounters& counters) {
  constexpr int kCalls = 200'000;
  constexpr const char* kJson = R"({"ids": [7], "add": [{"attribute": "Mana", "values": [1]}]})";
  v1::CreateWorldRequest create;
  *create.mutable_config() = LockstepConfig("constant_rate: 1", "");
  LibraryHost host;
  host.Call<v1::CreateWorldResponse>("CreateWorld", create);
  Problems problems;
  World world = *CreateWorld(wire::ToConfig(create.config(), problems), problems);

  const auto micros_of = [](const auto& call) {
    return 1e6 / kCalls * SecondsOf([&] {
             for (int i = 0; i < kCalls; ++i) call();
           });
  };
  const ModifyCommand command{.ids = {EntityId{7}}, .add = {{"Mana", {1}}}};
  const std::string bytes = FromJson<v1::ModifyRequest>(kJson).SerializeAsString();
  counters["engine_us"] = micros_of([&] { Require(Modify(world, command).status()); });
  counters["bytes_us"] = micros_of([&] { host.CallWithBytes("Modify", bytes); });
  counters["json_us"] = micros_of([&] {
    Require(tickwell_call_json(host.get(), "Modify", kJson, nullptr) == 0, "it is accepted");
  });
  return counters["bytes_us"] / 1e6;
}

}  // namespace

void RegisterLockstepBenchmarks() {
  const auto add = [](const std::string& name, const v1::WorldConfig& config, int turns) {
    Register("rewind/server/" + name, std::bind_front(MeasureRewindOnServer, config, turns));
    Register("rewind/library/" + name, std::bind_front(MeasureRewindInProcess, config, turns));
  };
  add("standing", LockstepConfig("constant_rate: 1", ""), 200);
  add("walking",
      LockstepConfig("constant_rate: 1",
                     "walk: {waypoints: [{x: 30}, {y: 20}], relative: true, loop: true}"),
      50);
  add("chained", LockstepConfig("rate_attribute: Mana", ""), 7);
  Register("library/small_call", MeasureLibraryCall);
}

}  // namespace tickwell::bench
