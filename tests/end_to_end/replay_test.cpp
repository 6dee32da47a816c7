#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "end_to_end/process.h"
#include "end_to_end/run_tickwell.h"
#include "support/await.h"
#include "support/scratch_directory.h"

namespace tickwell {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Replays : public testing::Test {
 protected:
  void SetUp() override {
    Run("spawn villager --count 2");
    Run("step --frames 30");
    Run("modify 2 --add Health=-10");
    Run("step --frames 30");
    Run("record --out " + recording_);
  }

  std::string Run(const std::string& line, int expected_exit_code = 0) {
    return RunTickwell(line + " --server " + server_.address(), expected_exit_code);
  }

  ScratchDirectory scratch_;
  std::string recording_ = scratch_ / "a.recording";
  ServerProcess server_{{"--config", "config/minimal.yaml", "--data-dir", scratch_ / "data"}};
};

TEST_F(Replays, StopsAtATickAndSavesASnapshotThatRestores) {
  EXPECT_THAT(RunTickwell("replay " + recording_), HasSubstr("63 hashes reproduced"));
  RunTickwell("replay " + recording_ + " --until 45 --out " + scratch_ / "45");
  Run("restore " + scratch_ / "45" + " --world earlier");
  Run("step --frames 15 --world earlier");
  EXPECT_EQ(Run("status --hash --csv --world earlier"), Run("status --hash --csv"));
  EXPECT_THAT(RunTickwell("replay " + recording_ + " --until 61", 1), HasSubstr("at tick 60"));
}

TEST_F(Replays, PrintsItsCommandsAsJsonLines) {
  const std::string lines = RunTickwell("replay --commands " + recording_);
  EXPECT_GE(std::ranges::count(lines, '\n'), 4);  // A slow step takes several.
  EXPECT_THAT(lines,
              HasSubstr(R"({"modify":{"ids":["2"],"add":[{"attribute":"Health","values":[-10]}])"));
}

TEST_F(Replays, RefusesAFileThatIsCutShortOrNoRecording) {
  std::filesystem::resize_file(recording_, std::filesystem::file_size(recording_) - 24);
  EXPECT_THAT(RunTickwell("replay " + recording_, 1), HasSubstr("cut short"));
  EXPECT_THAT(RunTickwell("replay README.md", 1),
              HasSubstr("not a Tickwell snapshot or recording"));
  EXPECT_THAT(RunTickwell("replay nothing", 1), HasSubstr("No such file"));
}

TEST_F(Replays, RerunsUnderAnotherWorldFile) {
  std::ostringstream text;
  text << std::ifstream("config/minimal.yaml").rdbuf();
  std::string config = text.str();
  std::ofstream(scratch_ / "harder.yaml") << config.replace(config.find("rate: -1"), 8, "rate: -3");
  EXPECT_EQ(RunTickwell("replay " + recording_ + " --csv --config " + scratch_ / "harder.yaml"),
            "entity_config,measure,recorded,tried\nvillager,mean Hunger,98,94\n");
}

TEST_F(Replays, DiffsSnapshotsOfAForkAndItsOriginal) {
  Run("fork copy");
  Run("snapshot " + scratch_ / "same" + " --world copy");
  EXPECT_THAT(RunTickwell("diff " + recording_ + " " + scratch_ / "same"),
              HasSubstr("agree up to tick 60"));
  Run("modify 2 --set RegenerationPower=9 --world copy");
  Run("snapshot " + scratch_ / "other" + " --world copy");
  EXPECT_THAT(RunTickwell("diff --csv " + scratch_ / "same" + " " + scratch_ / "other", 1),
              HasSubstr("60,2,RegenerationPower,8,9\n"));
}

TEST_F(Replays, DiffCallsADifferenceTheFirstOnlyIfItHasSeenThemAgree) {
  Run("fork copy");
  const auto diff_with_copy = [&](int exit_code) {
    Run("record --out " + scratch_ / "original");
    Run("snapshot " + scratch_ / "copy" + " --world copy");
    return RunTickwell("diff " + scratch_ / "original" + " " + scratch_ / "copy", exit_code);
  };
  EXPECT_THAT(diff_with_copy(0), HasSubstr("ticks before 60 were not compared"));
  Run("modify 2 --set RegenerationPower=9 --world copy");
  Run("step --frames 10 --world copy");
  Run("step --frames 10");
  EXPECT_THAT(diff_with_copy(1),
              HasSubstr("already differ at tick 70, the earliest that both have"));
  Run("record --out " + scratch_ / "copy" + " --world copy");
  EXPECT_THAT(RunTickwell("diff " + scratch_ / "original" + " " + scratch_ / "copy", 1),
              HasSubstr("first differ at tick 60"));
}

TEST_F(Replays, FollowsUntilItIsInterruptedOrTheServerStops) {
  for (const bool stops_server : {false, true}) {
    Process recorder("tickwell", {"record", "--follow", "--from-now", "--out", recording_,
                                  "--server", server_.address()});
    AwaitThat([&] { return !recorder.err().empty(); });
    const std::string unfinished = recording_ + ".unfinished";
    Run("step --frames 5");
    (stops_server ? static_cast<Process&>(server_) : recorder).Signal(SIGINT);
    EXPECT_EQ(recorder.Wait(), stops_server ? 3 : 0) << recorder.err();
    EXPECT_THAT(RunTickwell("replay " + recording_),
                HasSubstr(stops_server ? "from tick 65" : "from tick 60 to tick 65"));
    EXPECT_FALSE(std::filesystem::exists(unfinished));
  }
}

TEST(LockstepExample, PassesAndWouldNameTheFirstDifference) {
  Process example("/usr/bin/env", {"PATH=" + BinDirectory().string() + ":/usr/bin:/bin",
                                   "client/examples/lockstep_test.sh"});
  EXPECT_EQ(example.Wait(), 0) << example.err();
  EXPECT_THAT(example.out(),
              AllOf(HasSubstr("agree up to tick 100"), HasSubstr("first differ at tick 42")));
}

}  // namespace
}  // namespace tickwell
