#include "journal/store/world_store.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "engine/status.h"
#include "journal/files/parts.h"
#include "journal/store/journal.h"
#include "journal/store/past.h"
#include "journal/store/world_folder.h"

namespace tickwell::journal {
namespace {

constexpr std::size_t kChangeBytesInPart = std::size_t{1} << 20;
constexpr std::uint64_t kNoTick = UINT64_MAX;

class History {
 public:
  History(PartReader snapshot, JournalReader journal, std::uint64_t last_record)
      : snapshot_(std::move(snapshot)), journal_(std::move(journal)), last_record_(last_record) {}

  Result<std::optional<v1::FilePart>> Next() {
    while (snapshot_) {
      TICKWELL_ASSIGN_OR_RETURN(auto part, snapshot_->Next());
      if (!part) snapshot_.reset();
      if (part && part->has_world()) {
        part->mutable_world()->clear_event_log();
        part->mutable_world()->clear_event_queues();
      }
      if (part && !part->has_events() && !part->has_requests()) return part;
    }
    return NextChanges();
  }

 private:
  Result<std::optional<v1::FilePart>> NextChanges() {
    std::optional<v1::FilePart> part;
    for (std::size_t bytes = 0;
         bytes < kChangeBytesInPart && journal_.segment().last_number() < last_record_;) {
      TICKWELL_ASSIGN_OR_RETURN(auto record, journal_.Next());
      if (!record) return journal_.segment().Locate(stored::Damage("it is cut short"));
      if (!part) part.emplace();
      bytes += record->ByteSizeLong();
      *part->mutable_changes()->add_changes() = *std::move(record);
    }
    return part;
  }

  std::optional<PartReader> snapshot_;  // Until its end.
  JournalReader journal_;
  std::uint64_t last_record_;
};

// The parts of a recording, from the folder's oldest snapshot up to this record. The files may be
// removed once it has returned.
Result<PartSource> OpenHistory(const WorldFolder& folder, std::uint64_t last_record) {
  TICKWELL_ASSIGN_OR_RETURN(const FolderListing listing, folder.List());
  const std::uint64_t oldest = listing.snapshots.begin()->first;
  TICKWELL_ASSIGN_OR_RETURN(
      PartReader snapshot,
      PartReader::Open(*folder.files, folder.SnapshotPath(oldest), stored::FileKind::kSnapshot));
  TICKWELL_ASSIGN_OR_RETURN(JournalReader journal, JournalReader::Open(folder, listing, oldest));
  const auto history =
      std::make_shared<History>(std::move(snapshot), std::move(journal), last_record);
  return PartSource([history] { return history->Next(); });
}

// Calls may have come between the oldest snapshot and its tick's frame, unless the world was new.
// Damage there must not keep the world from opening.
std::uint64_t EarliestTickIn(const WorldFolder& folder) {
  const auto listing = folder.List();
  if (!listing.ok() || listing->snapshots.empty()) return kNoTick;
  const std::string oldest = folder.SnapshotPath(listing->snapshots.begin()->first);
  auto reader = PartReader::Open(*folder.files, oldest, stored::FileKind::kSnapshot);
  const auto part = reader.ok() ? reader->Next() : reader.status();
  if (!part.ok() || !*part) return kNoTick;
  const v1::SavedWorld& world = (*part)->world();
  return world.tick() + (world.sequence() > 0 ? 1 : 0);
}

}  // namespace

Result<std::shared_ptr<WorldStore>> WorldStore::Open(const WorldFolder& folder,
                                                     const JournalTail& tail,
                                                     const StoreOptions& options) {
  TICKWELL_ASSIGN_OR_RETURN(const FolderListing listing, folder.List());
  for (const std::string& path : listing.unfinished)
    TICKWELL_RETURN_IF_ERROR(folder.files->Remove(path));
  TICKWELL_ASSIGN_OR_RETURN(auto journal, JournalWriter::Open(folder, tail, options.for_syncs));
  return std::make_shared<WorldStore>(folder, std::move(journal), options);
}

WorldStore::WorldStore(WorldFolder folder, std::shared_ptr<JournalWriter> journal,
                       StoreOptions options)
    : folder_(std::move(folder)),
      journal_(std::move(journal)),
      options_(std::move(options)),
      earliest_tick_(EarliestTickIn(folder_)) {}

std::optional<std::uint64_t> WorldStore::earliest_tick() const {
  const std::uint64_t tick = earliest_tick_;
  return tick == kNoTick ? std::nullopt : std::optional(tick);
}

void WorldStore::SaveSnapshot(PartSource image, std::function<void(Result<std::uint64_t>)> done) {
  journal_->StartSegment([self = shared_from_this(), number = journal_->last_record(),
                          image = std::move(image), done = std::move(done)](const Status& started) {
    if (!started.ok()) {
      done(started);
      return;
    }
    self->options_.for_snapshots([=] { done(self->ReplaceHistory(number, image)); });
  });
}

std::shared_ptr<WorldStore> WorldStore::Hold() {
  ++history_holds_;
  return {this, [self = shared_from_this()](WorldStore* store) { --store->history_holds_; }};
}

std::function<Result<calls::WorldState>()> WorldStore::HoldPast(std::uint64_t tick,
                                                                WorldOptions options) {
  return [hold = Hold(), last_record = journal_->last_record(), tick,
          options = std::move(options)]() -> Result<calls::WorldState> {
    // It waits only for a removal that began before the hold.
    std::unique_lock lock(hold->history_mutex_);
    TICKWELL_ASSIGN_OR_RETURN(const FolderListing listing, hold->folder_.List());
    lock.unlock();
    return ReadPast(hold->folder_, listing,
                    std::min(last_record, hold->journal_->last_safe_record()), tick, options);
  };
}

std::function<Result<PartSource>()> WorldStore::HoldHistory() {
  return [hold = Hold(), last_record = journal_->last_record()] {
    const std::scoped_lock lock(hold->history_mutex_);
    return OpenHistory(hold->folder_, std::min(last_record, hold->journal_->last_safe_record()));
  };
}

Result<std::uint64_t> WorldStore::ReplaceHistory(std::uint64_t number, const PartSource& image) {
  TICKWELL_ASSIGN_OR_RETURN(
      const std::uint64_t size,
      WriteSnapshot(*folder_.files, folder_.SnapshotPath(number), image, give_up_.get_token()));
  const std::scoped_lock lock(history_mutex_);
  if (history_holds_ == 0) TICKWELL_RETURN_IF_ERROR(folder_.DropHistory(options_.history_bytes));
  earliest_tick_ = EarliestTickIn(folder_);
  return size;
}

}  // namespace tickwell::journal
