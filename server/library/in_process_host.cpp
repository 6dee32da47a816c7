#include "library/in_process_host.h"

#include <algorithm>
#include <boost/asio/post.hpp>
#include <typeinfo>
#include <utility>

#include "api/host_handlers.h"
#include "common/refusals.h"
#include "common/text.h"
#include "host/log.h"
#include "host/machine.h"
#include "wire/fields.h"

namespace tickwell::library {
namespace {

using calls::Shape;

// Null for a message that is no part of a file.
v1::FilePiece* PieceOf(Message& message) {
  return static_cast<v1::FilePiece*>(wire::FieldOfType(message, v1::FilePiece::default_instance()));
}

// `file` takes over what the piece says of the whole.
void Append(const v1::FilePiece& piece, v1::FilePiece& file) {
  std::string data = std::move(*file.mutable_data());
  data += piece.data();
  file = piece;
  file.set_data(std::move(data));
}

bool IsEndless(const Method& method, const Message& request) {
  return method.shape == Shape::kWatch ||
         (method.shape == Shape::kDownload && wire::HasFlag(request, "follow"));
}

}  // namespace

InProcessHost::InProcessHost(std::size_t threads)
    : helpers_(threads > 1 ? std::make_unique<host::WorkerPool>(threads) : nullptr),
      host_({.io = io_,
             .clock = clock_,
             .parallel_for = helpers_ ? helpers_->parallel_for() : nullptr,
             .background = [this](auto task) { boost::asio::post(io_, std::move(task)); },
             .limits = {.memory = std::min(host::MemoryForWorlds(), calls::kNoCeiling)}}) {
  host::is_log_silent = true;
  host_.StartClocks();
}

void InProcessHost::Stop() {
  while (!streams_.empty()) CloseStream(streams_.begin()->first);
  host_.Stop([] {});
  io_.poll();
}

Result<std::unique_ptr<Message>> InProcessHost::Call(const Method& method,
                                                     api::OwnedMessage request) {
  if (IsEndless(method, *request))
    return InvalidArgument("call: this {} has no end; open it as a stream", method.name);
  if (!recordings_.empty()) KeepRecordingsUp(*request);
  TICKWELL_ASSIGN_OR_RETURN(const auto exchange, Open(method, std::move(request)));
  Message& response = *exchange->context.response;
  v1::FilePiece file;
  for (api::Next next = api::Next::kRead; next != api::Next::kWriteLast;) {
    TICKWELL_ASSIGN_OR_RETURN(next, Await(exchange));
    exchange->context.has_no_more_requests = true;
    if (method.shape == Shape::kDownload) Append(*PieceOf(response), file);
  }
  if (method.shape == Shape::kDownload) *PieceOf(response) = std::move(file);
  return std::move(exchange->context.response);
}

Result<InProcessHost::StreamId> InProcessHost::OpenStream(const Method& method,
                                                          api::OwnedMessage request) {
  if (method.shape != Shape::kWatch && method.shape != Shape::kDownload)
    return InvalidArgument("call: {} has one reply; make it as a call", method.name);
  TICKWELL_RETURN_IF_ERROR(
      host_.context().limits.Check(&calls::Limits::watchers, streams_.size() + 1, "call"));
  TICKWELL_ASSIGN_OR_RETURN(const auto exchange, Open(method, std::move(request)));
  TICKWELL_ASSIGN_OR_RETURN(exchange->outcome, Await(exchange));
  streams_.emplace(++last_stream_, exchange);
  return last_stream_;
}

Result<const Message*> InProcessHost::Next(StreamId id, std::chrono::milliseconds wait) {
  const auto found = streams_.find(id);
  if (found == streams_.end())
    return Refusal(StatusCode::kNotFound, "stream: {} is not open; open one", id);
  const std::shared_ptr<Exchange> exchange = found->second;
  if (!exchange->outcome && !exchange->is_advancing) Advance(exchange);
  const host::WallTime deadline = clock_.Now() + wait;
  RunWhatIsReady(exchange.get());
  while (!exchange->outcome && clock_.Now() < deadline) io_.run_one_until(deadline);
  if (!exchange->outcome) return static_cast<const Message*>(nullptr);
  const Result<api::Next> next = *std::exchange(exchange->outcome, std::nullopt);
  if (!next.ok() || *next != api::Next::kWrite) ended_ = streams_.extract(id).mapped();
  TICKWELL_RETURN_IF_ERROR(next.status());
  return static_cast<const Message*>(exchange->context.response.get());
}

void InProcessHost::CloseStream(StreamId id) {
  if (const auto stream = streams_.extract(id)) stream.mapped()->responder->Cancel();
}

Status InProcessHost::BeginRecording(const std::string& world) {
  auto request = std::make_unique<v1::RecordRequest>();
  request->set_world(world);
  request->set_follow(true);
  const Method& method = calls::MethodOf(*request);
  TICKWELL_ASSIGN_OR_RETURN(const StreamId stream,
                            OpenStream(method, api::OwnedMessage(request.release())));
  Recording& recording = recordings_[host::NameOrDefault(world)];
  CloseStream(std::exchange(recording, {stream}).stream);
  TakePieces(recording);
  return recording.failure;
}

Result<std::string> InProcessHost::SaveRecording(const std::string& world) {
  const auto found = recordings_.find(host::NameOrDefault(world));
  if (found == recordings_.end()) {
    return Refusal(StatusCode::kFailedPrecondition,
                   "world: {} is not being recorded; begin a recording first",
                   Quoted(host::NameOrDefault(world)));
  }
  Recording& recording = found->second;
  TakePieces(recording);
  TICKWELL_RETURN_IF_ERROR(recording.failure);
  return recording.file.data() + recording.file.ending();
}

Result<std::shared_ptr<InProcessHost::Exchange>> InProcessHost::Open(const Method& method,
                                                                     api::OwnedMessage request) {
  static const auto kEverything =
      std::make_shared<const api::Permissions>(api::Permissions{calls::Role::kAdmin});
  RunWhatIsReady();
  std::string world = wire::TextField(*request, "world").value_or("");
  // NOLINTNEXTLINE(modernize-make-shared): a context cannot be moved.
  const std::shared_ptr<Exchange> exchange(
      new Exchange{{.method = method,
                    .permissions = kEverything,
                    .request = std::move(request),
                    .response = std::unique_ptr<Message>(method.response->New()),
                    .world = std::move(world)}});
  TICKWELL_ASSIGN_OR_RETURN(exchange->responder, api::OpenOnHost(host_, exchange->context));
  return exchange;
}

void InProcessHost::Advance(const std::shared_ptr<Exchange>& exchange) {
  exchange->is_advancing = true;
  exchange->responder->Advance([exchange](const Result<api::Next>& next) {
    exchange->is_advancing = false;
    exchange->outcome = next;
  });
}

Result<api::Next> InProcessHost::Await(const std::shared_ptr<Exchange>& exchange) {
  Advance(exchange);
  while (!exchange->outcome) io_.run_one();
  return *std::exchange(exchange->outcome, std::nullopt);
}

// A real-time world that cannot keep up always has a task ready, so this gives up after a while.
void InProcessHost::RunWhatIsReady(const Exchange* until) {
  constexpr std::chrono::milliseconds kPatience(100);
  if (io_.poll_one() == 0) return;
  const host::WallTime end = clock_.Now() + kPatience;
  while ((until == nullptr || !until->outcome) && io_.poll_one() > 0 && clock_.Now() < end) {
  }
}

// Takes all that the world has recorded so far. A recording outlasts its world.
void InProcessHost::TakePieces(Recording& recording) {
  while (IsOpen(recording.stream)) {
    const bool may_end = !recording.file.ending().empty();
    const Result<const Message*> next =
        Next(recording.stream, std::chrono::seconds(may_end ? 0 : 1));
    if (!next.ok() && next.status().code() != StatusCode::kNotFound)
      recording.failure = next.status();
    if (!next.ok() || (*next == nullptr && may_end)) return;
    if (*next != nullptr)
      Append(static_cast<const v1::RecordResponse&>(**next).piece(), recording.file);
  }
}

// Takes their pieces before a world is deleted, and often enough that none falls behind by more
// than its world keeps for it.
void InProcessHost::KeepRecordingsUp(const Message& next_request) {
  constexpr std::size_t kBytesOfCall = 256;
  constexpr std::size_t kBytesAtOnce = 64 << 10;
  request_bytes_ += kBytesOfCall + next_request.ByteSizeLong();
  if (request_bytes_ < kBytesAtOnce && typeid(next_request) != typeid(v1::DeleteWorldRequest))
    return;
  request_bytes_ = 0;
  for (auto& [world, recording] : recordings_) TakePieces(recording);
}

}  // namespace tickwell::library
