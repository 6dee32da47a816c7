#include "cluster/volume.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>

#include "support/scratch_directory.h"
#include "support/status_matchers.h"

namespace tickwell::cluster {
namespace {

class SharedVolume : public testing::Test {
 protected:
  SharedVolume() {
    Must(volume_.Succeed("w", 1, Owns));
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

  // An owner that is paused at its nth confirmation, while `meanwhile` takes the world from it.
  Result<Epoch> SucceedTooLate(Epoch epoch, int nth, const std::function<void()>& meanwhile) const {
    return volume_.Succeed("w", epoch, [&] {
      if (--nth == 0) meanwhile();
      return nth >= 0 ? Status() : Status(StatusCode::kUnavailable, "lost");
    });
  }

  ScratchDirectory scratch_;
  Volume volume_ = Must(Volume::Open(journal::PosixFileSystem(), scratch_ / "volume"));
};

TEST_F(SharedVolume, AnOldOwnersOpenFileDoesNotReachItsSuccessors) {
  std::ofstream old(JournalOf(1), std::ios::app);
  EXPECT_EQ(Must(volume_.Succeed("w", 5, Owns)), 5);
  old << "late" << std::flush;
  EXPECT_EQ(TextOf(5), "first");
  EXPECT_FALSE(std::filesystem::exists(volume_.PathOf("w", 1)));
}

TEST_F(SharedVolume, AnOwnerThatWakesInTheMiddleOfItsTakeoverHarmsNothing) {
  for (const int nth : {1, 2}) {
    const Epoch epoch = 10 * static_cast<Epoch>(nth);
    std::ignore = SucceedTooLate(epoch, nth, [&] {
      Must(volume_.Succeed("w", epoch + 1, Owns));
      std::ofstream(JournalOf(epoch + 1), std::ios::app) << nth;
    });
  }
  EXPECT_EQ(TextOf(Must(volume_.Succeed("w", 30, Owns))), "first12");
}

TEST_F(SharedVolume, AFolderThatACrashLeftHalfMadeDoesNotCountButItsEpochDoes) {
  std::filesystem::create_directories(volume_.PathOf("w", 7) + "/worlds.unfinished/w");
  EXPECT_EQ(volume_.PresenceOf("w"), Presence::kThere);
  EXPECT_EQ(Must(volume_.Succeed("w", 2, Owns)), 8);
  EXPECT_EQ(TextOf(8), "first");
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
