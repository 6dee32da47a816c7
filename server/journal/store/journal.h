#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/files/move_codec.h"
#include "journal/files/parts.h"
#include "journal/store/recovery.h"
#include "journal/store/world_folder.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

// Runs a task later, on a thread that may block.
using Executor = std::function<void(std::function<void()>)>;

// Is called exactly once, on any thread, when some work has ended.
using Done = std::function<void(const Status&)>;

inline Status MissingSegment(const WorldFolder& folder, std::uint64_t number) {
  return stored::Damage("{}, offset 0: the file is missing", folder.SegmentPath(number));
}

// Reads a world's records across its segments. It opens them all at once, so it does not mind if
// they are then removed.
class JournalReader {
 public:
  // Starts after the snapshot with this number.
  static Result<JournalReader> Open(const WorldFolder& folder, const FolderListing& listing,
                                    std::uint64_t snapshot);

  // Nothing at the end, or at a torn tail of the newest segment.
  Result<std::optional<v1::ChangeRecord>> Next();

  // The segment that it has come to.
  const RecordReader& segment() const { return segments_[current_]; }

 private:
  JournalReader() = default;

  std::vector<RecordReader> segments_;
  std::size_t current_ = 0;
  MoveCodec moves_;
};

// How far a record has come toward the disk.
enum class Safety : std::uint8_t {
  kWritten,  // It survives the end of the process.
  kSynced,   // It survives a power loss.
};

// Appends a world's records. They wait in memory until someone needs them safe. Then one task at a
// time writes and syncs all that has gathered, so waiters share their syncs. Its functions may be
// called from any thread, and do not block. The segment is open only during a write, so the number
// of worlds does not count toward the limit on descriptors.
//
// The first failure is final. The segment is cut back to its last safe record, if the disk lets it
// be, and every waiter for a later one gets that failure.
class JournalWriter : public std::enable_shared_from_this<JournalWriter> {
 public:
  // Trims a torn tail, and makes what was recovered as safe as if it had just been written. After a
  // segment of an older format version, it starts a new one.
  static Result<std::shared_ptr<JournalWriter>> Open(const WorldFolder& folder,
                                                     const JournalTail& tail, Executor executor);

  // Trims the tail too, and tries whether the segment can grow by more than a few records. It
  // blocks.
  static Status CheckRoom(const WorldFolder& folder, const JournalTail& tail);
  JournalWriter(WorldFolder folder, const JournalTail& tail, Executor executor);

  // Puts the records in one write, so that a failure takes all or none. It packs them in place, and
  // returns how many bytes they took.
  std::size_t Append(std::span<v1::ChangeRecord> records);

  // Calls `done` when every record so far is that safe.
  void Await(Safety safety, Done done);

  // Puts later records in a new segment, and calls `done` when that exists.
  void StartSegment(Done done);

  std::uint64_t last_record() const;
  // The last that any waiter has been told is safe.
  std::uint64_t last_safe_record() const;

 private:
  // Work for the disk, in order.
  struct Batch {
    std::string records;
    std::uint64_t last_record = 0;
    std::optional<Safety> needed;
    bool starts_segment = false;
    std::vector<Done> waiters;
  };

  // These are part of Open.
  Status SecureTail(const JournalTail& tail);
  Status LeaveOlderFormat();

  // These need the mutex held.
  Batch& OpenBatch();
  void AddWaiter(Safety safety, Done done);

  // These run in the one task.
  void WriteNextBatch();
  Result<std::unique_ptr<File>> OpenSegment() const;
  Status Write(const Batch& batch);
  Status SwitchSegment(std::uint64_t number);

  const WorldFolder folder_;
  const Executor executor_;
  MoveCodec moves_;  // Append and StartSegment share it, so they may not run at once.

  mutable std::mutex mutex_;
  std::deque<Batch> batches_;
  std::uint64_t last_record_;
  std::uint64_t last_written_;
  std::uint64_t last_synced_;
  bool is_task_posted_ = false;
  Status failure_;

  std::uint64_t segment_;
  std::uint64_t safe_bytes_;
};

}  // namespace tickwell::journal
