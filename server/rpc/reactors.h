// The reactors of the streaming calls. Each asks for its next message only when the last is dealt
// with, so that gRPC's flow control paces the stream, and each deletes itself.
#pragma once

#include <grpcpp/support/server_callback.h>

#include <memory>
#include <utility>

#include "engine/status.h"
#include "host/copies/download.h"
#include "host/copies/upload.h"
#include "host/watch/watch_stream.h"
#include "rpc/grpc_status.h"

namespace tickwell::rpc {

// For a WatchStream or a Download.
template <typename Stream, typename Response>
class WriteReactor final : public grpc::ServerWriteReactor<Response> {
 public:
  explicit WriteReactor(const Result<std::shared_ptr<Stream>>& stream) {
    if (stream.ok()) {
      stream_ = *stream;
      WriteNext();
    } else {
      this->Finish(ToGrpcStatus(stream.status()));
    }
  }

  void OnWriteDone(bool ok) override {
    if (ok && !IsLast()) {
      WriteNext();
    } else {
      this->Finish(ok ? grpc::Status::OK : grpc::Status::CANCELLED);
    }
  }

  void OnCancel() override {
    if (stream_) stream_->Cancel();
  }

  void OnDone() override { delete this; }

 private:
  static constexpr bool kIsFile = requires(Response response) { response.piece(); };

  bool IsLast() const {
    if constexpr (kIsFile) return response_.piece().is_last();
    return false;
  }

  void WriteNext() {
    const host::Done write = [this](const Status& status) {
      if (status.ok()) {
        this->StartWrite(&response_);
      } else {
        this->Finish(ToGrpcStatus(status));
      }
    };
    if constexpr (kIsFile) {
      stream_->Next(*response_.mutable_piece(), write);
    } else {
      stream_->Next(response_, write);
    }
  }

  std::shared_ptr<Stream> stream_;
  Response response_;
};

class RestoreReactor final : public grpc::ServerReadReactor<v1::RestoreRequest> {
 public:
  RestoreReactor(std::shared_ptr<host::Upload> upload, v1::RestoreResponse& response)
      : upload_(std::move(upload)), response_(response) {
    StartRead(&request_);
  }

  // A stream that broke off ends here too, and is refused as a snapshot that is cut short.
  void OnReadDone(bool has_read) override {
    if (!has_read) {
      upload_->Finish(response_, [this](const Status& status) { Finish(ToGrpcStatus(status)); });
      return;
    }
    upload_->Add(request_, [this](const Status& status) {
      if (status.ok()) {
        StartRead(&request_);
      } else {
        Finish(ToGrpcStatus(status));
      }
    });
  }

  void OnDone() override { delete this; }

 private:
  std::shared_ptr<host::Upload> upload_;
  v1::RestoreRequest request_;
  v1::RestoreResponse& response_;
};

}  // namespace tickwell::rpc
