#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <istream>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "engine/status.h"
#include "tickwell/client.h"
#include "tickwell/gatherer.h"
#include "tickwell/lanes.h"
#include "tickwell/nodes.h"
#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell {

// The part of the client that knows gRPC: deadlines, retries and their errors.
class Client::Connection {
 public:
  using Stub = v1::TickwellService::Stub;

  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);
  template <typename Request, typename Message>
  using StreamMethod = std::unique_ptr<grpc::ClientReader<Message>> (Stub::*)(grpc::ClientContext*,
                                                                              const Request&);

  explicit Connection(ClientOptions options);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  template <typename Request, typename Response>
  Result<Response> Call(Method<Request, Response> method, const Request& request) {
    return Call(method, request, NextDeadline());
  }

  template <typename Request, typename Response>
  Result<Response> Call(Method<Request, Response> method, const Request& request,
                        Gatherer::Deadline deadline) {
    Response response;
    TICKWELL_RETURN_IF_ERROR(Persist([&](Attempt& attempt) {
      attempt.context.set_deadline(deadline);
      return (attempt.stub.*method)(&attempt.context, request, &response);
    }));
    return response;
  }

  // A change may have been made though its reply was lost, so it is retried only under a request
  // id.
  template <typename Request, typename Response>
  Result<Response> Change(Method<Request, Response> method, const Request& request) {
    if (!request.request_id().empty() || options_.retry_for.count() == 0)
      return Call(method, request);
    TICKWELL_RETURN_IF_ERROR(Connect());
    Lanes::Batch ids(lanes_);
    Request identified = request;
    identified.set_request_id(ids.NextId());
    return Call(method, identified);
  }

  // As Change, but a small one shares a call with those of other threads. `in_command` and
  // `in_result` are its fields in a batch.
  template <typename Request, typename Response>
  Result<Response> Gather(Method<Request, Response> method, const Request& request,
                          Request* (v1::Command::*in_command)(),
                          Response* (v1::CommandResult::*in_result)()) {
    if (!request.request_id().empty()) return Change(method, request);
    if (auto alone = ChangeUnlessGathered(method, request)) return *std::move(alone);
    v1::ApplyRequest transaction;
    transaction.set_world(request.world());
    *(transaction.add_commands()->*in_command)() = request;
    Result<v1::ApplyResponse> reply = AwaitGathered(std::move(transaction));
    if (!reply.ok()) return OfLoneCommand(reply.status());
    Response response = std::move(*(reply->mutable_results(0)->*in_result)());
    *response.mutable_header() = std::move(*reply->mutable_header());
    return response;
  }

  Result<v1::ApplyResponse> Apply(const v1::ApplyRequest& request);
  Result<v1::ApplyEachResponse> ApplyEach(v1::ApplyEachRequest request);

  Status Watch(v1::WatchRequest request,
               const std::function<bool(const v1::WatchResponse&)>& on_message);

  // For a stream that can simply begin again.
  template <typename Request, typename Message>
  Status Follow(StreamMethod<Request, Message> method, const Request& request,
                const std::function<bool(const Message&)>& on_message,
                const std::stop_token& stop) {
    return Persist(
        [&](Attempt& attempt) { return ReadAll(attempt, method, request, stop, on_message); });
  }

  template <typename Request, typename Message>
  Status Download(StreamMethod<Request, Message> method, const Request& request,
                  const std::function<bool(const v1::FilePiece&)>& on_piece,
                  const std::stop_token& stop) {
    return Persist([&](Attempt& attempt) {
      return ReadAll(attempt, method, request, stop, [&](const auto& message) {
        // Another attempt would start the file again, in the middle of this one.
        attempt.is_last = true;
        return on_piece(message.piece());
      });
    });
  }

  Result<v1::RestoreResponse> Restore(v1::RestoreRequest request, std::istream& file);

 private:
  // One try of a call, on one node.
  struct Attempt {
    Stub& stub;
    grpc::ClientContext context{};
    bool made_progress = false;
    bool is_last = false;
  };

  // Until the stream ends, `on_message` returns false, or a stop is requested.
  template <typename Request, typename Message, typename OnMessage>
  static grpc::Status ReadAll(Attempt& attempt, StreamMethod<Request, Message> method,
                              const Request& request, const std::stop_token& stop,
                              const OnMessage& on_message) {
    grpc::ClientContext& context = attempt.context;
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    const auto reader = (attempt.stub.*method)(&context, request);
    bool wants_more = true;
    for (Message message; reader->Read(&message);) {
      attempt.made_progress = true;
      wants_more = wants_more && on_message(message);
      if (!wants_more) context.TryCancel();
    }
    const grpc::Status status = reader->Finish();
    return wants_more && !stop.stop_requested() ? status : grpc::Status::OK;
  }

  template <typename Request, typename Response>
  std::optional<Result<Response>> ChangeUnlessGathered(Method<Request, Response> method,
                                                       const Request& request) {
    if (const Status connected = Connect(); !connected.ok()) return Result<Response>(connected);
    if (request.ByteSizeLong() > Gatherer::kMaxBytesOfChange) return Change(method, request);
    if (!gatherer_.TryBeginTurn(request.world())) return std::nullopt;
    Result<Response> reply = Change(method, request);
    gatherer_.EndTurn(request.world());
    return reply;
  }

  Result<v1::ApplyResponse> AwaitGathered(v1::ApplyRequest transaction);
  static Status OfLoneCommand(const Status& refusal);
  Result<v1::ApplyEachResponse> SendGathered(v1::ApplyEachRequest& request,
                                             Gatherer::Deadline deadline);
  Result<v1::ApplyEachResponse> SendEach(v1::ApplyEachRequest& request, Lanes::Batch& ids,
                                         Gatherer::Deadline deadline);
  v1::TransactionResult SendAlone(const v1::ApplyEachRequest& request, int index,
                                  Gatherer::Deadline deadline);
  Gatherer::Deadline NextDeadline() const {
    return std::chrono::system_clock::now() + options_.timeout;
  }

  // Repeats the attempt while the servers are out of reach, for up to `retry_for` since the last
  // one that made progress.
  Status Persist(const std::function<grpc::Status(Attempt&)>& run);
  // A wrong address or a server that was never started should be told of at once.
  Status Connect();
  Status TimedOut(const Node& node) const;
  Status NoServer() const;
  Status ToStatus(const grpc::Status& status, const grpc::ClientContext& context,
                  const Node& node) const;

  const ClientOptions options_;
  std::once_flag opened_;
  std::unique_ptr<Nodes>
      nodes_;  // Made at the first call, so that until then the process may fork.
  Lanes lanes_;
  Gatherer gatherer_{std::bind_front(&Connection::SendGathered, this)};
  std::atomic<bool> has_connected_ = false;
};

}  // namespace tickwell
