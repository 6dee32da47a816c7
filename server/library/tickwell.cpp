// The C interface: turns its arguments into messages, and replies and exceptions into bytes and
// codes.
#include "tickwell.h"

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/json.h"
#include "common/refusals.h"
#include "common/text.h"
#include "library/in_process_host.h"
#include "wire/fields.h"
#include "wire/limits.h"
#include "worldfile/world_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): C programs see this name.
struct tickwell_host {
  explicit tickwell_host(std::size_t threads) : host(threads) {}

  tickwell::library::InProcessHost host;
  std::set<std::uint64_t> json_streams;
  std::string reply;
  bool is_broken = false;
};

namespace tickwell::library {
namespace {

enum class Format : std::uint8_t { kBinary, kJson };

// Nothing stands for a stream that has no message yet.
using Reply = Result<std::optional<std::string>>;

std::string_view TextOrEmpty(const char* text) { return text != nullptr ? text : ""; }

Result<std::string_view> BytesOf(const char* name, const void* data, std::size_t size) {
  // A protobuf message can hold no more.
  constexpr std::size_t kMaxBytes = INT32_MAX;
  if (data == nullptr && size > 0)
    return InvalidArgument("{}: is null, but its size is {}", name, size);
  if (size > kMaxBytes)
    return ResourceExhausted("{}: its {} bytes are past the limit of 2 GiB", name, size);
  return std::string_view(size > 0 ? static_cast<const char*>(data) : "", size);
}

Result<const Method*> MethodNamed(const char* name) {
  if (const Method* method = calls::FindMethod(TextOrEmpty(name))) return method;
  std::vector<std::string> names;
  for (const Method& method : calls::AllMethods()) names.push_back(method.name);
  return Refusal(StatusCode::kUnimplemented, "call: there is no {}; {}", Quoted(TextOrEmpty(name)),
                 SuggestName(TextOrEmpty(name), names));
}

Result<api::OwnedMessage> Decode(const Method& method, Format format, const void* data,
                                 std::size_t size) {
  TICKWELL_ASSIGN_OR_RETURN(const std::string_view bytes, BytesOf("request", data, size));
  if (method.shape != calls::Shape::kUpload && size > wire::kMaxRequestBytes) {
    return ResourceExhausted("request: its {} bytes are past the limit of {}; split the call", size,
                             wire::kMaxRequestBytes);
  }
  api::OwnedMessage request(method.request->New());
  if (format == Format::kJson) {
    TICKWELL_RETURN_IF_ERROR(api::ParseJson(std::string(bytes), *request));
  } else if (!request->ParseFromArray(bytes.data(), static_cast<int>(size))) {
    return wire::Unparsable(*request);
  }
  return request;
}

Reply Encode(Format format, const Message& message) {
  return {format == Format::kJson ? api::ToJson(message, /*is_verbose=*/true)
                                  : message.SerializeAsString()};
}

template <typename Request>
Result<std::unique_ptr<Message>> CallWith(tickwell_host& host, const char* world, Request request) {
  request.set_world(std::string(TextOrEmpty(world)));
  const Method& method = calls::MethodOf(request);
  return host.host.Call(method, api::OwnedMessage(new Request(std::move(request))));
}

Reply Call(tickwell_host& host, const char* call, Format format, const void* data,
           std::size_t size) {
  TICKWELL_ASSIGN_OR_RETURN(const Method* method, MethodNamed(call));
  TICKWELL_ASSIGN_OR_RETURN(api::OwnedMessage request, Decode(*method, format, data, size));
  TICKWELL_ASSIGN_OR_RETURN(const auto response, host.host.Call(*method, std::move(request)));
  return Encode(format, *response);
}

Reply OpenStream(tickwell_host& host, const char* call, Format format, const void* data,
                 std::size_t size, std::uint64_t* stream) {
  if (stream == nullptr) return InvalidArgument("stream: is null; give a place for its number");
  *stream = 0;
  TICKWELL_ASSIGN_OR_RETURN(const Method* method, MethodNamed(call));
  TICKWELL_ASSIGN_OR_RETURN(api::OwnedMessage request, Decode(*method, format, data, size));
  TICKWELL_ASSIGN_OR_RETURN(*stream, host.host.OpenStream(*method, std::move(request)));
  if (format == Format::kJson) host.json_streams.insert(*stream);
  return {""};
}

Reply Next(tickwell_host& host, std::uint64_t stream, std::uint32_t wait_ms) {
  const Format format = host.json_streams.contains(stream) ? Format::kJson : Format::kBinary;
  const Result<const Message*> message = host.host.Next(stream, std::chrono::milliseconds(wait_ms));
  if (!host.host.IsOpen(stream)) host.json_streams.erase(stream);
  TICKWELL_RETURN_IF_ERROR(message.status());
  return *message != nullptr ? Encode(format, **message) : Reply(std::nullopt);
}

Result<v1::WorldConfig> ReadWorldFile(const char* text, std::size_t size) {
  TICKWELL_ASSIGN_OR_RETURN(const std::string_view bytes, BytesOf("text", text, size));
  worldfile::WorldFile file = worldfile::ParseWorldFile(bytes);
  if (file.config) return *std::move(file.config);
  std::string lines;
  for (const worldfile::Diagnostic& diagnostic : file.diagnostics)
    lines += (lines.empty() ? "" : "\n") + diagnostic.ToString("text");
  return Status(StatusCode::kInvalidArgument, lines);
}

int Answer(StatusCode code, const char* text, std::size_t size, const char** reply,
           std::size_t* reply_size) {
  if (reply != nullptr) *reply = text;
  if (reply_size != nullptr) *reply_size = size;
  return static_cast<int>(code);
}

// Runs `function(host)`. An exception may have left a change half made, so the host then refuses
// all.
template <typename Function>
int Serve(tickwell_host* host, const char** reply, std::size_t* reply_size,
          const Function& function) noexcept {
  const auto refuse = [&](StatusCode code, std::string_view text) {
    return Answer(code, text.data(), text.size(), reply, reply_size);
  };
  if (host == nullptr) return refuse(StatusCode::kInvalidArgument, "host: is null; open one");
  try {
    if (!host->is_broken) {
      Reply outcome = function(*host);
      if (outcome.ok() && !*outcome) return Answer(StatusCode::kOk, nullptr, 0, reply, reply_size);
      host->reply = outcome.status().message();
      if (outcome.ok()) host->reply = std::move(**outcome);
      return Answer(outcome.status().code(), host->reply.c_str(), host->reply.size(), reply,
                    reply_size);
    }
  } catch (...) {
    host->is_broken = true;
  }
  return refuse(StatusCode::kInternal, "the host has run out of memory or failed; close it");
}

}  // namespace
}  // namespace tickwell::library

// NOLINTBEGIN(google-build-using-namespace,google-global-names-in-headers): for the C functions.
using namespace tickwell;
using namespace tickwell::library;
// NOLINTEND(google-build-using-namespace,google-global-names-in-headers)

tickwell_host* tickwell_open() { return tickwell_open_with_threads(1); }

tickwell_host* tickwell_open_with_threads(uint32_t threads) try {
  constexpr std::uint32_t kMaxThreads = 1'024;
  return threads >= 1 && threads <= kMaxThreads ? new tickwell_host(threads) : nullptr;
} catch (...) {
  return nullptr;
}

// A broken host may have tasks that point into calls which have ended, so its memory is given up.
void tickwell_close(tickwell_host* host) {
  const auto stop = [](tickwell_host& own) -> Reply {
    own.host.Stop();
    return std::optional<std::string>();
  };
  if (Serve(host, nullptr, nullptr, stop) == 0) delete host;
}

int tickwell_call_json(tickwell_host* host, const char* call, const char* request,
                       const char** reply) {
  return Serve(host, reply, nullptr, [&](tickwell_host& own) {
    return Call(own, call, Format::kJson, request, TextOrEmpty(request).size());
  });
}

int tickwell_call(tickwell_host* host, const char* call, const void* request, size_t request_size,
                  const char** reply, size_t* reply_size) {
  return Serve(host, reply, reply_size, [&](tickwell_host& own) {
    return Call(own, call, Format::kBinary, request, request_size);
  });
}

int tickwell_open_stream_json(tickwell_host* host, const char* call, const char* request,
                              uint64_t* stream, const char** message) {
  return Serve(host, message, nullptr, [&](tickwell_host& own) {
    return OpenStream(own, call, Format::kJson, request, TextOrEmpty(request).size(), stream);
  });
}

int tickwell_open_stream(tickwell_host* host, const char* call, const void* request,
                         size_t request_size, uint64_t* stream, const char** message) {
  return Serve(host, message, nullptr, [&](tickwell_host& own) {
    return OpenStream(own, call, Format::kBinary, request, request_size, stream);
  });
}

int tickwell_next(tickwell_host* host, uint64_t stream, uint32_t wait_ms, const char** reply,
                  size_t* reply_size) {
  return Serve(host, reply, reply_size,
               [&](tickwell_host& own) { return Next(own, stream, wait_ms); });
}

void tickwell_close_stream(tickwell_host* host, uint64_t stream) {
  Serve(host, nullptr, nullptr, [&](tickwell_host& own) -> Reply {
    own.host.CloseStream(stream);
    own.json_streams.erase(stream);
    return {std::nullopt};
  });
}

int tickwell_create_world(tickwell_host* host, const char* world, const char* text, size_t size,
                          const char** reply) {
  return Serve(host, reply, nullptr, [&](tickwell_host& own) -> Reply {
    v1::CreateWorldRequest request;
    TICKWELL_ASSIGN_OR_RETURN(*request.mutable_config(), ReadWorldFile(text, size));
    TICKWELL_ASSIGN_OR_RETURN(const auto response, CallWith(own, world, std::move(request)));
    return Encode(Format::kJson, *response);
  });
}

int tickwell_read_world_file(tickwell_host* host, const char* text, size_t size,
                             const char** reply) {
  return Serve(host, reply, nullptr, [&](tickwell_host& /*own*/) -> Reply {
    TICKWELL_ASSIGN_OR_RETURN(const v1::WorldConfig config, ReadWorldFile(text, size));
    return {api::ToJson(config, /*is_verbose=*/false)};
  });
}

int tickwell_save_snapshot(tickwell_host* host, const char* world, const char** data,
                           size_t* size) {
  return Serve(host, data, size, [&](tickwell_host& own) -> Reply {
    TICKWELL_ASSIGN_OR_RETURN(const auto response, CallWith(own, world, v1::SnapshotRequest()));
    return {
        std::move(*static_cast<v1::SnapshotResponse&>(*response).mutable_piece()->mutable_data())};
  });
}

int tickwell_begin_recording(tickwell_host* host, const char* world, const char** message) {
  return Serve(host, message, nullptr, [&](tickwell_host& own) -> Reply {
    TICKWELL_RETURN_IF_ERROR(own.host.BeginRecording(std::string(TextOrEmpty(world))));
    return {""};
  });
}

int tickwell_save_recording(tickwell_host* host, const char* world, const char** data,
                            size_t* size) {
  return Serve(host, data, size, [&](tickwell_host& own) -> Reply {
    TICKWELL_ASSIGN_OR_RETURN(std::string file,
                              own.host.SaveRecording(std::string(TextOrEmpty(world))));
    return {std::move(file)};
  });
}

int tickwell_load(tickwell_host* host, const char* world, const void* data, size_t size,
                  const char** reply) {
  return Serve(host, reply, nullptr, [&](tickwell_host& own) -> Reply {
    TICKWELL_ASSIGN_OR_RETURN(const std::string_view bytes, BytesOf("data", data, size));
    v1::RestoreRequest request;
    request.set_data(std::string(bytes));
    TICKWELL_ASSIGN_OR_RETURN(const auto response, CallWith(own, world, std::move(request)));
    return Encode(Format::kJson, *response);
  });
}
