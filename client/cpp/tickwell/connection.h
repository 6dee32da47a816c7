#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "engine/status.h"
#include "tickwell/client.h"
#include "tickwell/v1/service.grpc.pb.h"

namespace tickwell {

// The part of the client that knows gRPC: deadlines, retries and their errors.
class Client::Connection {
 public:
  using Stub = v1::TickwellService::Stub;

  template <typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

  explicit Connection(ClientOptions options);

  template <typename Request, typename Response>
  Result<Response> Call(Method<Request, Response> method, const Request& request) {
    const auto deadline = std::chrono::system_clock::now() + options_.timeout;
    Response response;
    TICKWELL_RETURN_IF_ERROR(Persist([&](bool& /*made_progress*/) {
      grpc::ClientContext context;
      context.set_deadline(deadline);
      return (stub_.*method)(&context, request, &response);
    }));
    return response;
  }

  // A change may have been made though its reply was lost, so it is retried only under a request
  // id.
  template <typename Request, typename Response>
  Result<Response> Change(Method<Request, Response> method, const Request& request) {
    if (!request.request_id().empty() || options_.retry_for.count() == 0)
      return Call(method, request);
    Request identified = request;
    identified.set_request_id(request_id_prefix_ + std::to_string(++requests_made_));
    return Call(method, identified);
  }

  Status Watch(v1::WatchRequest request,
               const std::function<bool(const v1::WatchResponse&)>& on_message);

 private:
  // Repeats the attempt while the server is out of reach, for up to `retry_for` since the last one
  // that made progress.
  Status Persist(const std::function<grpc::Status(bool& made_progress)>& attempt);
  bool HasEverConnected();
  Status ToStatus(const grpc::Status& status) const;

  const ClientOptions options_;
  const std::string request_id_prefix_;
  std::shared_ptr<grpc::Channel> channel_;
  Stub stub_;
  std::atomic<std::uint64_t> requests_made_ = 0;
  std::atomic<bool> has_connected_ = false;
};

}  // namespace tickwell
