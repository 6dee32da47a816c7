#include "journal/store/past.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/refusals.h"
#include "journal/replay/replayer.h"
#include "journal/snapshot.h"
#include "journal/store/journal.h"

namespace tickwell::journal {
namespace {

// What some records hold of the frames that a world has run.
struct FrameSearch {
  std::uint64_t tick = 0;
  std::optional<std::uint64_t> last_record_with_tick;
  std::optional<std::uint64_t> earliest_tick;

  void Note(std::uint64_t number, const v1::ChangeRecord& record) {
    const auto frames = static_cast<std::uint64_t>(record.frame_hashes_size());
    if (frames == 0) return;
    earliest_tick = std::min(earliest_tick.value_or(UINT64_MAX), record.tick() + 1);
    if (tick > record.tick() && tick <= record.tick() + frames) last_record_with_tick = number;
  }
};

// Calls `visit(number, record)` for those after the snapshot, up to `last`.
template <typename Visit>
Status ForEachRecord(const WorldFolder& folder, const FolderListing& listing,
                     std::uint64_t snapshot, std::uint64_t last, const Visit& visit) {
  TICKWELL_ASSIGN_OR_RETURN(JournalReader reader, JournalReader::Open(folder, listing, snapshot));
  for (std::uint64_t number = snapshot + 1; number <= last; ++number) {
    TICKWELL_ASSIGN_OR_RETURN(auto record, reader.Next());
    if (!record) return reader.segment().Locate(stored::Damage("it is cut short"));
    TICKWELL_RETURN_IF_ERROR(reader.segment().Locate(visit(number, *std::move(record))));
  }
  return {};
}

Result<calls::WorldState> ReplayUntil(const WorldFolder& folder, const FolderListing& listing,
                                      std::uint64_t snapshot, const FrameSearch& found,
                                      const WorldOptions& options) {
  TICKWELL_ASSIGN_OR_RETURN(LoadedSnapshot loaded,
                            ReadSnapshot(*folder.files, folder.SnapshotPath(snapshot), options));
  Replayer replayer(loaded.state);
  const std::uint64_t last = *found.last_record_with_tick;
  const auto play = [&](std::uint64_t number, v1::ChangeRecord record) {
    if (number < last) return replayer.Play(std::move(record));
    TICKWELL_RETURN_IF_ERROR(replayer.Begin(std::move(record)));
    while (replayer.has_frames() && loaded.state.world.tick() < found.tick) replayer.RunFrame();
    return replayer.mismatch();
  };
  TICKWELL_RETURN_IF_ERROR(ForEachRecord(folder, listing, snapshot, last, play));
  loaded.state.step.reset();
  return std::move(loaded.state);
}

Result<calls::WorldState> Rewound(calls::WorldState state, std::uint64_t tick,
                                  std::optional<std::uint64_t> recorded) {
  TICKWELL_RETURN_IF_ERROR(CheckReachesBack(state, tick, recorded));
  if (state.sequence > 0) TICKWELL_RETURN_IF_ERROR(Rewind(state.world, tick));
  state.schedule.Follow(state.world);
  return state;
}

}  // namespace

Result<calls::WorldState> ReadPast(const WorldFolder& folder, const FolderListing& listing,
                                   std::uint64_t last_record, std::uint64_t tick,
                                   const WorldOptions& options) {
  FrameSearch search{tick};
  const auto note = [&](std::uint64_t number, const v1::ChangeRecord& record) {
    search.Note(number, record);
    return Status();
  };
  for (const auto& [snapshot, size] : std::views::reverse(listing.snapshots)) {
    if (snapshot >= last_record) continue;
    TICKWELL_RETURN_IF_ERROR(
        ForEachRecord(folder, listing, snapshot, std::exchange(last_record, snapshot), note));
    if (search.last_record_with_tick)
      return ReplayUntil(folder, listing, snapshot, search, options);
  }
  const std::string oldest = folder.SnapshotPath(listing.snapshots.begin()->first);
  TICKWELL_ASSIGN_OR_RETURN(LoadedSnapshot loaded, ReadSnapshot(*folder.files, oldest, options));
  return Rewound(std::move(loaded.state), tick, search.earliest_tick);
}

Result<calls::WorldState> RewindImage(const PartSource& image, std::uint64_t tick,
                                      const WorldOptions& options) {
  TICKWELL_ASSIGN_OR_RETURN(calls::WorldState state,
                            StateLoader(Scope::kSimulation, options).LoadAll(image));
  return Rewound(std::move(state), tick, std::nullopt);
}

Status CheckReachesBack(const calls::WorldState& state, std::uint64_t tick,
                        std::optional<std::uint64_t> recorded) {
  const std::optional<std::uint64_t> own = calls::EarliestPastTick(state);
  if (own && tick >= *own && tick <= state.world.tick()) return {};
  const std::optional<std::uint64_t> earliest = own ? own : recorded;
  return Refusal(StatusCode::kFailedPrecondition,
                 "at_tick: {} is further back than the world's history, {}; it reaches as far as "
                 "the journal (--history-size) or the config's `rewind_ticks`",
                 tick, earliest ? fmt::format("which starts at {}", *earliest) : "which is empty");
}

}  // namespace tickwell::journal
