#include "journal/store/world_store.h"

#include <algorithm>
#include <utility>

#include "journal/store/history.h"
#include "journal/store/snapshot_file.h"

namespace tickwell::journal {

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
    : folder_(std::move(folder)), journal_(std::move(journal)), options_(std::move(options)) {}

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

std::function<Result<PartSource>()> WorldStore::HoldHistory() {
  ++history_holds_;
  const std::shared_ptr<WorldStore> hold(
      this, [self = shared_from_this()](WorldStore* store) { --store->history_holds_; });
  return [hold, last_record = journal_->last_record()] {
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
  return size;
}

}  // namespace tickwell::journal
