#include "tickwell/connection.h"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <optional>
#include <random>
#include <thread>
#include <utility>

namespace tickwell {
namespace {

constexpr std::chrono::milliseconds kPauseBeforeRetry(50);

std::shared_ptr<grpc::Channel> MakeChannel(const std::string& address) {
  grpc::ChannelArguments arguments;
  // Despite its name, this is how long a port that never answers is waited for.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 3'000);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 3'000);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  // Under a watch, a connection can die without a word.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 15'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // A shell's http_proxy is meant for the web, and would swallow calls to a server next door.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

std::string RandomPrefix() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}-", random(), random(), random());
}

}  // namespace

Client::Connection::Connection(ClientOptions options)
    : options_(std::move(options)),
      request_id_prefix_(RandomPrefix()),
      channel_(MakeChannel(options_.address)),
      stub_(channel_) {}

Status Client::Connection::Watch(v1::WatchRequest request,
                                 const std::function<bool(const v1::WatchResponse&)>& on_message) {
  return Persist([&](bool& made_progress) {
    grpc::ClientContext context;
    return ReadAll(context, *stub_.Watch(&context, request), [&](const v1::WatchResponse& message) {
      made_progress = true;
      request.set_cursor(message.cursor());
      return on_message(message);
    });
  });
}

Result<v1::RestoreResponse> Client::Connection::Restore(v1::RestoreRequest request,
                                                        std::istream& file) {
  constexpr std::streamsize kBytesInMessage = 1 << 20;
  TICKWELL_RETURN_IF_ERROR(Connect());
  grpc::ClientContext context;
  v1::RestoreResponse response;
  const auto writer = stub_.Restore(&context, &response);
  std::string& data = *request.mutable_data();
  do {
    data.resize(kBytesInMessage);
    data.resize(static_cast<std::size_t>(file.read(data.data(), kBytesInMessage).gcount()));
  } while (writer->Write(request) && file);
  writer->WritesDone();
  const Status outcome = ToStatus(writer->Finish());
  if (file.bad()) return InvalidArgument("the snapshot could not be read to its end");
  TICKWELL_RETURN_IF_ERROR(outcome);
  return response;
}

Status Client::Connection::Persist(
    const std::function<grpc::Status(bool& made_progress)>& attempt) {
  TICKWELL_RETURN_IF_ERROR(Connect());
  std::optional<std::chrono::steady_clock::time_point> give_up_at;
  while (true) {
    bool made_progress = false;
    const grpc::Status status = attempt(made_progress);
    const auto now = std::chrono::steady_clock::now();
    if (!give_up_at || made_progress) give_up_at = now + options_.retry_for;
    if (status.error_code() != grpc::StatusCode::UNAVAILABLE || now >= *give_up_at)
      return ToStatus(status);
    std::this_thread::sleep_for(kPauseBeforeRetry);
  }
}

Status Client::Connection::Connect() {
  const auto deadline = std::chrono::system_clock::now() + options_.timeout;
  while (!has_connected_) {
    const grpc_connectivity_state state = channel_->GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_READY) {
      has_connected_ = true;
    } else if (state == GRPC_CHANNEL_TRANSIENT_FAILURE ||
               !channel_->WaitForStateChange(state, deadline)) {
      return ToStatus({grpc::StatusCode::UNAVAILABLE, ""});
    }
  }
  return {};
}

Status Client::Connection::ToStatus(const grpc::Status& status) const {
  const std::string& message = status.error_message();
  switch (status.error_code()) {
    case grpc::StatusCode::OK:
      return {};
    case grpc::StatusCode::OUT_OF_RANGE:
      return {StatusCode::kOutOfRange, message};
    case grpc::StatusCode::CANCELLED:
      return {StatusCode::kCancelled, message};
    case grpc::StatusCode::INVALID_ARGUMENT:
      return {StatusCode::kInvalidArgument, message};
    case grpc::StatusCode::NOT_FOUND:
      return {StatusCode::kNotFound, message};
    case grpc::StatusCode::ALREADY_EXISTS:
      return {StatusCode::kAlreadyExists, message};
    case grpc::StatusCode::FAILED_PRECONDITION:
      return {StatusCode::kFailedPrecondition, message};
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return {StatusCode::kResourceExhausted, message};
    case grpc::StatusCode::DATA_LOSS:
      return {StatusCode::kDataLoss, message};
    case grpc::StatusCode::INTERNAL:
      return {StatusCode::kInternal, message};
    case grpc::StatusCode::UNAVAILABLE:
      return Refusal(StatusCode::kUnavailable,
                     "no server answers at {}; start one, or check the address", options_.address);
    case grpc::StatusCode::DEADLINE_EXCEEDED:
      return Refusal(StatusCode::kDeadlineExceeded,
                     "the server at {} did not reply within {} ms, and may still carry out the "
                     "call; allow a longer timeout",
                     options_.address, options_.timeout.count());
    default:
      return Refusal(StatusCode::kInternal, "the call to {} failed with gRPC status {}: {}",
                     options_.address, static_cast<int>(status.error_code()), message);
  }
}

}  // namespace tickwell
