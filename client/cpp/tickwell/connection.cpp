#include "tickwell/connection.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>
#include <thread>
#include <tuple>
#include <utility>

#include "common/refusals.h"
#include "rpc/out_of_reach.h"

namespace tickwell {
namespace {

constexpr std::chrono::milliseconds kPauseBeforeRetry(50);

// The process in which any client first started gRPC, or 0.
std::atomic<pid_t> grpc_pid = 0;

// A child has gRPC's state but not its threads, so even a new channel can hang there.
bool IsForked() { return grpc_pid != 0 && grpc_pid != getpid(); }

Status Check(const ClientOptions& options) {
  // gRPC would end the process over such a header.
  if (std::ranges::any_of(options.token, [](char c) { return c <= ' ' || c > '~'; }))
    return InvalidArgument(
        "token: it has a space, a line end or a character outside ASCII; give just the token");
  if (std::ranges::any_of(SplitAddress(options.address), &std::string::empty))
    return InvalidArgument("address: expected HOST:PORT, or several with commas, not \"{}\"",
                           options.address);
  return {};
}

// A proxy refuses with a bare HTTP status, which gRPC gives only in its message.
Status RefusalByProxy(const grpc::Status& status, const Node& node) {
  constexpr std::string_view kPrefix = "Received http2 header with status: ";
  // gRPC has codes of its own for the first three, and the others are worth a retry.
  constexpr std::array kNoRefusals = {401, 403, 404, 408, 429, 499};
  const std::string message = status.error_message();
  if (!message.starts_with(kPrefix)) return {};
  int http = 0;
  std::from_chars(message.data() + kPrefix.size(), message.data() + message.size(), http);
  if (http < 300 || http >= 500 || std::ranges::count(kNoRefusals, http) > 0) return {};
  const bool is_too_large = http == 413 || http == 431;
  return Refusal(is_too_large ? StatusCode::kResourceExhausted : StatusCode::kInvalidArgument,
                 "a proxy at {} refused the call with HTTP {}; {}", node.address, http,
                 is_too_large ? "send less, or raise its size limit"
                              : "check the address and the proxy's routes");
}

void Upload(std::istream& file, v1::RestoreRequest& request,
            grpc::ClientWriter<v1::RestoreRequest>& writer) {
  constexpr std::streamsize kBytesInMessage = 1 << 20;
  std::string& data = *request.mutable_data();
  do {
    data.resize(kBytesInMessage);
    data.resize(static_cast<std::size_t>(file.read(data.data(), kBytesInMessage).gcount()));
  } while (writer.Write(request) && file);
  writer.WritesDone();
}

// The others take long, have large replies, or must not wait in line.
bool CanBeGathered(const v1::Command& command) {
  return command.has_modify() || command.has_move() || command.has_walk() || command.has_spawn() ||
         command.has_despawn() || command.has_update_viewers() || command.has_pin_lod();
}

}  // namespace

Client::Connection::Connection(ClientOptions options) : options_(std::move(options)) {}

Client::Connection::~Connection() {
  // The channels are the parent's, and destroying them could hang.
  if (IsForked()) std::ignore = nodes_.release();
}

Status Client::Connection::Watch(v1::WatchRequest request,
                                 const std::function<bool(const v1::WatchResponse&)>& on_message) {
  return Persist([&](Attempt& attempt) {
    return ReadAll(attempt, &Stub::Watch, request, {}, [&](const v1::WatchResponse& message) {
      request.set_cursor(message.cursor());
      return on_message(message);
    });
  });
}

Result<v1::ApplyResponse> Client::Connection::Apply(const v1::ApplyRequest& request) {
  if (!std::ranges::all_of(request.commands(), CanBeGathered)) return Change(&Stub::Apply, request);
  if (auto alone = ChangeUnlessGathered(&Stub::Apply, request)) return *std::move(alone);
  return AwaitGathered(request);
}

Result<v1::ApplyEachResponse> Client::Connection::ApplyEach(v1::ApplyEachRequest request) {
  TICKWELL_RETURN_IF_ERROR(Connect());
  Lanes::Batch ids(lanes_);
  return SendEach(request, ids, NextDeadline());
}

Result<v1::ApplyResponse> Client::Connection::AwaitGathered(v1::ApplyRequest transaction) {
  const std::size_t bytes = transaction.ByteSizeLong();
  auto result = gatherer_.Submit(std::move(transaction), bytes, NextDeadline());
  if (!result) return TimedOut(nodes_->current());
  if (result->code() != 0)
    return Status(static_cast<StatusCode>(result->code()), result->message());
  if (result->omitted()) {
    return Refusal(
        StatusCode::kAlreadyExists,
        "the change was made, but its reply was lost; read the world for what came of it");
  }
  v1::ApplyResponse response;
  response.mutable_header()->Swap(result->mutable_header());
  response.mutable_results()->Swap(result->mutable_results());
  return response;
}

Status Client::Connection::OfLoneCommand(const Status& refusal) {
  constexpr std::string_view kPrefix = "commands[0]: ";
  if (!refusal.message().starts_with(kPrefix)) return refusal;
  return {refusal.code(), refusal.message().substr(kPrefix.size())};
}

// If they are refused only for being together, as by a limit on a request's size, each goes alone.
Result<v1::ApplyEachResponse> Client::Connection::SendGathered(v1::ApplyEachRequest& request,
                                                               Gatherer::Deadline deadline) {
  Lanes::Batch ids(lanes_);
  Result<v1::ApplyEachResponse> reply = SendEach(request, ids, deadline);
  const StatusCode code = reply.status().code();
  if (code != StatusCode::kResourceExhausted && code != StatusCode::kUnimplemented) return reply;
  v1::ApplyEachResponse results;
  for (int i = 0; i < request.transactions_size(); ++i)
    *results.add_results() = SendAlone(request, i, deadline);
  return results;
}

// Gives the transactions their ids, and fetches the results that did not fit in the reply.
Result<v1::ApplyEachResponse> Client::Connection::SendEach(v1::ApplyEachRequest& request,
                                                           Lanes::Batch& ids,
                                                           Gatherer::Deadline deadline) {
  for (v1::ApplyRequest& transaction : *request.mutable_transactions()) {
    if (transaction.request_id().empty()) transaction.set_request_id(ids.NextId());
  }
  TICKWELL_ASSIGN_OR_RETURN(v1::ApplyEachResponse reply, Call(&Stub::ApplyEach, request, deadline));
  for (int i = 0; i < reply.results_size(); ++i) {
    if (!reply.results(i).omitted() || reply.results(i).code() != 0) continue;
    v1::TransactionResult whole = SendAlone(request, i, deadline);
    if (whole.code() == 0) *reply.mutable_results(i) = std::move(whole);
  }
  return reply;
}

v1::TransactionResult Client::Connection::SendAlone(const v1::ApplyEachRequest& request, int index,
                                                    Gatherer::Deadline deadline) {
  v1::ApplyRequest transaction = request.transactions(index);
  transaction.set_world(request.world());
  Result<v1::ApplyResponse> reply = Call(&Stub::Apply, transaction, deadline);
  if (!reply.ok()) return ToResult(reply.status());
  v1::TransactionResult result;
  result.mutable_header()->Swap(reply->mutable_header());
  result.mutable_results()->Swap(reply->mutable_results());
  return result;
}

Result<v1::RestoreResponse> Client::Connection::Restore(v1::RestoreRequest request,
                                                        std::istream& file) {
  TICKWELL_RETURN_IF_ERROR(Connect());
  Lanes::Batch ids(lanes_);
  if (request.request_id().empty()) request.set_request_id(ids.NextId());
  const std::streampos start = file.tellg();
  v1::RestoreResponse response;
  const Status outcome = Persist([&](Attempt& attempt) {
    const auto writer = attempt.stub.Restore(&attempt.context, &response);
    Upload(file, request, *writer);
    grpc::Status status = writer->Finish();
    // A pipe cannot be read again.
    attempt.is_last = status.ok() || file.bad() || start == std::streampos(-1);
    if (!attempt.is_last) {
      file.clear();
      file.seekg(start);
    }
    return status;
  });
  if (file.bad()) return InvalidArgument("the snapshot could not be read to its end");
  TICKWELL_RETURN_IF_ERROR(outcome);
  return response;
}

Status Client::Connection::Persist(const std::function<grpc::Status(Attempt&)>& run) {
  TICKWELL_RETURN_IF_ERROR(Connect());
  std::optional<std::chrono::steady_clock::time_point> give_up_at;
  while (true) {
    const Node& node = nodes_->current();
    Attempt attempt{.stub = *node.stub};
    if (!options_.token.empty())
      attempt.context.AddMetadata("authorization", "Bearer " + options_.token);
    const grpc::Status status = run(attempt);
    if (status.ok()) return {};
    TICKWELL_RETURN_IF_ERROR(RefusalByProxy(status, node));

    const bool is_out_of_reach = rpc::IsOutOfReach(status, attempt.context);
    // A node that only hangs is left too, for the sake of the next call.
    if (is_out_of_reach || status.error_code() == grpc::DEADLINE_EXCEEDED) nodes_->Leave(node);
    const auto now = std::chrono::steady_clock::now();
    if (!give_up_at || attempt.made_progress) give_up_at = now + options_.retry_for;
    if (!is_out_of_reach || attempt.is_last || now >= *give_up_at)
      return ToStatus(status, attempt.context, node);
    std::this_thread::sleep_for(kPauseBeforeRetry);
  }
}

Status Client::Connection::Connect() {
  if (IsForked()) {
    return Refusal(StatusCode::kFailedPrecondition,
                   "this process was forked after a Tickwell client's first call, and gRPC does "
                   "not survive that; fork before the first call, or follow the fork with exec");
  }
  if (has_connected_) return {};
  TICKWELL_RETURN_IF_ERROR(Check(options_));
  std::call_once(opened_, [&] {
    grpc_pid = getpid();
    nodes_ = std::make_unique<Nodes>(options_);
  });
  if (!nodes_->Connect(options_.timeout)) return NoServer();
  has_connected_ = true;
  return {};
}

Status Client::Connection::TimedOut(const Node& node) const {
  return Refusal(StatusCode::kDeadlineExceeded,
                 "the server at {} did not reply within {} ms, and may still carry out the "
                 "call; allow a longer timeout",
                 node.address, options_.timeout.count());
}

Status Client::Connection::NoServer() const {
  return Refusal(StatusCode::kUnavailable,
                 "no server answers at {}; start one, or check the address and {}",
                 options_.address, options_.tls ? "the certificates" : "whether it needs TLS");
}

Status Client::Connection::ToStatus(const grpc::Status& status, const grpc::ClientContext& context,
                                    const Node& node) const {
  const grpc::StatusCode code = status.error_code();
  if (rpc::IsOutOfReach(status, context) &&
      node.channel->GetState(/*try_to_connect=*/false) != GRPC_CHANNEL_READY)
    return NoServer();
  if (code == grpc::StatusCode::DEADLINE_EXCEEDED) return TimedOut(node);
  if (code == grpc::StatusCode::UNKNOWN || code == grpc::StatusCode::ABORTED ||
      code > grpc::StatusCode::UNAUTHENTICATED) {
    return Refusal(StatusCode::kInternal, "the call to {} failed with gRPC status {}: {}",
                   node.address, static_cast<int>(code), status.error_message());
  }
  return {static_cast<StatusCode>(code), status.error_message()};
}

}  // namespace tickwell
