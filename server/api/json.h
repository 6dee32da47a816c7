// A call's messages as JSON.
#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "engine/status.h"

namespace tickwell::api {

// Replaces JSON with the binary form of such a message, whose size in memory can be estimated
// before it is parsed. Blank text is an empty message.
Status ConvertJson(std::string& bytes, const google::protobuf::Message& prototype);

Status ParseJson(std::string json, google::protobuf::Message& message);

// Protobuf's canonical form, or if verbose with the names of the .proto files and the fields that
// are 0.
std::string ToJson(const google::protobuf::Message& message, bool is_verbose);

}  // namespace tickwell::api
