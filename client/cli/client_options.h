#pragma once

#include "cli/arguments.h"
#include "engine/status.h"
#include "tickwell/client.h"

namespace tickwell::cli {

// Reads the files that the arguments name.
Result<ClientOptions> ClientOptionsOf(const Arguments& arguments);

}  // namespace tickwell::cli
