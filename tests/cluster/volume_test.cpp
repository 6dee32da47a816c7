#include "cluster/volume.h"

#include <gmock/gmock.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <string>

#include "support/scratch_directory.h"
#include "support/status_matchers.h"

namespace tickwell::cluster {
namespace {

class SharedVolume : public testing::Test {
 protected:
  SharedVolume() {
    Must(volume_.TakeOver("w", 1, Owns));
    std::filesystem::create_directory(volume_.PathOf("w", 1) + "/worlds/w");
    std::ofstream(JournalOf(1)) << "first";
  }

  static Status Owns() { return {}; }

  std::string JournalOf(Epoch epoch) const {
    return volume_.PathOf("w", epoch) + "/worlds/w/journal-0000000000000000";
  }

  std::string TextOf(Epoch epoch) const {
    std::string text;
    std::ifstream(JournalOf(epoch)) >> text;
    return text;
  }

  ScratchDirectory scratch_;
  Volume volume_ = Must(Volume::Open(journal::PosixFileSystem(), scratch_ / "volume"));
};

TEST_F(SharedVolume, AnOldOwnersOpenFileDoesNotReachItsSuccessors) {
  std::ofstream old(JournalOf(1), std::ios::app);
  EXPECT_EQ(Must(volume_.TakeOver("w", 5, Owns)), 5);
  old << "late" << std::flush;
  EXPECT_EQ(TextOf(5), "first");
  EXPECT_FALSE(std::filesystem::exists(volume_.PathOf("w", 1)));
}

TEST_F(SharedVolume, AnOwnerThatWakesAfterItsSuccessorHarmsNothing) {
  const auto succeed_and_write = [&](Revision revision) {
    std::ofstream(JournalOf(Must(volume_.TakeOver("w", revision, Owns))), std::ios::app)
        << revision;
  };
  // It was paused just after its confirmation, and then before it had begun.
  Must(volume_.TakeOver("w", 10, [&] {
    succeed_and_write(11);
    return Status();
  }));
  succeed_and_write(21);
  EXPECT_THAT(volume_.TakeOver("w", 20, [] { return Status(StatusCode::kUnavailable, "lost"); }),
              IsRefused(StatusCode::kUnavailable));
  volume_.Forget("w", 10);
  EXPECT_EQ(TextOf(Must(volume_.TakeOver("w", 30, Owns))), "first1121");
}

TEST_F(SharedVolume, AFolderThatACrashLeftHalfMadeDoesNotCount) {
  std::filesystem::create_directories(volume_.PathOf("w", 7) + "/worlds.unfinished/w");
  EXPECT_EQ(volume_.PresenceOf("w"), Presence::kThere);
  EXPECT_EQ(TextOf(Must(volume_.TakeOver("w", 8, Owns))), "first");
}

TEST_F(SharedVolume, EpochsGrowThoughEtcdCountsFromTheStartAgain) {
  Must(volume_.TakeOver("w", 100, Owns));
  Must(volume_.KeepEpochsGrowing([] { return Revision{100}; }));
  EXPECT_THAT(volume_.TakeOver("w", 2, Owns), IsRefused(StatusCode::kFailedPrecondition, "ahead"));
  Must(volume_.KeepEpochsGrowing([] { return Revision{1}; }));
  EXPECT_EQ(Must(volume_.TakeOver("another", 2, Owns)), 102);
}

TEST_F(SharedVolume, ADeletionIsRememberedForAWhile) {
  const std::string worlds = volume_.PathOf("w", 1) + "/worlds";
  std::filesystem::remove_all(worlds + "/w");
  EXPECT_EQ(volume_.PresenceOf("w"), Presence::kLatelyDeleted);
  std::filesystem::last_write_time(
      worlds, std::filesystem::last_write_time(worlds) - std::chrono::hours(1));
  EXPECT_EQ(volume_.PresenceOf("w"), Presence::kLongDeleted);
  volume_.Forget("w", 1);
  EXPECT_THAT(Must(volume_.Names()), testing::IsEmpty());
}

}  // namespace
}  // namespace tickwell::cluster
