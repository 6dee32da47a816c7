#pragma once

#include <string>

namespace tickwell {

// Sends the server's log, and those of gRPC and protobuf, to standard error.
void SetUpLogging(const std::string& format, const std::string& level);

}  // namespace tickwell
