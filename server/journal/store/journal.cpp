#include "journal/store/journal.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "journal/files/new_file.h"
#include "stored/records.h"

namespace tickwell::journal {

Result<JournalReader> JournalReader::Open(const WorldFolder& folder, const FolderListing& listing,
                                          std::uint64_t snapshot) {
  if (!listing.segments.contains(snapshot)) return MissingSegment(folder, snapshot);
  JournalReader reader;
  for (const auto& [number, size] : listing.segments) {
    if (number < snapshot) continue;
    TICKWELL_ASSIGN_OR_RETURN(RecordReader segment,
                              RecordReader::Open(*folder.files, folder.SegmentPath(number),
                                                 stored::FileKind::kJournal, number));
    reader.segments_.push_back(std::move(segment));
  }
  return reader;
}

Result<std::optional<v1::ChangeRecord>> JournalReader::Next() {
  std::optional<v1::ChangeRecord> record;
  while (true) {
    const bool is_newest = current_ + 1 == segments_.size();
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, segments_[current_].NextOfLog(is_newest));
    if (payload) {
      TICKWELL_RETURN_IF_ERROR(segment().Locate(stored::ParseStored(*payload, record.emplace())));
      TICKWELL_RETURN_IF_ERROR(segment().Locate(moves_.Unpack(*record)));
    }
    if (payload || is_newest) return record;
    const RecordReader& next = segments_[current_ + 1];
    if (segment().last_number() != next.last_number()) {
      return segment().Locate(
          stored::Damage("it ends with record {}, but {} starts after record {}",
                         segment().last_number(), next.path(), next.last_number()));
    }
    ++current_;
    moves_ = {};
  }
}

Result<std::shared_ptr<JournalWriter>> JournalWriter::Open(const WorldFolder& folder,
                                                           const JournalTail& tail,
                                                           Executor executor) {
  // The last process may have ended between a rename and its sync.
  TICKWELL_RETURN_IF_ERROR(folder.files->SyncDirectory(folder.path));
  auto writer = std::make_shared<JournalWriter>(folder, tail, std::move(executor));
  TICKWELL_RETURN_IF_ERROR(writer->SecureTail(tail));
  TICKWELL_RETURN_IF_ERROR(writer->LeaveOlderFormat());
  return writer;
}

Status JournalWriter::SecureTail(const JournalTail& tail) {
  TICKWELL_ASSIGN_OR_RETURN(const auto file, OpenSegment());
  if (tail.good_bytes == stored::kFileHeaderBytes && tail.torn_bytes == 0) return {};
  TICKWELL_RETURN_IF_ERROR(file->Truncate(tail.good_bytes));
  return Write({.last_record = tail.last_record, .needed = Safety::kSynced});
}

// An older program must refuse new records by their file's version, and not misread them.
Status JournalWriter::LeaveOlderFormat() {
  TICKWELL_ASSIGN_OR_RETURN(const auto file,
                            folder_.files->Open(folder_.SegmentPath(segment_), OpenMode::kRead));
  TICKWELL_ASSIGN_OR_RETURN(const std::string header, file->Read(0, stored::kFileHeaderBytes));
  return header == stored::FileHeader(stored::FileKind::kJournal) ? Status()
                                                                  : SwitchSegment(last_record_);
}

// After a crash, what it leaves is trimmed like any write that was cut short.
Status JournalWriter::CheckRoom(const WorldFolder& folder, const JournalTail& tail) {
  constexpr std::size_t kBytesToTry = std::size_t{64} << 10;
  TICKWELL_ASSIGN_OR_RETURN(
      const auto file, folder.files->Open(folder.SegmentPath(tail.segment), OpenMode::kAppend));
  // Truncate first, or the sync would make refused records durable.
  TICKWELL_RETURN_IF_ERROR(file->Truncate(tail.good_bytes));
  Status outcome = file->Append(std::string(kBytesToTry, '\0'));
  if (outcome.ok()) outcome = file->Sync();
  TICKWELL_RETURN_IF_ERROR(file->Truncate(tail.good_bytes));
  return outcome;
}

JournalWriter::JournalWriter(WorldFolder folder, const JournalTail& tail, Executor executor)
    : folder_(std::move(folder)),
      executor_(std::move(executor)),
      last_record_(tail.last_record),
      last_written_(tail.last_record),
      last_synced_(tail.last_record),
      segment_(tail.segment),
      safe_bytes_(tail.good_bytes) {}

std::size_t JournalWriter::Append(std::span<v1::ChangeRecord> records) {
  std::uint64_t number = last_record();
  std::string bytes;
  std::string payload;
  for (v1::ChangeRecord& record : records) {
    moves_.Pack(record);
    std::ignore = record.SerializeToString(&payload);
    stored::AppendRecord(++number, payload, bytes);
  }
  const std::scoped_lock lock(mutex_);
  Batch& batch = OpenBatch();
  batch.last_record = last_record_ = number;
  const std::size_t size = bytes.size();
  if (failure_.ok() && batch.records.empty()) batch.records.swap(bytes);
  if (failure_.ok()) batch.records += bytes;
  return size;
}

void JournalWriter::Await(Safety safety, Done done) {
  std::unique_lock lock(mutex_);
  const std::uint64_t last_safe = safety == Safety::kSynced ? last_synced_ : last_written_;
  if (last_safe < last_record_) {
    AddWaiter(safety, std::move(done));
    return;
  }
  lock.unlock();
  done({});
}

void JournalWriter::StartSegment(Done done) {
  moves_ = {};
  const std::scoped_lock lock(mutex_);
  // A batch of its own, so that its failure refuses no change that is already safe.
  AddWaiter(Safety::kSynced, [](const Status& /*outcome*/) {});
  batches_.push_back({.last_record = last_record_,
                      .needed = Safety::kSynced,
                      .starts_segment = true,
                      .waiters = {std::move(done)}});
}

std::uint64_t JournalWriter::last_record() const {
  const std::scoped_lock lock(mutex_);
  return last_record_;
}

std::uint64_t JournalWriter::last_safe_record() const {
  const std::scoped_lock lock(mutex_);
  return last_written_;
}

JournalWriter::Batch& JournalWriter::OpenBatch() {
  if (batches_.empty() || batches_.back().starts_segment)
    batches_.push_back({.last_record = last_record_});
  return batches_.back();
}

void JournalWriter::AddWaiter(Safety safety, Done done) {
  Batch& batch = OpenBatch();
  batch.needed = std::max(batch.needed, std::optional(safety));
  batch.waiters.push_back(std::move(done));
  if (std::exchange(is_task_posted_, true)) return;
  executor_([self = shared_from_this()] { self->WriteNextBatch(); });
}

void JournalWriter::WriteNextBatch() {
  std::unique_lock lock(mutex_);
  const Batch batch = std::move(batches_.front());
  batches_.pop_front();
  Status outcome = failure_;
  // Waiters that arrived during the last sync may already be covered by it.
  const bool is_synced = batch.last_record == last_synced_;
  lock.unlock();

  if (outcome.ok() && !is_synced) outcome = Write(batch);
  if (outcome.ok() && batch.starts_segment) outcome = SwitchSegment(batch.last_record);

  lock.lock();
  failure_ = outcome;
  if (outcome.ok()) last_written_ = batch.last_record;
  if (outcome.ok() && batch.needed == Safety::kSynced) last_synced_ = batch.last_record;
  // One batch a task, so that a busy world lets other worlds have the thread.
  is_task_posted_ = !batches_.empty() && batches_.front().needed;
  if (is_task_posted_) executor_([self = shared_from_this()] { self->WriteNextBatch(); });
  lock.unlock();
  for (const Done& done : batch.waiters)
    done(is_synced && !batch.starts_segment ? Status() : outcome);
}

Result<std::unique_ptr<File>> JournalWriter::OpenSegment() const {
  return folder_.files->Open(folder_.SegmentPath(segment_), OpenMode::kAppend);
}

// The seal goes after the sync, and needs none of its own. It is there to tell later damage to
// these records from a write that a crash cut short.
Status JournalWriter::Write(const Batch& batch) {
  const std::string seal = batch.needed == Safety::kSynced ? stored::Seal(batch.last_record) : "";
  TICKWELL_ASSIGN_OR_RETURN(const auto file, OpenSegment());
  Status outcome = file->Append(batch.records);
  if (outcome.ok() && !seal.empty()) outcome = file->Sync();
  if (outcome.ok()) outcome = file->Append(seal);
  if (!outcome.ok()) {
    if (file->Truncate(safe_bytes_).ok()) std::ignore = file->Sync();
    return outcome;
  }
  safe_bytes_ += batch.records.size() + seal.size();
  return {};
}

Status JournalWriter::SwitchSegment(std::uint64_t number) {
  // Only the newest segment may have a torn tail.
  TICKWELL_ASSIGN_OR_RETURN(const auto file, OpenSegment());
  TICKWELL_RETURN_IF_ERROR(file->Sync());
  const std::string path = folder_.SegmentPath(number);
  TICKWELL_RETURN_IF_ERROR(
      NewFile::Write(*folder_.files, path, stored::FileHeader(stored::FileKind::kJournal)));
  segment_ = number;
  safe_bytes_ = stored::kFileHeaderBytes;
  return {};
}

}  // namespace tickwell::journal
