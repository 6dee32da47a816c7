#include "journal/store/recovery.h"

#include <utility>

#include "journal/files/parts.h"
#include "journal/replay/replayer.h"
#include "journal/snapshot/state_loader.h"
#include "journal/store/journal_reader.h"

namespace tickwell::journal {
namespace {

Result<RecoveredWorld> ReadSnapshot(const WorldFolder& folder, std::uint64_t number,
                                    WorldOptions options) {
  TICKWELL_ASSIGN_OR_RETURN(
      PartReader parts,
      PartReader::Open(*folder.files, folder.SnapshotPath(number), FileKind::kSnapshot));
  StateLoader loader(Scope::kWithEventsAndRequests, std::move(options));
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto part, parts.Next());
    if (!part) break;
    TICKWELL_RETURN_IF_ERROR(parts.frames().Locate(loader.Add(*part)));
  }
  auto state = loader.Finish();
  if (!state.ok()) return parts.frames().Locate(state.status());
  return RecoveredWorld{.state = *std::move(state),
                        .last_change_at = loader.saved_at(),
                        .snapshot = number,
                        .tail = {.last_record = number}};
}

Status ReplayJournal(const WorldFolder& folder, const FolderListing& listing,
                     std::uint64_t last_record, RecoveredWorld& world) {
  TICKWELL_ASSIGN_OR_RETURN(JournalReader reader,
                            JournalReader::Open(folder, listing, world.snapshot));
  Replayer replayer(world.state);
  for (; world.tail.last_record < last_record; ++world.tail.last_record) {
    TICKWELL_ASSIGN_OR_RETURN(auto record, reader.Next());
    if (!record) {
      const auto [segment, size] = *listing.segments.rbegin();
      const std::uint64_t good_bytes = reader.segment().good_bytes();
      world.tail = {world.tail.last_record, segment, good_bytes, size - good_bytes};
      break;
    }
    world.last_change_at = record->made_at();
    TICKWELL_RETURN_IF_ERROR(reader.segment().Locate(replayer.Play(*std::move(record))));
  }
  return {};
}

// Returns the number of its last frame.
Result<std::uint64_t> CheckFrames(FileSystem& files, const std::string& path, FileKind kind,
                                  std::uint64_t last_number) {
  TICKWELL_ASSIGN_OR_RETURN(FrameReader reader, FrameReader::Open(files, path, kind, last_number));
  for (bool is_sealed = false;;) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, reader.Next());
    if (!payload && is_sealed) return reader.last_number();
    if (!payload) return reader.Locate(Damage("it is cut short"));
    is_sealed = payload->empty();
  }
}

// The files before the newest snapshot are needed only for recordings, but damage in them shows a
// disk that can't be trusted.
Status CheckHistory(const WorldFolder& folder, const FolderListing& listing, std::uint64_t newest) {
  for (const auto& [number, size] : listing.snapshots) {
    if (number == newest) break;
    TICKWELL_RETURN_IF_ERROR(
        CheckFrames(*folder.files, folder.SnapshotPath(number), FileKind::kSnapshot, 0).status());
    if (!listing.segments.contains(number)) return MissingSegment(folder, number);
  }
  for (const auto& [number, size] : listing.segments) {
    if (number >= newest) break;
    TICKWELL_ASSIGN_OR_RETURN(
        const std::uint64_t last,
        CheckFrames(*folder.files, folder.SegmentPath(number), FileKind::kJournal, number));
    const bool is_needed = number >= listing.snapshots.begin()->first;
    if (is_needed && !listing.segments.contains(last)) return MissingSegment(folder, last);
  }
  return {};
}

}  // namespace

Result<RecoveredWorld> ReadWorld(const WorldFolder& folder, const FolderListing& listing,
                                 std::uint64_t snapshot, std::uint64_t last_record,
                                 WorldOptions options) {
  TICKWELL_ASSIGN_OR_RETURN(RecoveredWorld world,
                            ReadSnapshot(folder, snapshot, std::move(options)));
  if (last_record > snapshot) world.damage = ReplayJournal(folder, listing, last_record, world);
  return world;
}

Result<RecoveredWorld> RecoverWorld(const WorldFolder& folder, WorldOptions options,
                                    std::uint64_t last_record) {
  TICKWELL_ASSIGN_OR_RETURN(const FolderListing listing, folder.List());
  const std::uint64_t newest = listing.snapshots.rbegin()->first;
  TICKWELL_RETURN_IF_ERROR(CheckHistory(folder, listing, newest));
  TICKWELL_ASSIGN_OR_RETURN(RecoveredWorld world,
                            ReadWorld(folder, listing, newest, last_record, std::move(options)));
  TICKWELL_RETURN_IF_ERROR(world.damage);
  return world;
}

}  // namespace tickwell::journal
