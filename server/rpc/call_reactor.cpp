#include "rpc/call_reactor.h"

#include <algorithm>
#include "engine/names.h"
#include "rpc/bytes.h"
#include "rpc/grpc_status.h"
#include "rpc/parsed_size.h"

namespace tickwell::rpc {
namespace {

std::string HeaderOf(const grpc::CallbackServerContext& context, const char* name) {
  const auto found = context.client_metadata().find(name);
  if (found == context.client_metadata().end()) return "";
  return {found->second.begin(), found->second.end()};
}

api::Caller CallerOf(const grpc::CallbackServerContext& context) {
  api::Caller caller{HeaderOf(context, "authorization"), context.deadline()};
  const std::string hops = HeaderOf(context, api::kHopsHeader);
  if (hops.size() == 1) caller.hops = std::clamp(hops[0] - '0', 0, 9);
  return caller;
}

}  // namespace

CallReactor::CallReactor(api::Gate& gate, const grpc::GenericCallbackServerContext& context)
    : method_(api::FindMethod(context.method())) {
  if (method_ == nullptr) {
    Take(Refusal(StatusCode::kUnimplemented, "this server has no method {}",
                 Quoted(context.method())));
    return;
  }
  call_.emplace(gate, *method_, CallerOf(context));
  call_->Begin(then_);
}

void CallReactor::OnReadDone(bool has_read) {
  if (has_read) {
    call_->OnRequest(
        {buffer_.Length(), EstimateParsedSize(buffer_, *method_->request->GetDescriptor())},
        [this](api::Message& request) { return FromBytes(buffer_, request); }, then_);
  } else {
    call_->OnEndOfRequests(then_);
  }
}

void CallReactor::OnWriteDone(bool has_written) {
  if (has_written) {
    call_->OnWritten(then_);
  } else {
    Finish(grpc::Status::CANCELLED);
  }
}

void CallReactor::OnCancel() {
  if (call_) call_->Cancel();
}

void CallReactor::Take(const Result<api::Next>& next) {
  if (!next.ok() || *next == api::Next::kEnd) {
    Finish(ToGrpcStatus(next.status()));
  } else if (*next == api::Next::kRead) {
    StartRead(&buffer_);
  } else {
    buffer_ = ToBytes(call_->response());
    if (*next == api::Next::kWrite) {
      StartWrite(&buffer_);
    } else {
      StartWriteAndFinish(&buffer_, {}, grpc::Status::OK);
    }
  }
}

}  // namespace tickwell::rpc
