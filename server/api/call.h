#pragma once

#include <google/protobuf/arena.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "api/admission.h"
#include "api/responder.h"
#include "calls/limits.h"
#include "calls/table.h"
#include "engine/status.h"

namespace tickwell::api {

// gRPC and Connect name a method by a path: /package.Service/Name.
inline constexpr std::string_view kServicePath = "/tickwell.v1.TickwellService/";

// Null if there is none.
const calls::Method* FindMethodByPath(std::string_view path);

// For a method of the table of calls.
std::string PathOf(const calls::Method& method);

// In bytes.
struct RequestSize {
  std::size_t sent = 0;
  std::size_t parsed = 0;  // An estimate.
};

Status CheckRequestSize(const calls::Limits& limits, std::uint64_t bytes);

// One call, as its transport sees it. It checks the caller's permissions and the limits, and passes
// the rest on to a responder. The transport keeps it until it has been told to end the call, or a
// write fails.
class Call {
 public:
  using Parse = std::function<Status(Message&)>;

  Call(Admission& admission, const Method& method, Caller caller);
  ~Call() { End(StatusCode::kCancelled); }

  // Comes first, so that a stranger is turned away before anything is read. It answers at once.
  void Begin(const Then& then);
  void OnRequest(RequestSize size, const Parse& parse, const Then& then);
  void OnEndOfRequests(const Then& then);
  void OnWritten(const Then& then) { Advance(then); }
  // May be called at any time, on any thread.
  void Cancel();
  // For a transport that takes no more of a stream.
  void End(StatusCode code);

  const Method& method() const { return context_.method; }
  const Message& response() const { return *context_.response; }
  // For a transport that has turned the response into this many bytes. It frees the message, and
  // the bytes count for as long as the result lives.
  ReplyBudget::Charge ReplaceResponse(std::size_t bytes);

 private:
  Status Authorize();
  Status TakeRequest(RequestSize size, const Parse& parse);
  Status OpenResponder();
  void Advance(const Then& then);
  Status CheckRoomForReply(std::size_t bytes) const;
  Status CountResponse();
  void Report(Result<Next> next, const Then& then);

  Admission& admission_;
  std::optional<google::protobuf::Arena> arena_;  // It must outlive the request.
  RequestContext context_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  calls::Reservation request_bytes_;
  ReplyBudget::Account account_;
  std::optional<ReplyBudget::Charge> response_bytes_;
  bool has_entered_ = false;
  bool has_ended_ = false;

  std::mutex mutex_;  // For Cancel.
  std::shared_ptr<Responder> responder_;
};

}  // namespace tickwell::api
