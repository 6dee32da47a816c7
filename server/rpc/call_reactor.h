#pragma once

#include <grpcpp/generic/async_generic_service.h>

#include <memory>
#include <optional>

#include "api/admission.h"
#include "api/call.h"

namespace tickwell::rpc {

// Carries one call of any method over gRPC, and never blocks one of gRPC's threads. It deletes
// itself.
class CallReactor final : public grpc::ServerGenericBidiReactor {
 public:
  CallReactor(api::Admission& admission, grpc::GenericCallbackServerContext& context);

  void OnReadDone(bool has_read) override;
  void OnWriteDone(bool has_written) override;
  void OnCancel() override;
  void OnDone() override { delete this; }

 private:
  void Take(const Result<api::Next>& next);

  grpc::GenericCallbackServerContext& context_;
  const api::Method* method_;
  const api::Then then_ = [this](const Result<api::Next>& next) { Take(next); };
  std::optional<api::Call> call_;
  grpc::ByteBuffer buffer_;
  std::shared_ptr<void> unsent_;  // Counts the reply that is being written.
};

}  // namespace tickwell::rpc
