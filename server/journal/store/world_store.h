#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "engine/status.h"
#include "journal/files/parts.h"
#include "journal/store/journal.h"
#include "journal/store/recovery.h"
#include "journal/store/world_folder.h"

namespace tickwell::journal {

struct StoreOptions {
  Executor for_syncs;
  Executor for_snapshots;
  // How much to keep, for recordings, of the files that a restart no longer needs.
  std::uint64_t history_bytes = 0;
};

// The files of one open world. Its functions may be called from any thread.
class WorldStore : public std::enable_shared_from_this<WorldStore> {
 public:
  static Result<std::shared_ptr<WorldStore>> Open(const WorldFolder& folder,
                                                  const JournalTail& tail,
                                                  const StoreOptions& options);

  WorldStore(WorldFolder folder, std::shared_ptr<JournalWriter> journal, StoreOptions options);

  const WorldFolder& folder() const { return folder_; }
  JournalWriter& journal() { return *journal_; }

  // Of those that HoldPast can give, or will once it has come.
  std::optional<std::uint64_t> earliest_tick() const;

  // Saves the world as of the latest record, and drops old history. Only one at a time. After a
  // failure the journal goes on, unless it has failed too. `done` gets the snapshot's size.
  void SaveSnapshot(PartSource image, std::function<void(Result<std::uint64_t>)> done);

  // Makes a snapshot that is under way fail soon.
  void GiveUpSnapshots() { give_up_.request_stop(); }

  // Keeps all history for as long as the function that it returns lives. That blocks, and
  // gives the parts of a recording up to the record that is now the latest, or the last that is
  // safe by then.
  std::function<Result<PartSource>()> HoldHistory();
  // The same, but the function gives the world just after the frame that made this tick.
  std::function<Result<calls::WorldState>()> HoldPast(std::uint64_t tick, WorldOptions options);

 private:
  std::shared_ptr<WorldStore> Hold();
  Result<std::uint64_t> ReplaceHistory(std::uint64_t number, const PartSource& image);

  const WorldFolder folder_;
  const std::shared_ptr<JournalWriter> journal_;
  const StoreOptions options_;
  std::stop_source give_up_;
  std::atomic<std::uint64_t> earliest_tick_;
  std::atomic<int> history_holds_ = 0;
  std::mutex history_mutex_;  // Held while old files are removed or opened.
};

}  // namespace tickwell::journal
