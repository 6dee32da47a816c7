#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "calls/request_memory.h"
#include "engine/status.h"
#include "journal/files/file_system.h"

namespace tickwell::journal {

// Stores the ids of the requests that made and deleted worlds, which no world can remember. Its
// functions block. One thread at a time may use it.
class RequestFile {
 public:
  RequestFile(FileSystem& files, std::string path) : files_(files), path_(std::move(path)) {}

  // After a refusal, `memory` has those before the damage.
  Status Load(calls::RequestMemory& memory) const;

  // Stores the newest entry of `memory`, and all of them if the file needs writing afresh.
  Status SaveNewest(const calls::RequestMemory& memory);

  // Writes the file afresh.
  Status SaveAll(const calls::RequestMemory& memory);

 private:
  FileSystem& files_;
  std::string path_;
  std::unique_ptr<File> file_;  // While its tail is known to be good.
  std::uint64_t entries_ = 0;
};

}  // namespace tickwell::journal
