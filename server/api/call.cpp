#include "api/call.h"

#include <optional>
#include <string>
#include <utility>

#include "api/reflection.h"
#include "calls/job.h"
#include "common/refusals.h"
#include "host/registry.h"
#include "wire/fields.h"

namespace tickwell::api {
namespace {

// Empties the message and releases its memory, which Clear would keep.
void Free(Message& message) {
  const std::unique_ptr<Message> empty(message.New());
  message.GetReflection()->Swap(&message, empty.get());
}

// Only a list of empty entries takes so much more room than it did on the wire.
Status CheckDensity(RequestSize size) {
  constexpr std::size_t kAlwaysAllowed = std::size_t{16} << 20;
  constexpr std::size_t kMaxGrowth = 52;
  if (size.parsed <= kAlwaysAllowed + kMaxGrowth * size.sent) return {};
  return ResourceExhausted(
      "request: its {} bytes would take {} in memory, past the limit of {} times as many; leave "
      "out its empty entries",
      size.sent, size.parsed, kMaxGrowth);
}

// A batch has very many small parts. An arena frees nothing until its end, so it does not suit
// streams, or columns that grow large.
bool SuitsArena(const Method& method, RequestSize size) {
  constexpr std::size_t kMaxBytes = 256 << 10;
  return method.shape == Shape::kUnary && size.sent <= kMaxBytes;
}

}  // namespace

const calls::Method* FindMethodByPath(std::string_view path) {
  if (path.starts_with(kServicePath)) return calls::FindMethod(path.substr(kServicePath.size()));
  // The two versions differ only in their names.
  const bool is_reflection =
      path == "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo" ||
      path == "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
  return is_reflection ? &ReflectionMethod() : nullptr;
}

std::string PathOf(const calls::Method& method) { return std::string(kServicePath) + method.name; }

Status CheckRequestSize(const calls::Limits& limits, std::uint64_t bytes) {
  if (bytes <= limits.request_size) return {};
  return ResourceExhausted(
      "request: its {} bytes are past the limit of {} (--max-request-size); split the call", bytes,
      limits.request_size);
}

Call::Call(Admission& admission, const Method& method, Caller caller)
    : admission_(admission),
      context_{.method = method,
               .caller = std::move(caller),
               .request = OwnedMessage(method.request->New()),
               .response = std::unique_ptr<Message>(method.response->New())},
      request_bytes_(admission.setup().request_bytes, &calls::Limits::queued_size),
      account_(admission.replies().AccountOf(context_.caller.client)) {
  context_.check_client = [this] { return admission_.replies().CheckClient(account_); };
  context_.count_response = [this] { return CountResponse(); };
}

void Call::Begin(const Then& then) {
  Status outcome = Authorize();
  if (outcome.ok()) outcome = admission_.CheckOpen();
  Report(outcome.ok() ? Result<Next>(Next::kRead) : outcome, then);
}

void Call::OnRequest(RequestSize size, const Parse& parse, const Then& then) {
  Status outcome = TakeRequest(size, parse);
  if (outcome.ok() && !responder_) outcome = OpenResponder();
  if (outcome.ok()) {
    Advance(then);
  } else {
    Report(outcome, then);
  }
}

void Call::OnEndOfRequests(const Then& then) {
  context_.has_no_more_requests = true;
  if (responder_) {
    Advance(then);
  } else if (context_.method.shape == Shape::kBidirectional) {
    Report(Next::kEnd, then);
  } else {
    Report(InvalidArgument("the call ended before its request; send one"), then);
  }
}

void Call::Cancel() {
  const std::scoped_lock lock(mutex_);
  context_.is_cancelled = true;
  if (responder_) responder_->Cancel();
}

ReplyBudget::Charge Call::ReplaceResponse(std::size_t bytes) {
  Free(*context_.response);
  response_bytes_.reset();
  if (has_ended_ && context_.method.shape == Shape::kUnary) {
    context_.request.reset(context_.method.request->New());
    arena_.reset();
  }
  return admission_.replies().Hold(account_, bytes);
}

Status Call::Authorize() {
  TICKWELL_ASSIGN_OR_RETURN(context_.permissions,
                            admission_.setup().tokens.PermissionsOf(context_.caller.authorization));
  TICKWELL_RETURN_IF_ERROR(
      context_.permissions->CheckRole(context_.method.role, context_.method.name));
  return context_.world.empty() ? Status() : context_.permissions->CheckWorld(context_.world);
}

Status Call::TakeRequest(RequestSize size, const Parse& parse) {
  const calls::Limits& limits = admission_.setup().limits;
  TICKWELL_RETURN_IF_ERROR(CheckRequestSize(limits, size.sent));
  TICKWELL_RETURN_IF_ERROR(CheckDensity(size));
  request_bytes_.Set(0);
  TICKWELL_RETURN_IF_ERROR(request_bytes_.Grow(size.parsed, limits, "request"));
  if (SuitsArena(context_.method, size))
    context_.request.reset(context_.method.request->New(&arena_.emplace()));
  return parse(*context_.request);
}

Status Call::OpenResponder() {
  if (const auto world = wire::TextField(*context_.request, "world"))
    context_.world = host::NameOrDefault(*world);
  TICKWELL_RETURN_IF_ERROR(Authorize());
  if (const auto copy = wire::TextField(*context_.request, "new_world"))
    TICKWELL_RETURN_IF_ERROR(context_.permissions->CheckWorld(*copy));
  TICKWELL_RETURN_IF_ERROR(
      admission_.Enter(context_.method.shape, context_.world, calls::IsUrgent(*context_.request)));
  has_entered_ = true;
  const std::scoped_lock lock(mutex_);
  if (context_.is_cancelled) return {StatusCode::kCancelled, "the caller has left"};
  TICKWELL_ASSIGN_OR_RETURN(responder_, &context_.method == &ReflectionMethod()
                                            ? OpenReflection(context_)
                                            : admission_.setup().router(context_));
  return {};
}

void Call::Advance(const Then& then) {
  if (const Status allowed = context_.method.shape == Shape::kUpload ? Authorize() : Status();
      !allowed.ok()) {
    Report(allowed, then);
    return;
  }
  // A copy, since the last `then` may destroy this call before the responder has returned.
  std::shared_ptr(responder_)->Advance([this, then](const Result<Next>& next) {
    Report(next, then);
  });
}

// Only a read can be refused here. A change has been made by now, so its reply has to go out.
Status Call::CheckRoomForReply(std::size_t bytes) const {
  constexpr std::size_t kSmallReplyBytes = 16 << 10;
  if (context_.method.role != Role::kRead || bytes <= kSmallReplyBytes) return {};
  TICKWELL_RETURN_IF_ERROR(admission_.replies().CheckClient(account_));
  return admission_.replies().CheckServer();
}

Status Call::CountResponse() {
  // The ratio for entity replies, the worst case. Measuring would take as long as making the reply.
  constexpr std::size_t kMemoryPerEncodedByte = 6;
  if (response_bytes_) return {};
  const std::size_t bytes = context_.response->ByteSizeLong();
  Status room = CheckRoomForReply(bytes);
  if (room.ok()) {
    response_bytes_ = admission_.replies().Hold(account_, kMemoryPerEncodedByte * bytes);
  } else {
    Free(*context_.response);
  }
  return room;
}

void Call::Report(Result<Next> next, const Then& then) {
  if (next.ok() && (*next == Next::kWrite || *next == Next::kWriteLast)) {
    if (Status room = CountResponse(); !room.ok()) next = std::move(room);
  }
  // A stream must not outlast its token.
  if (next.ok() && *next == Next::kWrite) {
    if (Status allowed = Authorize(); !allowed.ok()) next = std::move(allowed);
  }
  // Before the caller hears of it, so that its next call finds the room free.
  if (!next.ok() || *next == Next::kWriteLast || *next == Next::kEnd) End(next.status().code());
  then(next);
}

void Call::End(StatusCode code) {
  if (std::exchange(has_ended_, true)) return;
  request_bytes_.Set(0);
  if (has_entered_) admission_.Leave(context_.method.shape, context_.world);
  admission_.setup().on_call_ended(context_.method, code,
                                   std::chrono::steady_clock::now() - start_);
}

}  // namespace tickwell::api
