#pragma once

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "api/responder.h"
#include "host/host.h"
#include "host/wall_clock.h"
#include "host/worker_pool.h"
#include "tickwell/v1/copies.pb.h"

namespace tickwell::library {

using calls::Message;
using calls::Method;

// A server's host without its ports, its disk and its threads. All of its tasks run on the caller's
// thread, while that waits for a reply. Not thread-safe.
class InProcessHost {
 public:
  using StreamId = std::uint64_t;

  // `threads` counts the caller's.
  explicit InProcessHost(std::size_t threads);

  // Must come before the destructor.
  void Stop();

  // The pieces of a file are joined into one.
  Result<std::unique_ptr<Message>> Call(const Method& method, api::OwnedMessage request);

  // It returns once the stream has begun, so that no later change is missed.
  Result<StreamId> OpenStream(const Method& method, api::OwnedMessage request);
  // Null if there is no message within the time. It lasts until the next call.
  Result<const Message*> Next(StreamId id, std::chrono::milliseconds wait);
  void CloseStream(StreamId id);
  bool IsOpen(StreamId id) const { return streams_.contains(id); }

  Status BeginRecording(const std::string& world);
  Result<std::string> SaveRecording(const std::string& world);

 private:
  // One call. Its tasks keep it alive, since a stream can be closed while one is waiting.
  struct Exchange {
    api::RequestContext context;
    std::shared_ptr<api::Responder> responder;
    std::optional<Result<api::Next>> outcome;
    bool is_advancing = false;
  };

  struct Recording {
    StreamId stream = 0;
    v1::FilePiece file;
    Status failure;
  };

  Result<std::shared_ptr<Exchange>> Open(const Method& method, api::OwnedMessage request);
  static void Advance(const std::shared_ptr<Exchange>& exchange);
  Result<api::Next> Await(const std::shared_ptr<Exchange>& exchange);
  void RunWhatIsReady(const Exchange* until = nullptr);
  void TakePieces(Recording& recording);
  void KeepRecordingsUp(const Message& next_request);

  boost::asio::io_context io_{BOOST_ASIO_CONCURRENCY_HINT_1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> keep_running_{
      io_.get_executor()};
  host::SteadyClock clock_{io_};
  std::unique_ptr<host::WorkerPool> helpers_;  // Null with one thread.
  host::Host host_;

  std::map<StreamId, std::shared_ptr<Exchange>> streams_;
  StreamId last_stream_ = 0;
  std::shared_ptr<Exchange> ended_;              // It holds the last message of a stream.
  std::map<std::string, Recording> recordings_;  // By world.
  std::size_t request_bytes_ = 0;                // Since their pieces were last taken.
};

}  // namespace tickwell::library
