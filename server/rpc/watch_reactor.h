#pragma once

#include <grpcpp/support/server_callback.h>

#include <memory>

#include "engine/status.h"
#include "host/watch/watch_stream.h"
#include "rpc/grpc_status.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::rpc {

// Asks for the next message only when the last has been written, so that gRPC's flow control paces
// the watch. It deletes itself.
class WatchReactor final : public grpc::ServerWriteReactor<v1::WatchResponse> {
 public:
  explicit WatchReactor(const Result<std::shared_ptr<host::WatchStream>>& stream) {
    if (stream.ok()) {
      stream_ = *stream;
      WriteNext();
    } else {
      Finish(ToGrpcStatus(stream.status()));
    }
  }

  void OnWriteDone(bool ok) override {
    if (ok) {
      WriteNext();
    } else {
      Finish(grpc::Status::CANCELLED);
    }
  }

  void OnCancel() override {
    if (stream_) stream_->Cancel();
  }

  void OnDone() override { delete this; }

 private:
  void WriteNext() {
    stream_->Next(response_, [this](const Status& status) {
      if (status.ok()) {
        StartWrite(&response_);
      } else {
        Finish(ToGrpcStatus(status));
      }
    });
  }

  std::shared_ptr<host::WatchStream> stream_;
  v1::WatchResponse response_;
};

}  // namespace tickwell::rpc
