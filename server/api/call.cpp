#include "api/call.h"

#include <optional>
#include <string>
#include <utility>

#include "host/registry.h"

namespace tickwell::api {
namespace {

std::optional<std::string> TextField(const Message& request, const char* name) {
  const auto* const field = request.GetDescriptor()->FindFieldByName(name);
  if (field == nullptr) return std::nullopt;
  return request.GetReflection()->GetString(request, field);
}

// Clear would keep the memory.
void Free(Message& message) {
  const std::unique_ptr<Message> empty(message.New());
  message.GetReflection()->Swap(&message, empty.get());
}

// Only a list of empty entries takes so much more room than it did on the wire.
Status CheckDensity(RequestSize size) {
  constexpr std::size_t kAlwaysAllowed = std::size_t{16} << 20;
  constexpr std::size_t kMostGrowth = 52;
  if (size.parsed <= kAlwaysAllowed + kMostGrowth * size.sent) return {};
  return ResourceExhausted(
      "request: its {} bytes would take {} in memory, past the limit of {} times as many; leave "
      "out its empty entries",
      size.sent, size.parsed, kMostGrowth);
}

}  // namespace

Call::Call(Gate& gate, const Method& method, Caller caller)
    : gate_(gate),
      envelope_{.method = method,
                .caller = std::move(caller),
                .request = std::unique_ptr<Message>(method.request->New()),
                .response = std::unique_ptr<Message>(method.response->New())},
      request_bytes_(gate.setup().request_bytes, &calls::Limits::queued_size),
      account_(gate.replies().AccountOf(envelope_.caller.client)) {
  envelope_.check_client = [this] { return gate_.replies().CheckClient(account_); };
  envelope_.count_response = [this] { return CountResponse(); };
}

void Call::Begin(const Then& then) {
  Status outcome = Authorize();
  if (outcome.ok()) outcome = gate_.CheckOpen();
  Tell(outcome.ok() ? Result<Next>(Next::kRead) : outcome, then);
}

void Call::OnRequest(RequestSize size, const Parse& parse, const Then& then) {
  Status outcome = TakeRequest(size, parse);
  if (outcome.ok() && !exchange_) outcome = OpenExchange();
  if (outcome.ok()) {
    Advance(then);
  } else {
    Tell(outcome, then);
  }
}

void Call::OnEndOfRequests(const Then& then) {
  envelope_.has_no_more_requests = true;
  if (exchange_) {
    Advance(then);
  } else if (envelope_.method.shape == Shape::kConversation) {
    Tell(Next::kEnd, then);
  } else {
    Tell(InvalidArgument("the call ended before its request; send one"), then);
  }
}

void Call::Cancel() {
  const std::scoped_lock lock(mutex_);
  envelope_.is_cancelled = true;
  if (exchange_) exchange_->Cancel();
}

ReplyBudget::Charge Call::ReplaceResponse(std::size_t bytes) {
  Free(*envelope_.response);
  response_bytes_.reset();
  if (has_ended_ && envelope_.method.shape == Shape::kUnary) Free(*envelope_.request);
  return gate_.replies().Hold(account_, bytes);
}

Status Call::Authorize() {
  TICKWELL_ASSIGN_OR_RETURN(envelope_.rights,
                            gate_.setup().keyring.RightsOf(envelope_.caller.authorization));
  TICKWELL_RETURN_IF_ERROR(
      envelope_.rights->CheckRole(envelope_.method.role, envelope_.method.name()));
  return envelope_.world.empty() ? Status() : envelope_.rights->CheckWorld(envelope_.world);
}

Status Call::TakeRequest(RequestSize size, const Parse& parse) {
  const calls::Limits& limits = gate_.setup().limits;
  if (size.sent > limits.request_size) {
    return ResourceExhausted(
        "request: its {} bytes are past the limit of {} (--max-request-size); split the call",
        size.sent, limits.request_size);
  }
  TICKWELL_RETURN_IF_ERROR(CheckDensity(size));
  request_bytes_.Set(0);
  TICKWELL_RETURN_IF_ERROR(request_bytes_.Grow(size.parsed, limits, "request"));
  return parse(*envelope_.request);
}

Status Call::OpenExchange() {
  if (const auto world = TextField(*envelope_.request, "world"))
    envelope_.world = host::NameOrDefault(*world);
  TICKWELL_RETURN_IF_ERROR(Authorize());
  if (const auto copy = TextField(*envelope_.request, "new_world"))
    TICKWELL_RETURN_IF_ERROR(envelope_.rights->CheckWorld(*copy));
  TICKWELL_RETURN_IF_ERROR(gate_.Enter(envelope_.method.shape, envelope_.world));
  has_entered_ = true;
  const std::scoped_lock lock(mutex_);
  if (envelope_.is_cancelled) return {StatusCode::kCancelled, "the caller has left"};
  TICKWELL_ASSIGN_OR_RETURN(exchange_, gate_.setup().router(envelope_));
  return {};
}

void Call::Advance(const Then& then) {
  if (const Status allowed = envelope_.method.shape == Shape::kUpload ? Authorize() : Status();
      !allowed.ok()) {
    Tell(allowed, then);
    return;
  }
  // A copy, since the last `then` may destroy this call before the exchange has returned.
  std::shared_ptr(exchange_)->Advance([this, then](const Result<Next>& next) { Tell(next, then); });
}

// A change has been made by now, so its reply has to go out.
Status Call::CheckRoomForReply(std::size_t bytes) const {
  constexpr std::size_t kSmallReplyBytes = 16 << 10;
  if (envelope_.method.role != Role::kRead || bytes <= kSmallReplyBytes) return {};
  TICKWELL_RETURN_IF_ERROR(gate_.replies().CheckClient(account_));
  return gate_.replies().CheckServer();
}

Status Call::CountResponse() {
  // That of entities, the bulkiest of replies. Asking protobuf would take as long as making one.
  constexpr std::size_t kMemoryPerEncodedByte = 6;
  if (response_bytes_) return {};
  const std::size_t bytes = envelope_.response->ByteSizeLong();
  Status room = CheckRoomForReply(bytes);
  if (room.ok()) {
    response_bytes_ = gate_.replies().Hold(account_, kMemoryPerEncodedByte * bytes);
  } else {
    Free(*envelope_.response);
  }
  return room;
}

void Call::Tell(Result<Next> next, const Then& then) {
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
  if (has_entered_) gate_.Leave(envelope_.method.shape, envelope_.world);
  gate_.setup().on_call_ended(envelope_.method, code, std::chrono::steady_clock::now() - start_);
}

}  // namespace tickwell::api
