// Snapshots and recordings: a compressed FilePart in each record, and a seal at the end.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/status.h"
#include "journal/files/file_system.h"
#include "journal/files/record_reader.h"
#include "journal/files/records.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::journal {

// Gives a part on each call, and nothing when there are no more.
using PartSource = std::function<Result<std::optional<v1::FilePart>>()>;

// Is told how much memory the next step on a part will take in all, and may refuse it.
using AdmitMemory = std::function<Status(std::size_t bytes)>;
// Checks the file at a path.
using ReadBack = std::function<Status(const std::string&)>;

// Turns parts into the bytes of a file.
class PartEncoder {
 public:
  explicit PartEncoder(FileKind kind) : kind_(kind) {}

  void Append(const v1::FilePart& part, std::string& out);
  // The bytes that end the file after the parts so far.
  std::string Ending() const { return Seal(parts_); }

 private:
  FileKind kind_;
  std::uint64_t parts_ = 0;
};

// Turns the payloads of a file's records into parts.
class PartDecoder {
 public:
  // Nothing for the seal.
  Result<std::optional<v1::FilePart>> Decode(std::string_view payload,
                                             const AdmitMemory& admit = {});
  // Whether the file may end here.
  Status CheckEnd() const;

 private:
  bool is_sealed_ = false;
};

// Reads one file's parts. Its refusals name the file and the offset.
class PartReader {
 public:
  static Result<PartReader> Open(FileSystem& files, std::string path, FileKind kind);

  // Nothing at the end.
  Result<std::optional<v1::FilePart>> Next();

  const RecordReader& records() const { return records_; }

 private:
  explicit PartReader(RecordReader records) : records_(std::move(records)) {}

  RecordReader records_;
  PartDecoder decoder_;
};

// Writes the whole file, or none. It gets its name only if `read_back` accepts it. Returns its
// size.
Result<std::uint64_t> WriteParts(FileSystem& files, const std::string& path, FileKind kind,
                                 const PartSource& source, const ReadBack& read_back = {});

// Returns kDataLoss if the bytes do not parse.
Status ParseStored(std::string_view bytes, google::protobuf::Message& message);

}  // namespace tickwell::journal
