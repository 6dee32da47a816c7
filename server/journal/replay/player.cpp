#include "journal/replay/player.h"

#include <utility>

#include "journal/snapshot.h"

namespace tickwell::journal {
namespace {

// It stops at any damage, which the player reports when it comes to that.
std::deque<Player::Rewind> FindLastingRewinds(RecordingReader reader) {
  std::deque<Player::Rewind> rewinds;
  for (auto record = reader.NextChange(); record.ok() && *record; record = reader.NextChange()) {
    if (!calls::IsRewind(**record)) continue;
    while (!rewinds.empty() && rewinds.back().tick >= (*record)->tick()) rewinds.pop_back();
    rewinds.push_back({(*record)->sequence(), (*record)->tick()});
  }
  return rewinds;
}

}  // namespace

Result<RecordingReader> RecordingReader::Open(FileSystem& files, const std::string& path) {
  TICKWELL_ASSIGN_OR_RETURN(PartReader parts,
                            PartReader::Open(files, path, stored::FileKind::kRecording));
  return RecordingReader(std::move(parts));
}

Result<calls::WorldState> RecordingReader::ReadStart(WorldOptions options) {
  const PartSource until_changes = [this]() -> Result<std::optional<v1::FilePart>> {
    TICKWELL_ASSIGN_OR_RETURN(auto part, parts_.Next());
    if (!part || !part->has_changes()) return part;
    changes_ = std::move(*part->mutable_changes());
    return std::optional<v1::FilePart>();
  };
  return StateLoader(Scope::kSimulation, std::move(options)).LoadAll(until_changes, &records());
}

Result<std::optional<v1::ChangeRecord>> RecordingReader::NextChange() {
  while (next_change_ == changes_.changes_size()) {
    TICKWELL_ASSIGN_OR_RETURN(auto part, parts_.Next());
    if (!part) return std::optional<v1::ChangeRecord>();
    changes_ = std::move(*part->mutable_changes());
    next_change_ = 0;
  }
  return std::optional(std::move(*changes_.mutable_changes(next_change_++)));
}

Result<std::unique_ptr<Player>> Player::Open(FileSystem& files, const std::string& path,
                                             WorldOptions options) {
  TICKWELL_ASSIGN_OR_RETURN(RecordingReader reader, RecordingReader::Open(files, path));
  TICKWELL_ASSIGN_OR_RETURN(calls::WorldState state, reader.ReadStart(std::move(options)));
  TICKWELL_ASSIGN_OR_RETURN(RecordingReader scout, RecordingReader::Open(files, path));
  auto player = std::make_unique<Player>(std::move(reader), std::move(state),
                                         FindLastingRewinds(std::move(scout)));
  if (!player->rewinds_.empty() && player->rewinds_.front().tick < player->state_.world.tick())
    TICKWELL_RETURN_IF_ERROR(player->PlayThroughRewind());
  return player;
}

Player::Player(RecordingReader reader, calls::WorldState state, std::deque<Rewind> rewinds)
    : rewinds_(std::move(rewinds)),
      reader_(std::move(reader)),
      state_(std::move(state)),
      replayer_(state_) {}

Result<bool> Player::PlayChange() {
  if (rewinds_.empty() || rewinds_.front().tick > state_.world.tick())
    return replayer_.has_frames() ? false : BeginNextChange();
  TICKWELL_RETURN_IF_ERROR(PlayThroughRewind());
  return true;
}

Status Player::PlayThroughRewind() {
  const std::uint64_t last = rewinds_.front().sequence;
  rewinds_.pop_front();
  for (bool has_more = true; has_more && state_.sequence < last && replayer_.mismatch().ok();) {
    while (replayer_.has_frames()) replayer_.RunFrame();
    TICKWELL_ASSIGN_OR_RETURN(has_more, BeginNextChange());
  }
  return {};
}

Result<bool> Player::BeginNextChange() {
  TICKWELL_ASSIGN_OR_RETURN(auto record, reader_.NextChange());
  if (!record) return false;
  // Nobody will retry, so a long recording need not fill memory with request ids.
  state_.requests.Expire({}, {});
  TICKWELL_RETURN_IF_ERROR(records().Locate(replayer_.Begin(*std::move(record))));
  return true;
}

Result<bool> Player::PlayToFrame() {
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const bool has_played, PlayChange());
    if (!has_played) return replayer_.has_frames();
  }
}

}  // namespace tickwell::journal
