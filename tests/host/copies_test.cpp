#include <gmock/gmock.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "host/download.h"
#include "host/storage_fixture.h"
#include "host/upload.h"
#include "journal/files/new_file.h"
#include "journal/replay/divergence.h"

namespace tickwell::host {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class Copies : public StorageFixture {
 protected:
  void SetUp() override { StartWithWorld({.snapshot_bytes = 300}); }

  // Takes pieces until the last, or until it has to wait. Returns the file as it could end there.
  std::string Pull(Download& download) {
    while (!piece_.is_last()) {
      if (!is_waiting_) download.Next(piece_, TestHost::Into(outcome_));
      server_->RunUntilIdle();
      is_waiting_ = !outcome_;
      if (is_waiting_) break;
      Must(*std::exchange(outcome_, std::nullopt));
      bytes_ += piece_.data();
      ending_ = piece_.ending();
    }
    if (is_waiting_) return bytes_ + ending_;
    piece_.Clear();
    return std::exchange(bytes_, {});
  }

  std::string Record(const std::string& json = "{}") {
    return Pull(*Must(server_->host_.Record(FromJson<v1::RecordRequest>(json))));
  }

  std::string Snapshot() { return Pull(*Must(server_->host_.Snapshot({}))); }

  std::unique_ptr<journal::Player> Open(const std::string& file) {
    Must(journal::NewFile::Write(files_, "file", file));
    return Must(journal::Player::Open(files_, "file"));
  }

  std::unique_ptr<journal::Player> Replay(const std::string& file) {
    auto player = Open(file);
    while (Must(player->PlayToFrame())) player->PlayFrame();
    Must(player->replayer().mismatch());
    return player;
  }

  // A byte at a time.
  Status Restore(const std::string& world, const std::string& file) {
    const auto upload = server_->host_.Restore();
    v1::RestoreRequest request;
    request.set_world(world);
    for (const char byte : file) {
      request.set_data(std::string(1, byte));
      TICKWELL_RETURN_IF_ERROR(
          server_->Await([&](const Done& done) { upload->Add(request, done); }));
    }
    v1::RestoreResponse response;
    return server_->Await([&](const Done& done) { upload->Finish(response, done); });
  }

  void Fork(const std::string& name) {
    v1::ForkWorldRequest request;
    v1::ForkWorldResponse response;
    request.set_new_world(name);
    Must(server_->Await(
        [&](const Done& done) { server_->host_.ForkWorld(request, response, done); }));
  }

  v1::FilePiece piece_;
  std::optional<Status> outcome_;
  bool is_waiting_ = false;
  std::string bytes_;
  std::string ending_;
};

TEST_F(Copies, RecordingReachesBackOverSnapshotsAndRestarts) {
  for (int i = 0; i < 10; ++i) {
    Must(SetHunger(i));
    Must(server_->Step("{frames: 3}"));
    if (i == 5) LosePowerAndStart({.snapshot_bytes = 300});
  }
  ASSERT_GT(CountFiles("snapshot"), 2);
  const auto player = Replay(Record());
  EXPECT_EQ(player->replayer().hashes_checked(), 40);
  EXPECT_EQ(StateHash(player->state().world), server_->GetWorld().hash());
  EXPECT_EQ(Replay(Record("{hash_interval: 7}"))->replayer().hashes_checked(), 4 + 1);
}

TEST_F(Copies, LargeMovesSurviveSnapshotsAndRestartsAndAreRecordedAsTheyWereSent) {
  Must(server_->Send<v1::SpawnRequest, v1::SpawnResponse>("{entity_config: 'unit', count: 300}"));
  v1::MoveRequest move;
  v1::MoveResponse response;
  for (int frame = 0; frame < 9; ++frame) {
    move.Clear();
    move.set_request_id(std::to_string(frame));
    for (int id = 1; id <= 300; ++id) {
      move.add_ids(static_cast<std::uint64_t>(id));
      move.mutable_positions()->add_x(id + 0.1 * frame);
    }
    Must(server_->Run(JobFor(move, response)));
    // From here on, a restart goes on in the same segment.
    if (frame == 2 || frame == 5) LosePowerAndStart();
  }
  const Sight before = LookAt(*server_);
  LosePowerAndStart();
  Must(server_->Run(JobFor(move, response)));
  EXPECT_EQ(LookAt(*server_), before);
  EXPECT_EQ(StateHash(Replay(Record())->state().world), server_->GetWorld().hash());
}

TEST_F(Copies, FollowingJoinsThePastWithoutAGapOrARepeat) {
  Must(server_->Step("{frames: 2}"));
  const auto download = Must(server_->host_.Record(FromJson<v1::RecordRequest>("{follow: true}")));
  EXPECT_EQ(Replay(Pull(*download))->state().world.tick(), 2);
  Must(SetHunger(3));
  Must(server_->Step("{frames: 5}"));
  EXPECT_EQ(Replay(Pull(*download))->replayer().hashes_checked(), 8);
  download->Cancel();
  server_->RunUntilIdle();
  EXPECT_THAT(outcome_.value(), IsRefused(StatusCode::kCancelled));
}

TEST_F(Copies, WorldInMemoryIsRecordedFromNowOn) {
  server_ = std::make_unique<TestHost>(clock_);
  Must(server_->Create("", StoredConfig()));
  Must(server_->Step("{frames: 2}"));
  const auto download = Must(server_->host_.Record(FromJson<v1::RecordRequest>("{follow: true}")));
  Pull(*download);
  Must(server_->Step("{frames: 3}"));
  EXPECT_EQ(Replay(Pull(*download))->replayer().hashes_checked(), 3);
  Must(server_->Delete(""));
  EXPECT_THAT(outcome_.value(), IsRefused(StatusCode::kNotFound));
}

TEST_F(Copies, LargeChainedWorldIsHashedOnlyNowAndThenAndAtTheEnd) {
  Must(server_->Send<v1::SpawnRequest, v1::SpawnResponse>("{entity_config: 'unit', count: 10001}"));
  Must(server_->Step("{frames: 130}"));
  EXPECT_EQ(Replay(Record())->replayer().hashes_checked(), 2 + 1);
}

TEST_F(Copies, HistoryCanStillBeRecordedWhenTheDiskIsFull) {
  Must(server_->Step("{frames: 5}"));
  files_.SetFaults({.is_full = true});
  EXPECT_FALSE(SetHunger(1).ok());
  files_.SetFaults({});
  EXPECT_EQ(Replay(Record())->replayer().hashes_checked(), 5);
}

TEST_F(Copies, RestoreAndForkGiveIndependentStoredWorldsWithTheSameHash) {
  Must(server_->Step("{frames: 7}"));
  Must(Restore("restored", Snapshot()));
  Fork("forked");
  const std::uint64_t hash = server_->GetWorld().hash();
  Must(SetHunger(1));
  LosePowerAndStart();
  EXPECT_EQ(server_->GetWorld("restored").hash(), hash);
  EXPECT_EQ(server_->GetWorld("forked").hash(), hash);
}

// Both have the same input for tick 3. One hears of it late, and first plays another.
TEST_F(Copies, RecordingsAgreeOnTheTicksThatStoodAfterTheirRewinds) {
  const auto play = [&](const std::string& world, const std::vector<std::string>& batches) {
    Must(server_->Create(world, StoredConfig("rewind_ticks: 4, ")));
    for (const std::string& commands : batches) {
      Must(server_->Send<v1::ApplyRequest, v1::ApplyResponse>(
          fmt::format("{{world: '{}', commands: [{}]}}", world, commands)));
    }
    return Record("{world: '" + world + "'}");
  };
  const auto input = [](int id) {
    return fmt::format("{{schedule: {{tick: 3, commands: [{{despawn: {{ids: [{}]}}}}]}}}}", id);
  };
  const std::string on_time = play("a", {input(1), "{step: {frames: 6}}"});
  const std::string late =
      play("b", {input(2), "{step: {frames: 5}}", "{rewind: {tick: 4}}", "{step: {}}",
                 "{rewind: {tick: 2}}", input(1), "{step: {frames: 3}}", "{rewind: {tick: 4}}",
                 "{step: {frames: 2}}"});
  Must(journal::NewFile::Write(files_, "other", late));
  const auto b = Must(journal::Player::Open(files_, "other"));
  EXPECT_FALSE(Must(journal::FindDivergence(*Open(on_time), *b)));
  Must(b->replayer().mismatch());
  EXPECT_EQ(b->state().world.tick(), 6);

  Must(Restore("replayed", late));
  EXPECT_EQ(server_->GetWorld("replayed").hash(), server_->GetWorld("a").hash());
}

TEST_F(Copies, RestoreRefusesWhatIsNoWholeSnapshotAndMakesNoWorld) {
  const std::string file = Snapshot();
  EXPECT_THAT(Restore("", file), IsRefused(StatusCode::kAlreadyExists));
  EXPECT_THAT(Restore("new", ""), IsRefused(StatusCode::kDataLoss, "too short"));
  EXPECT_THAT(Restore("new", FirstSegment()), IsRefused(StatusCode::kDataLoss, "is a journal"));
  EXPECT_THAT(Restore("new", file.substr(0, file.size() - 24)),
              IsRefused(StatusCode::kDataLoss, "cut short"));
  EXPECT_THAT(Restore("new", file + file.substr(file.size() - 24)),
              IsRefused(StatusCode::kDataLoss, "after its end"));
  EXPECT_EQ(LookAt(*server_).size(), 1);
}

TEST_F(Copies, DivergenceNamesTheFirstTickEntityAndField) {
  Must(server_->Step("{frames: 3}"));
  Fork("other");
  for (const std::string world : {"default", "other"}) {
    Must(server_->Step("{world: '" + world + "', frames: 4}"));
    Must(server_->Send<v1::MoveRequest, v1::MoveResponse>(
        "{world: '" + world + "', ids: [2], positions: {y: [" +
        (world == "other" ? "0.30000000000000004" : "0.3") + "]}}"));
    Must(server_->Step("{world: '" + world + "', frames: 4}"));
  }
  const auto a = Open(Record());
  const auto b = Open(Record("{world: 'other'}"));
  const journal::Divergence found = Must(FindDivergence(*a, *b)).value();
  EXPECT_EQ(a->state().world.tick(), 7);
  EXPECT_THAT(found.differences.fields,
              ElementsAre(FieldsAre(EntityId{2}, "its position", "(0, 0.3, 0)",
                                    "(0, 0.30000000000000004, 0)")));
}

TEST_F(Copies, SnapshotBetweenTwoCommandsAgreesWithTheRecording) {
  Must(server_->Step());
  Must(SetHunger(1));
  const std::string snapshot = Snapshot();
  Must(SetHunger(2));
  EXPECT_FALSE(Must(FindDivergence(*Open(snapshot), *Open(Record()))).has_value());
  Must(server_->Step());
  EXPECT_FALSE(Must(FindDivergence(*Open(snapshot), *Open(Record()))).has_value());
}

}  // namespace
}  // namespace tickwell::host
