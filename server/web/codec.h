// A call's messages as the bytes of an HTTP body.
#pragma once

#include <cstdint>
#include <string>

#include "api/call.h"
#include "engine/status.h"

namespace tickwell::web {

enum class Codec : std::uint8_t {
  kBinary,
  kJson,         // Protobuf's canonical form.
  kVerboseJson,  // With the names of the .proto files, and with the fields that are 0.
};

// One message, as it came.
struct RawRequest {
  std::string bytes;
  bool is_gzipped = false;
};

// Parses the bytes and hands them to the call as a request. It may take long, and calls `then` as
// the call does.
void DecodeRequest(Codec codec, RawRequest raw, const api::Admission::Setup& setup, api::Call& call,
                   const api::Then& then);

std::string Encode(Codec codec, const api::Message& message);

}  // namespace tickwell::web
