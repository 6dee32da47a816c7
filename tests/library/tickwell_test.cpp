#include "tickwell.h"

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <optional>
#include <string>

#include "support/from_json.h"
#include "support/status_matchers.h"
#include "tickwell/v1/area.pb.h"
#include "tickwell/v1/copies.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell {
namespace {

using testing::HasSubstr;
using testing::Not;
using enum StatusCode;

constexpr std::string_view kWorldFile = R"(
rewind_ticks: 4
schemas: {vital: {attributes: [{name: Health, initial: 100}]}, combat: {}, support: {}}
regeneration_profiles: [{id: p, rules: [{target: Health, constant_rate: -30}]}]
entity_configs:
  - name: troll
    attributes: {}
    regeneration: {profile: p}
    thresholds: [{name: hurt, attribute: Health, below: 97.5}]
entities: [{entity_config: troll, keys: [grog]}]
viewers: [{name: eye}]
)";

std::ptrdiff_t CountThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

class Library : public testing::Test {
 protected:
  Library() {
    Must(Outcome(
        tickwell_create_world(host_, nullptr, kWorldFile.data(), kWorldFile.size(), &reply_)));
  }
  ~Library() override { tickwell_close(host_); }

  Status Outcome(int code) const {
    return {static_cast<StatusCode>(code), code != 0 ? reply_ : ""};
  }
  Result<std::string> Text(int code) const {
    TICKWELL_RETURN_IF_ERROR(Outcome(code));
    return std::string(reply_ != nullptr ? reply_ : "none");
  }
  std::string Bytes(int code) const {
    Must(Outcome(code));
    return {reply_, size_};
  }

  Result<std::string> Call(const char* call, const char* request = "{}") {
    return Text(tickwell_call_json(host_, call, request, &reply_));
  }

  template <typename Response>
  Response CallWithBytes(const char* call, const google::protobuf::Message& request) {
    const std::string bytes = request.SerializeAsString();
    Response response;
    EXPECT_TRUE(response.ParseFromString(
        Bytes(tickwell_call(host_, call, bytes.data(), bytes.size(), &reply_, &size_))));
    return response;
  }

  std::uint64_t HashOf(const std::string& world) {
    const auto request = FromJson<v1::GetWorldRequest>("{with_hash: true, world: '" + world + "'}");
    return CallWithBytes<v1::GetWorldResponse>("GetWorld", request).hash();
  }

  std::uint64_t Open(const char* call, const char* request = "{}") {
    std::uint64_t stream = 0;
    Must(Outcome(tickwell_open_stream_json(host_, call, request, &stream, &reply_)));
    return stream;
  }
  Result<std::string> Next(std::uint64_t stream, std::uint32_t wait_ms = 0) {
    return Text(tickwell_next(host_, stream, wait_ms, &reply_, nullptr));
  }

  Status Load(const char* world, const std::string& file) {
    return Outcome(tickwell_load(host_, world, file.data(), file.size(), &reply_));
  }

  std::ptrdiff_t threads_before_ = CountThreads();
  tickwell_host* host_ = tickwell_open();
  const char* reply_ = nullptr;
  std::size_t size_ = 0;
};

TEST_F(Library, AnswersInJsonWithTheProtosNamesAndZeros) {
  EXPECT_THAT(Must(Call("GetWorld", nullptr)), HasSubstr(R"("entity_count":1,"hash":"0")"));
  EXPECT_THAT(Must(Call("Step", R"({"frames": 3})")), HasSubstr(R"("threshold":"hurt")"));
  EXPECT_THAT(Must(Call("ListWorlds")), HasSubstr(R"("name":"default")"));
  EXPECT_THAT(Must(Call("Survey")), HasSubstr(R"("tick":"3")"));
}

TEST_F(Library, StartsNoThreadUnlessAsked) {
  Must(Call("ForkWorld", R"({"new_world": "b", "clock": "CLOCK_REALTIME", "request_id": "r"})"));
  Must(Call("DeleteWorld", R"({"world": "b"})"));
  EXPECT_EQ(CountThreads(), threads_before_);
  tickwell_host* other = tickwell_open_with_threads(3);
  EXPECT_GT(CountThreads(), threads_before_);
  EXPECT_EQ(tickwell_call_json(other, "GetWorld", "{}", nullptr), static_cast<int>(kNotFound));
  tickwell_close(other);
  EXPECT_EQ(tickwell_open_with_threads(0), nullptr);
}

TEST_F(Library, RefusesBadInputWithACodeAndGoesOn) {
  const std::uint64_t hash = HashOf("");
  EXPECT_THAT(Call("step"), IsRefused(kUnimplemented, "did you mean `Step`?"));
  EXPECT_THAT(Call(nullptr), IsRefused(kUnimplemented, "call: there is no"));
  EXPECT_THAT(Call("Step", "{frames: 1"), IsRefused(kInvalidArgument, "not JSON"));
  EXPECT_THAT(Call("Step", R"({"frame": 1})"), IsRefused(kInvalidArgument, "frame"));
  EXPECT_THAT(Call("Watch"), IsRefused(kInvalidArgument, "open it as a stream"));
  EXPECT_THAT(Call("Record", R"({"follow": true})"), IsRefused(kInvalidArgument, "no end"));
  EXPECT_THAT(Call("ListNodes"), IsRefused(kFailedPrecondition, "no cluster"));
  EXPECT_THAT(Outcome(tickwell_call(host_, "Step", "\xff\xff", 2, &reply_, nullptr)),
              IsRefused(kInvalidArgument, "StepRequest"));
  EXPECT_THAT(Outcome(tickwell_call(host_, "Step", nullptr, 2, &reply_, nullptr)),
              IsRefused(kInvalidArgument, "request: is null"));
  EXPECT_THAT(Outcome(tickwell_call_json(nullptr, "Step", "{}", &reply_)),
              IsRefused(kInvalidArgument, "host: is null"));
  EXPECT_THAT(Outcome(tickwell_create_world(host_, "b", "tick_rate: fast", 15, &reply_)),
              IsRefused(kInvalidArgument, "text:1:12: error: tick_rate"));
  EXPECT_THAT(Load("b", "this is no snapshot at all"), IsRefused(kDataLoss, "not a Tickwell"));
  EXPECT_THAT(Next(7), IsRefused(kNotFound, "stream: 7 is not open"));
  std::uint64_t stream = 0;
  EXPECT_THAT(Outcome(tickwell_open_stream_json(host_, "Step", "{}", &stream, &reply_)),
              IsRefused(kInvalidArgument, "one reply"));
  EXPECT_THAT(Outcome(tickwell_open_stream_json(
                  host_, "WatchArea", R"({"viewer": "nobody", "radius": 1})", &stream, &reply_)),
              IsRefused(kNotFound, "nobody"));
  EXPECT_EQ(HashOf(""), hash);
}

TEST_F(Library, TakesTheLastReplyAsTheNextRequest) {
  Must(Outcome(tickwell_save_snapshot(host_, nullptr, &reply_, &size_)));
  Must(Outcome(tickwell_load(host_, "b", reply_, size_, &reply_)));
  EXPECT_EQ(HashOf("b"), HashOf(""));
}

TEST_F(Library, GivesTheMessagesOfStreamsOnDemand) {
  const std::uint64_t watch = Open("Watch");
  const std::uint64_t area = Open("WatchArea", R"({"viewer": "eye", "radius": 5})");
  EXPECT_THAT(Must(Next(area)), HasSubstr(R"("key":"grog")"));
  EXPECT_EQ(Must(Next(area)), "none");
  Must(Call("Step", R"({"frames": 3})"));
  EXPECT_THAT(Must(Next(watch)), Not(HasSubstr("hurt")));
  EXPECT_THAT(Must(Next(watch)), HasSubstr("hurt"));
  EXPECT_EQ(Must(Next(watch)), "none");
  Must(Call("Despawn", R"({"ids": [1]})"));
  EXPECT_THAT(Must(Next(area)), HasSubstr(R"("left":["1"])"));

  EXPECT_EQ(Must(Next(area)), "none");
  tickwell_close_stream(host_, area);
  EXPECT_THAT(Next(area), IsRefused(kNotFound, "not open"));
  Must(Call("DeleteWorld"));
  EXPECT_THAT(Next(watch), IsRefused(kNotFound, "deleted"));
  EXPECT_THAT(Next(watch), IsRefused(kNotFound, "not open"));
}

TEST_F(Library, RunsARealTimeWorldWhileAStreamWaits) {
  const std::uint64_t watch = Open("Watch", R"({"progress_interval": "600s"})");
  Must(Next(watch));
  Must(Call("SetClock", R"({"clock": "CLOCK_REALTIME"})"));
  EXPECT_THAT(Must(Next(watch, 600'000)), HasSubstr("hurt"));
}

TEST_F(Library, RecordsRewindsThatReachBeforeTheRecording) {
  EXPECT_THAT(Outcome(tickwell_save_recording(host_, nullptr, &reply_, &size_)),
              IsRefused(kFailedPrecondition, "begin a recording"));
  Must(Call("Step", R"({"frames": 6})"));
  Must(Outcome(tickwell_begin_recording(host_, nullptr, &reply_)));
  Must(Call("Rewind", R"({"tick": 2})"));
  for (int i = 0; i < 600; ++i) Must(Call("Step"));
  Must(Load("early", Bytes(tickwell_save_recording(host_, "default", &reply_, &size_))));
  EXPECT_EQ(HashOf("early"), HashOf(""));

  Must(Call("Despawn", R"({"ids": [1]})"));
  const std::uint64_t hash = HashOf("");
  Must(Call("DeleteWorld"));
  Must(Load("late", Bytes(tickwell_save_recording(host_, "", &reply_, &size_))));
  EXPECT_EQ(HashOf("late"), hash);
}

TEST_F(Library, HasAWholeFileInOneMessage) {
  Must(Call("Spawn", R"({"entity_config": "troll", "count": 100000,
      "scatter": {"x": {"min": 0, "max": 1}, "y": {"min": 0, "max": 1}}})"));
  v1::RestoreRequest restore;
  restore.set_world("b");
  restore.set_data(
      CallWithBytes<v1::SnapshotResponse>("Snapshot", v1::SnapshotRequest()).piece().data());
  EXPECT_GT(restore.data().size(), 1 << 20);
  EXPECT_EQ(CallWithBytes<v1::RestoreResponse>("Restore", restore).hash(), HashOf(""));
}

}  // namespace
}  // namespace tickwell
