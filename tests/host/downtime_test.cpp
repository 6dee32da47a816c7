#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <chrono>
#include <string>

#include "host/storage_fixture.h"
#include "support/log_capture.h"

namespace tickwell::host {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::years;
using testing::HasSubstr;

class Downtime : public StorageFixture {
 protected:
  static std::string CatchingUp() {
    return "clock: 'CLOCK_REALTIME', downtime: 'DOWNTIME_CATCH_UP', ";
  }

  // Stops the server, moves the date, and starts it again. Returns how much the world aged by that.
  // A change then stores what the server makes of the date.
  std::chrono::seconds RestartWithDateShiftedBy(std::chrono::seconds shift) {
    const std::int64_t before = server_->GetWorld().header().time().seconds();
    server_.reset();
    clock_.ShiftDate(shift);
    server_ = std::make_unique<TestHost>(clock_, Must(journal::DataDirectory::Open(files_, "data")),
                                         policy_);
    LogCapture capture;
    Must(server_->host_.OpenStoredWorlds());
    server_->host_.StartClocks();
    const std::int64_t after = server_->GetWorld().header().time().seconds();
    log_ = capture.Take();
    Must(server_->Send<v1::ResumeRequest, v1::ResumeResponse>());
    return std::chrono::seconds(after - before);
  }

  StoragePolicy policy_;
  std::string log_;
};

TEST_F(Downtime, ASpanOfTheCalendarIsCreditedOnceFromJournalOrSnapshot) {
  for (const std::uint64_t snapshot_bytes : {1U << 20, 1U}) {
    policy_.snapshot_bytes = snapshot_bytes;
    StartWithWorld(policy_, CatchingUp());
    EXPECT_EQ(RestartWithDateShiftedBy(8h), 8h);
    EXPECT_THAT(log_, HasSubstr("catching up on 28800.000s"));
    EXPECT_EQ(RestartWithDateShiftedBy(-8h), 0s);
    EXPECT_THAT(log_, HasSubstr("behind"));
    EXPECT_EQ(RestartWithDateShiftedBy(8h), 0s);
    EXPECT_EQ(RestartWithDateShiftedBy(1h), 1h);
    Must(server_->Delete(""));
  }
}

TEST_F(Downtime, AnImplausibleDateCreditsNothingAndSpoilsNoLaterStart) {
  StartWithWorld({}, CatchingUp());
  for (const std::chrono::seconds error : {years(-56), years(120)}) {
    EXPECT_EQ(RestartWithDateShiftedBy(error), 0s);
    EXPECT_THAT(log_, HasSubstr("implausible"));
    // It lives through this hour, so only the two after it are downtime.
    server_->Pass(1h);
    EXPECT_EQ(RestartWithDateShiftedBy(2h - error), 2h);
  }
  EXPECT_EQ(RestartWithDateShiftedBy(years(40)), 0s);
  EXPECT_EQ(RestartWithDateShiftedBy(years(-40)), 0s);
  EXPECT_EQ(RestartWithDateShiftedBy(1h), 1h);
}

TEST_F(Downtime, OneCatchUpIsBounded) {
  StartWithWorld({}, CatchingUp());
  EXPECT_EQ(RestartWithDateShiftedBy(days(400)), days(30));
  EXPECT_THAT(log_, HasSubstr("max_catch_up"));
  EXPECT_EQ(RestartWithDateShiftedBy(0s), 0s);

  Must(server_->Send<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(
      "{config: " + StoredConfig(CatchingUp() + "max_catch_up: '60s', ") + "}"));
  EXPECT_EQ(RestartWithDateShiftedBy(1h), 1min);
  for (const std::string most : {"0s", "-1s", "400000000s"})
    EXPECT_THAT(server_->Create("bad", "{max_catch_up: '" + most + "'}"),
                IsInvalid("max_catch_up"));
}

TEST_F(Downtime, ACatchUpTakesAsManyFramesAsStayExact) {
  Start();
  Must(server_->Create("", SwingingConfig(2, CatchingUp())));
  EXPECT_EQ(RestartWithDateShiftedBy(8h), 8h);
  EXPECT_EQ(server_->GetWorld().updates_out_of_cuts(), 0);
  EXPECT_EQ(server_->GetWorld().header().tick(), 29);
}

TEST_F(Downtime, ACrashInTheMiddleOfACatchUpLosesNoneOfItAndRepeatsNone) {
  Start();
  Must(server_->Create("", SwingingConfig(1, CatchingUp())));
  server_.reset();
  clock_.ShiftDate(8h);
  server_ = std::make_unique<TestHost>(clock_, Must(journal::DataDirectory::Open(files_, "data")));
  Must(server_->host_.OpenStoredWorlds());
  server_->host_.StartClocks();
  for (int turn = 0; turn < 10; ++turn) server_->io_.poll_one();
  server_->host_.Stop([] {});
  server_->RunUntilIdle();
  ASSERT_THAT(FirstSegment().size(), testing::AllOf(testing::Gt(100), testing::Lt(1'000)));

  Start();
  EXPECT_EQ(server_->GetWorld().header().time().seconds(), 8 * 3'600);
}

TEST_F(Downtime, AStepTellsOfUpdatesThatRanOutOfCuts) {
  Start();
  Must(server_->Create("", SwingingConfig(3)));
  v1::StepResponse reply;
  Must(server_->Run(JobFor(FromJson<v1::StepRequest>("{delta: '1500s', frames: 1}"), reply)));
  EXPECT_EQ(reply.updates_out_of_cuts(), 3);
}

}  // namespace
}  // namespace tickwell::host
