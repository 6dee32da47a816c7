// Cutting damaged files back to what is good in them. Each keeps a copy of all that it changes, in
// a new folder under `removed` in the data directory.
#pragma once

#include <string>

#include "engine/status.h"
#include "journal/store/data_directory.h"
#include "tickwell/v1/reply.pb.h"

namespace tickwell::journal {

struct Repair {
  v1::ResponseHeader reached;
  // If not, the damage was in a file that the world can do without.
  bool has_lost_changes = false;
  std::string copy_path;
};

// Leaves the world at the last record that any good snapshot leads to, without its history. It
// succeeds only if the world then opens.
Result<Repair> RepairWorld(DataDirectory& directory, const std::string& name);

// Returns the path of the copy.
Result<std::string> RepairRequests(DataDirectory& directory);

}  // namespace tickwell::journal
