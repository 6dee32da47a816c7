// A zone's whole job: a stored real-time world, through gRPC, with its backend on the same cores.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <random>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "bench/measure.h"
#include "end_to_end/process.h"
#include "support/await.h"
#include "support/from_json.h"
#include "support/scratch_directory.h"
#include "tickwell/area_mirror.h"
#include "tickwell/client.h"
#include "wire/values.h"

namespace tickwell::bench {
namespace {

using namespace std::chrono_literals;
using Instant = std::chrono::steady_clock::time_point;

// The players come first, so theirs are the ids from 1 on.
constexpr const char* kZoneText = R"(
clock: realtime
schemas:
  vital:
    attributes:
      - {name: Health, initial: 60, min: 0, max: 100}
      - {name: Stamina, initial: 60, min: 0, max: 100}
  combat: {}
  support: {}
regeneration_profiles:
  - id: living
    rules: [{target: Health, constant_rate: 0.5}, {target: Stamina, constant_rate: 5}]
effects:
  - {name: cooldown, duration: 400ms}
  - {name: burning, aura: {effect: warm, radius: 10}}
  - {name: warm, modifiers: [{target: Health, rate_bonus: 2}]}
entity_configs:
  - name: player
    attributes: {}
    regeneration: {profile: living}
    movement: {speed: 5}
    thresholds: [{name: wounded, attribute: Health, below: 30}]
  - {name: creature, parent: player, movement: {speed: 1.5}}
  - {name: campfire, attributes: {}, effects: [burning]}
entities:
  - entity_config: player
    count: PLAYERS
    scatter: {x: &inner {min: 100, max: 1900}, y: *inner}
  - entity_config: creature
    count: 100000
    scatter: {x: &map {min: 0, max: 2000}, y: *map}
    walk: {waypoints: [{x: 30}, {y: 20}, {x: 0}, {y: 0}], relative: true, loop: true}
  - {entity_config: campfire, count: 1000, scatter: {x: *map, y: *map}}
)";
constexpr const char* kZoneLod = R"({variable_ticking: true, spread: true,
    high: {distance: 50, tick_interval: '0s'}, medium: {distance: 200, tick_interval: '0.25s'},
    low: {distance: 800, tick_interval: '1s'}, off: {tick_interval: '5s'}})";
constexpr double kZoneRadius = 50;

std::string ViewerOf(std::uint64_t player) { return fmt::format("player/{}", player); }

double PercentileOf(std::vector<double> samples, std::size_t percent) {
  std::ranges::sort(samples);
  return samples.at(samples.size() * percent / 100);
}

// Reads all players' areas from one stream.
class ZoneReader {
 public:
  struct Update {
    std::uint64_t sequence = 0;
    Instant mirrored_at;
    std::size_t bytes = 0;
  };

  explicit ZoneReader(const Client& client)
      : thread_([this, &client](const std::stop_token& stop) {
          v1::WatchAreasRequest request;
          request.set_viewer_prefix("player/");
          request.set_radius(kZoneRadius);
          Require(client.WatchAreas(request, std::bind_front(&ZoneReader::Take, this), stop));
        }) {
    AwaitThat([&] { return mirror_.header().has_value(); });
  }

  const AreaMirror& mirror() const { return mirror_; }
  std::vector<Update> Stop() {
    thread_ = {};
    return updates_;
  }

 private:
  bool Take(const v1::WatchAreasResponse& message) {
    mirror_.Apply(message);
    updates_.push_back({message.entities().header().sequence(), std::chrono::steady_clock::now(),
                        message.ByteSizeLong()});
    return true;
  }

  AreaMirror mirror_;
  std::vector<Update> updates_;
  std::jthread thread_;
};

// Every 10 ms it sends what the players have done. Each turns once a second, and twice a second
// strikes someone in its area.
class ZoneBackend {
 public:
  struct Strike {
    std::uint64_t sequence = 0;
    Instant due_at;
  };

  ZoneBackend(const Client& client, const AreaMirror& mirror, std::uint64_t players)
      : client_(client), mirror_(mirror), players_(players) {}

  // Returns the share of what was due that it could send.
  double PlayFor(std::chrono::seconds time) {
    constexpr std::chrono::milliseconds kPeriod(10);
    strikes.clear();
    refusals = bytes_sent = 0;
    const Instant start = std::chrono::steady_clock::now();
    Instant due = start;
    while (std::chrono::steady_clock::now() < start + time) {
      std::this_thread::sleep_until(due);
      // One that is late sends all that has come due, as far as a call can hold it.
      const Instant now = std::chrono::steady_clock::now();
      v1::ApplyEachRequest batch;
      std::vector<Instant> due_times;
      for (; due <= now && batch.transactions_size() < 5'000; due += kPeriod) {
        AddActions(players_ / 100, batch);
        due_times.resize(static_cast<std::size_t>(batch.transactions_size()), due);
      }
      Send(std::move(batch), due_times);
    }
    return std::chrono::duration<double>(due - start) / time;
  }

  std::vector<Strike> strikes;
  double refusals = 0;
  double bytes_sent = 0;

 private:
  void AddActions(std::uint64_t turns, v1::ApplyEachRequest& batch) {
    for (std::uint64_t i = 0; i < turns; ++i) {
      AddTurn(1 + turns_++ % players_, *batch.add_transactions());
      for (int j = 0; j < 2; ++j) AddStrike(1 + strikes_++ % players_, *batch.add_transactions());
    }
  }

  void AddTurn(std::uint64_t player, v1::ApplyRequest& transaction) {
    const double angle = std::uniform_real_distribution(0.0, 2 * std::numbers::pi)(random_);
    v1::WalkRequest& walk = *transaction.add_commands()->mutable_walk();
    walk.add_ids(player);
    walk.set_relative(true);
    v1::Positions& waypoint = *walk.add_waypoints();
    waypoint.add_x(20 * std::cos(angle));
    waypoint.add_y(20 * std::sin(angle));
  }

  void AddStrike(std::uint64_t player, v1::ApplyRequest& transaction) {
    static const auto kShape = FromJson<v1::ApplyRequest>(R"({commands: [
        {modify: {require: [{lacks_effect: 'cooldown'}], apply_effects: [{name: 'cooldown'}],
                  add: [{attribute: 'Stamina', values: [-2]}]}},
        {modify: {add: [{attribute: 'Health', values: [-10]}]}}]})");
    const std::vector<std::uint64_t> near = mirror_.IdsNear(ViewerOf(player));
    transaction = kShape;
    transaction.mutable_commands(0)->mutable_modify()->add_ids(player);
    transaction.mutable_commands(1)->mutable_modify()->add_ids(near.at(random_() % near.size()));
  }

  void Send(v1::ApplyEachRequest batch, const std::vector<Instant>& due_times) {
    bytes_sent += static_cast<double>(batch.ByteSizeLong());
    const Result<v1::ApplyEachResponse> reply = client_.ApplyEach(std::move(batch));
    Require(reply.status());
    for (auto due = due_times.begin(); const v1::TransactionResult& result : reply->results()) {
      const auto code = static_cast<StatusCode>(result.code());
      Require(result.code() == 0 || code == StatusCode::kFailedPrecondition,
              "only a cooldown refuses anything");
      if (result.code() != 0) ++refusals;
      if (result.results_size() == 2) strikes.push_back({result.header().sequence(), *due});
      ++due;
    }
  }

  const Client& client_;
  const AreaMirror& mirror_;
  std::uint64_t players_;
  std::uint64_t turns_ = 0;
  std::uint64_t strikes_ = 0;
  std::mt19937_64 random_{1};
};

void CreateZone(const Client& client, std::uint64_t players, bool has_lod) {
  std::string text = kZoneText;
  text.replace(text.find("PLAYERS"), 7, std::to_string(players));
  v1::CreateWorldRequest create;
  *create.mutable_config() = worldfile::ParseWorldFile(text).config.value();
  if (has_lod) {
    *create.mutable_config()->mutable_entity_configs(1)->mutable_simulation_lod() =
        FromJson<v1::SimulationLodTrait>(kZoneLod);
  }
  for (std::uint64_t player = 1; player <= players; ++player) {
    v1::Viewer& viewer = *create.mutable_config()->add_viewers();
    viewer.set_name(ViewerOf(player));
    viewer.set_follow(player);
  }
  Require(client.CreateWorld(create).status());
}

// Returns how many entities those areas hold on average.
double CheckMirrors(const Client& client, const AreaMirror& mirror, std::uint64_t players) {
  constexpr std::uint64_t kChecked = 50;
  const v1::ResponseHeader paused = client.Pause({})->header();
  AwaitThat([&] { return mirror.header()->sequence() == paused.sequence(); });
  double entities = 0;
  for (std::uint64_t player = 1; player <= players; player += players / kChecked) {
    auto query = FromJson<v1::QueryRequest>("{projected: true, with_positions: true}");
    query.mutable_near()->set_entity(player);
    query.mutable_near()->set_radius(kZoneRadius);
    const v1::QueryResponse page = *client.Query(query);
    const std::vector<AreaMirror::Entity> mirrored = mirror.EntitiesNear(ViewerOf(player));
    Require(std::ranges::equal(mirrored, page.ids(), {}, &AreaMirror::Entity::id),
            "the mirror has those that a query finds");
    for (int i = 0; const AreaMirror::Entity& entity : mirrored) {
      Require(std::abs(entity.values.at("Health") - page.columns(0).values(i)) <= 1e-9 &&
                  std::abs(entity.position[0] - page.positions().x(i)) <= 1e-9,
              "the values and positions agree");
      ++i;
    }
    entities += page.ids_size();
  }
  return entities / kChecked;
}

// From when each strike was due to be sent, until the mirror had the first update that shows it.
std::vector<double> StrikeMillis(const std::vector<ZoneBackend::Strike>& strikes,
                                 const std::vector<ZoneReader::Update>& updates) {
  std::vector<double> millis;
  for (const auto& [sequence, due_at] : strikes) {
    const auto shown =
        std::ranges::lower_bound(updates, sequence, {}, &ZoneReader::Update::sequence);
    millis.push_back(
        std::chrono::duration<double, std::milli>(shown->mirrored_at - due_at).count());
  }
  return millis;
}

// Adds the frames that have run since `last`, which it replaces.
void AddFrameMillis(const Client& client, v1::GetWorldResponse& last, std::vector<double>& millis) {
  const std::uint64_t tick = last.header().tick();
  last = *client.GetWorld(FromJson<v1::GetWorldRequest>("{with_frames: true}"));
  const v1::FrameTimings& timings = last.frame_timings();
  const int frames = timings.lod_seconds_size();
  for (int i = std::max(frames - static_cast<int>(last.header().tick() - tick), 0); i < frames; ++i)
    millis.push_back(1e3 * (timings.lod_seconds(i) + timings.regeneration_seconds(i)));
}

double MeasureZone(std::uint64_t players, bool has_lod, benchmark::UserCounters& counters) {
  constexpr std::chrono::seconds kTime(30);
  const ScratchDirectory scratch;
  const ServerProcess server({"--data-dir", scratch / "data"});
  const Client client({.address = server.address()});
  CreateZone(client, players, has_lod);
  ZoneReader reader(client);
  ZoneBackend backend(client, reader.mirror(), players);
  backend.PlayFor(3s);

  const v1::GetWorldResponse first = *client.GetWorld({});
  v1::GetWorldResponse last = first;
  const double cpu_at_first = server.CpuSeconds();
  std::vector<double> frames;
  const double seconds = SecondsOf([&] {
    const std::jthread sampler([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(100ms))
        AddFrameMillis(client, last, frames);
    });
    counters["share_of_pace"] = backend.PlayFor(kTime);
  });
  const auto ticks = static_cast<double>(last.header().tick() - first.header().tick());
  const Micros world_time =
      wire::ToMicros(last.header().time()) - wire::ToMicros(first.header().time());
  counters["hz"] = ticks * kSecond / static_cast<double>(world_time);
  counters["frame_p99_ms"] = PercentileOf(frames, 99);
  counters["server_cores"] = (server.CpuSeconds() - cpu_at_first) / seconds;
  counters["entities_in_area"] = CheckMirrors(client, reader.mirror(), players);

  const std::vector<ZoneReader::Update> updates = reader.Stop();
  const std::vector<double> strikes = StrikeMillis(backend.strikes, updates);
  counters["strike_p99_ms"] = PercentileOf(strikes, 99);
  counters["refusals"] = backend.refusals;
  const double player_seconds = static_cast<double>(players) * seconds;
  counters["up_bytes_a_second"] = backend.bytes_sent / player_seconds;
  for (const ZoneReader::Update& update : updates) {
    if (update.sequence > first.header().sequence())
      counters["down_bytes_a_second"] += static_cast<double>(update.bytes) / player_seconds;
  }
  return PercentileOf(strikes, 50) / 1e3;
}

}  // namespace

void RegisterZoneBenchmarks() {
  for (const std::uint64_t players : {500, 1'000, 1'500, 2'000, 20'000})
    Register(fmt::format("zone/{}", players), std::bind_front(MeasureZone, players, false));
  Register("zone/with_lod/1000", std::bind_front(MeasureZone, 1'000, true));
}

}  // namespace tickwell::bench
