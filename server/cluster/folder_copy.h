#pragma once

#include <string>

#include "engine/status.h"
#include "journal/files/file_system.h"

namespace tickwell::cluster {

// Copies a world's folder to a new one, and syncs that. The files that can no longer change are
// only linked. Its last owner may still be at work: what that appends may or may not be copied, and
// if it adds or removes a file the copy is refused.
Status CopyWorldFolder(journal::FileSystem& files, const std::string& from, const std::string& to);

}  // namespace tickwell::cluster
