// What 1,000 watched areas of about 200 entities each add to the frames of a million.

#include <fmt/format.h>
#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <cmath>
#include <deque>
#include <memory>
#include <random>
#include <thread>
#include <vector>

#include "bench/measure.h"
#include "end_to_end/process.h"
#include "engine/commands.h"
#include "host/area_stream.h"
#include "host/host.h"
#include "host/wall_clock.h"
#include "support/await.h"
#include "support/scratch_directory.h"
#include "tickwell/area_mirror.h"
#include "tickwell/client.h"
#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell::bench {
namespace {

constexpr int kAreas = 1'000;
constexpr int kAreaFrames = 300;
constexpr double kAreaRadius = 160;

struct AreaLoad {
  const char* name = "";
  int moves_in_frame = 333;
  double viewer_stride = 0;
  bool watches_interval_rule = false;
  int interval_millis = 0;
  bool has_one_stream = false;
};

// What a game sends for each frame: moves, writes to 1% a second, and the step.
class AreaGame {
 public:
  AreaGame(const AreaLoad& load, const v1::Positions& places) : load_(load), places_(places) {
    for (Position& viewer : viewers_) viewer = {Draw(1'000, 19'000), Draw(1'000, 19'000), 0};
  }

  v1::ApplyRequest NextFrame() {
    v1::ApplyRequest batch;
    if (frames_++ == 0 || load_.viewer_stride > 0)
      AddViewers(*batch.add_commands()->mutable_update_viewers());
    v1::MoveRequest& move = *batch.add_commands()->mutable_move();
    for (int i = 0; i < load_.moves_in_frame; ++i) {
      const int row = AnyRow();
      move.add_ids(static_cast<std::uint64_t>(row) + 1);
      move.mutable_positions()->add_x((*places_.mutable_x())[row] += Draw(-5, 5));
      move.mutable_positions()->add_y((*places_.mutable_y())[row] += Draw(-5, 5));
    }
    v1::ModifyRequest& hits = *batch.add_commands()->mutable_modify();
    for (int i = 0; i < 333; ++i) hits.add_ids(static_cast<std::uint64_t>(AnyRow()) + 1);
    hits.add_add()->set_attribute("Health");
    hits.mutable_add(0)->add_values(-30);
    batch.add_commands()->mutable_step();
    return batch;
  }

  v1::WatchAreaRequest Area(int viewer) const {
    v1::WatchAreaRequest request;
    request.set_viewer(std::to_string(viewer));
    request.set_radius(kAreaRadius);
    for (const char* name : {"Health", "Stamina", "Hunger"}) request.add_attributes(name);
    request.mutable_interval()->set_nanos(load_.interval_millis * 1'000'000);
    if (load_.watches_interval_rule) request.add_attributes("Mana");
    return request;
  }

  // Holds the first area's mirror to what a query says.
  template <typename Query>
  void Verify(const AreaMirror& mirror, const Query& query) const {
    v1::QueryRequest request;
    request.set_projected(true);
    request.add_attributes("Hunger");
    request.mutable_near()->set_radius(kAreaRadius);
    request.mutable_near()->mutable_center()->set_x(viewers_[0][0]);
    request.mutable_near()->mutable_center()->set_y(viewers_[0][1]);
    const v1::QueryResponse page = query(request);
    const AreaMirror::WorldTime now(DurationOfFrames(kTickRate, 0, page.header().tick()));
    const std::size_t count =
        load_.has_one_stream ? mirror.IdsNear("0").size() : mirror.Entities().size();
    Require(std::cmp_equal(count, page.ids_size()), "the mirror has everyone");
    for (int i = 0; i < page.ids_size(); ++i) {
      const double mirrored = mirror.Value(page.ids(i), "Hunger", now).value();
      Require(std::abs(mirrored - page.columns(0).values(i)) <= 1e-9, "the values agree");
    }
  }

 private:
  double Draw(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  int AnyRow() { return std::uniform_int_distribution(0, places_.x_size() - 1)(random_); }

  void AddViewers(v1::UpdateViewersRequest& request) {
    for (std::size_t i = 0; i < viewers_.size(); ++i) {
      // Their speeds differ, as players' do.
      viewers_[i][i % 2] += load_.viewer_stride * (0.5 + static_cast<double>(i) / kAreas);
      v1::Viewer& viewer = *request.add_set();
      viewer.set_name(std::to_string(i));
      viewer.mutable_position()->set_x(viewers_[i][0]);
      viewer.mutable_position()->set_y(viewers_[i][1]);
    }
  }

  AreaLoad load_;
  v1::Positions places_;
  std::vector<Position> viewers_{kAreas};
  std::mt19937_64 random_{1};
  int frames_ = 0;
};

template <typename Query>
v1::Positions ReadPlaces(const Query& query) {
  v1::QueryRequest request;
  request.set_with_positions(true);
  request.set_without_attributes(true);
  request.set_page_size(100'000);
  v1::Positions places;
  do {
    const v1::QueryResponse page = query(request);
    places.MergeFrom(page.positions());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return places;
}

// A host on this thread alone, so that all the work of its strand is timed.
class LocalHost {
 public:
  LocalHost() {
    v1::CreateWorldRequest request;
    v1::CreateWorldResponse response;
    *request.mutable_config() = ConfigOf(kSteady);
    host_.CreateWorld(request, response, [](const Status& outcome) { Require(outcome); });
    Poll();
  }
  ~LocalHost() {
    host_.Stop([] {});
    Poll();
  }

  template <typename Response>
  Response Call(const google::protobuf::Message& request) {
    Response response;
    host_.Submit("", calls::JobFor(request, response),
                 [](const Status& outcome) { Require(outcome); });
    Poll();
    return response;
  }

  void Open(const v1::WatchAreaRequest& request) {
    Read(readers_.emplace_back(Reader{*host_.WatchArea(request)}));
    Poll();
  }

  AreaMirror first_mirror;
  double rows = 0;
  double bytes = 0;

 private:
  struct Reader {
    std::shared_ptr<host::AreaStream> stream;
    v1::WatchAreaResponse message;
  };

  void Read(Reader& reader) {
    reader.stream->Next(reader.message, [this, &reader](const Status& outcome) {
      if (!outcome.ok()) return;
      rows += reader.message.ids_size();
      bytes += static_cast<double>(reader.message.ByteSizeLong());
      if (&reader == &readers_.front()) first_mirror.Apply(reader.message);
      // As the server frees each once it is encoded.
      v1::WatchAreaResponse().Swap(&reader.message);
      Read(reader);
    });
  }

  void Poll() {
    io_.restart();
    io_.poll();
  }

  boost::asio::io_context io_;
  host::SteadyClock clock_{io_};
  host::Host host_{{.io = io_, .clock = clock_, .background = [this](auto task) {
                      boost::asio::post(io_, std::move(task));
                    }}};
  std::deque<Reader> readers_;
};

// Two worlds play the same frames in turn, and only one is watched.
double MeasureAreasOnStrand(const AreaLoad& load, benchmark::UserCounters& counters) {
  LocalHost watched;
  LocalHost unwatched;
  const auto query = std::bind_front(&LocalHost::Call<v1::QueryResponse>, &watched);
  AreaGame game(load, ReadPlaces(query));
  const v1::ApplyRequest first = game.NextFrame();
  for (LocalHost* host : {&watched, &unwatched}) host->Call<v1::ApplyResponse>(first);
  counters["opening_ms"] = 1e3 * SecondsOf([&] {
                             for (int i = 0; i < kAreas; ++i) watched.Open(game.Area(i));
                           });
  watched.rows = watched.bytes = 0;
  double with = 0;
  double without = 0;
  for (int frame = 0; frame < kAreaFrames; ++frame) {
    const v1::ApplyRequest batch = game.NextFrame();
    with += SecondsOf([&] { watched.Call<v1::ApplyResponse>(batch); });
    without += SecondsOf([&] { unwatched.Call<v1::ApplyResponse>(batch); });
  }
  game.Verify(watched.first_mirror, query);
  counters["rows_a_frame"] = watched.rows / kAreaFrames;
  counters["bytes_a_frame"] = watched.bytes / kAreaFrames;
  counters["frame_without_ms"] = 1e3 * without / kAreaFrames;
  return (with - without) / kAreaFrames;
}

class RemoteAreaReader final : public grpc::ClientReadReactor<v1::WatchAreaResponse> {
 public:
  RemoteAreaReader(v1::TickwellService::Stub& stub, v1::WatchAreaRequest request,
                   AreaMirror* mirror)
      : request_(std::move(request)), mirror_(mirror) {
    stub.async()->WatchArea(&context_, &request_, this);
    StartRead(&message_);
    StartCall();
    while (messages == 0 && !is_done_) std::this_thread::yield();
  }
  ~RemoteAreaReader() override {
    context_.TryCancel();
    while (!is_done_) std::this_thread::yield();
  }

  std::atomic<int> messages = 0;

 private:
  void OnReadDone(bool has_read) override {
    if (!has_read) return;
    if (mirror_ != nullptr) mirror_->Apply(message_);
    ++messages;
    StartRead(&message_);
  }
  void OnDone(const grpc::Status& /*status*/) override { is_done_ = true; }

  grpc::ClientContext context_;
  v1::WatchAreaRequest request_;
  v1::WatchAreaResponse message_;
  AreaMirror* mirror_;
  std::atomic<bool> is_done_ = false;
};

// Feeds the mirror with the areas of all viewers, for as long as the result lives.
std::jthread FollowAll(const Client& client, const v1::WatchAreaRequest& one, AreaMirror& mirror) {
  v1::WatchAreasRequest request;
  request.set_radius(one.radius());
  *request.mutable_attributes() = one.attributes();
  std::jthread follower([&, request](const std::stop_token& stop) {
    const auto apply = [&](const v1::WatchAreasResponse& message) {
      mirror.Apply(message);
      return true;
    };
    Require(client.WatchAreas(request, apply, stop));
  });
  AwaitThat([&] { return mirror.header().has_value(); });
  return follower;
}

struct PacedFrames {
  double cpu_ms = 0;  // Of all the server's threads, for each frame.
  double median_ms = 0;
  double p99_ms = 0;
};

PacedFrames PlayAtPace(const ServerProcess& server, const Client& client, AreaGame& game) {
  const double at_first = server.CpuSeconds();
  const auto start = std::chrono::steady_clock::now();
  std::vector<double> times;
  for (int frame = 1; frame <= kAreaFrames; ++frame) {
    const v1::ApplyRequest batch = game.NextFrame();
    times.push_back(1e3 * SecondsOf([&] { Require(client.Apply(batch).status()); }));
    std::this_thread::sleep_until(start + frame * std::chrono::microseconds(kSecond / kTickRate));
  }
  std::ranges::sort(times);
  return {1e3 * (server.CpuSeconds() - at_first) / kAreaFrames, times[kAreaFrames / 2],
          times[kAreaFrames * 99 / 100]};
}

// A stored world at 30 Hz, with its readers on the same cores.
double MeasureAreasThroughGrpc(const AreaLoad& load, benchmark::UserCounters& counters) {
  const ScratchDirectory scratch;
  const ServerProcess server({"--data-dir", scratch / "data"});
  const Client client({.address = server.address()});
  v1::CreateWorldRequest create;
  *create.mutable_config() = ConfigOf(kSteady);
  Require(client.CreateWorld(create).status());
  const auto query = [&](const v1::QueryRequest& request) { return *client.Query(request); };
  AreaGame game(load, ReadPlaces(query));
  Require(client.Apply(game.NextFrame()).status());

  AreaMirror mirror;
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  v1::TickwellService::Stub stub(
      grpc::CreateCustomChannel(server.address(), grpc::InsecureChannelCredentials(), arguments));
  std::deque<RemoteAreaReader> readers;
  std::jthread follower =
      load.has_one_stream ? FollowAll(client, game.Area(0), mirror) : std::jthread();
  for (int i = 0; i < kAreas && !load.has_one_stream; ++i)
    readers.emplace_back(stub, game.Area(i), i == 0 ? &mirror : nullptr);
  const PacedFrames with = PlayAtPace(server, client, game);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  game.Verify(mirror, query);
  for (const RemoteAreaReader& reader : readers)
    counters["messages_a_frame"] += static_cast<double>(reader.messages - 1) / kAreaFrames;
  readers.clear();
  follower = {};
  const PacedFrames without = PlayAtPace(server, client, game);
  counters["added_cpu_ms"] = with.cpu_ms - without.cpu_ms;
  counters["median_ms"] = with.median_ms;
  counters["median_without_ms"] = without.median_ms;
  counters["p99_ms"] = with.p99_ms;
  counters["p99_without_ms"] = without.p99_ms;
  return (with.median_ms - without.median_ms) / 1e3;
}

}  // namespace

void RegisterAreaBenchmarks() {
  for (AreaLoad load :
       {AreaLoad{.name = "calm"}, AreaLoad{.name = "movers", .moves_in_frame = 10'000},
        AreaLoad{"walkers", 10'000, 10.0 / kTickRate},
        AreaLoad{"intervals", 10'000, 10.0 / kTickRate, true}}) {
    Register(fmt::format("areas/strand/{}", load.name),
             std::bind_front(MeasureAreasOnStrand, load));
    Register(fmt::format("areas/grpc/{}", load.name),
             std::bind_front(MeasureAreasThroughGrpc, load));
    load.has_one_stream = true;
    Register(fmt::format("areas/one_stream/{}", load.name),
             std::bind_front(MeasureAreasThroughGrpc, load));
  }
  Register("areas/grpc/calm_every_500ms",
           std::bind_front(MeasureAreasThroughGrpc, AreaLoad{.interval_millis = 500}));
}

}  // namespace tickwell::bench
