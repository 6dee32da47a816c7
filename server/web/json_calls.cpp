#include "web/json_calls.h"

#include <google/protobuf/util/json_util.h>

#include <memory>
#include <string>
#include <tuple>

#include "api/call.h"
#include "engine/base/names.h"
#include "wire/json.h"

namespace tickwell::web {
namespace {

unsigned HttpStatusOf(StatusCode code) {
  switch (code) {
    case StatusCode::kInvalidArgument:
    case StatusCode::kFailedPrecondition:
    case StatusCode::kOutOfRange:
      return 400;
    case StatusCode::kUnauthenticated:
      return 401;
    case StatusCode::kPermissionDenied:
      return 403;
    case StatusCode::kNotFound:
    case StatusCode::kUnimplemented:
      return 404;
    case StatusCode::kResourceExhausted:
      return 429;
    case StatusCode::kUnavailable:
      return 503;
    default:
      return 500;
  }
}

bool IsServed(const api::Method& method) {
  return method.role == api::Role::kRead && method.shape != api::Shape::kDownload;
}

std::string NamesOfServedCalls() {
  std::string names;
  for (const api::Method& method : calls::AllMethods()) {
    if (IsServed(method)) names += (names.empty() ? "" : ", ") + method.name;
  }
  return names;
}

Status ParseJson(const std::string& json, api::Message& request) {
  const auto parsed =
      google::protobuf::util::JsonStringToMessage(IsBlank(json) ? "{}" : json, &request);
  if (parsed.ok()) return {};
  return InvalidArgument("the body is no {} in JSON: {}", request.GetTypeName(),
                         Printable(std::string(parsed.message())));
}

HttpResponse JsonReply(const api::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  HttpResponse response{.content_type = "application/json"};
  std::ignore = google::protobuf::util::MessageToJsonString(message, &response.body, options);
  return response;
}

}  // namespace

void CallWithJson(api::Admission& admission, std::string_view method_name,
                  const HttpRequest& request, const host::Executor& background,
                  const Reply& reply) {
  const api::Method* method = calls::FindMethod(method_name);
  if (method == nullptr || !IsServed(*method)) {
    reply(JsonRefusal(Refusal(StatusCode::kUnimplemented, "HTTP has no call {}; it has {}",
                              Quoted(method_name), NamesOfServedCalls())));
    return;
  }
  const auto call = std::make_shared<api::Call>(
      admission, *method,
      api::Caller{.authorization = request.authorization, .client = request.peer.address});
  const api::Then answer = [call, background, reply](const Result<api::Next>& next) {
    if (!next.ok()) {
      reply(JsonRefusal(next.status()));
      return;
    }
    call->End(StatusCode::kOk);
    background([call, reply] {
      HttpResponse response = JsonReply(call->response());
      response.unsent = call->ReplaceResponse(response.body.size());
      reply(std::move(response));
    });
  };
  call->Begin([&](const Result<api::Next>& next) {
    if (next.ok()) {
      call->OnRequest(
          {request.body.size(), request.body.size()},
          [&](api::Message& message) { return ParseJson(request.body, message); }, answer);
    } else {
      answer(next);
    }
  });
}

HttpResponse JsonRefusal(const Status& refusal) {
  return {.status = HttpStatusOf(refusal.code()),
          .content_type = "application/json",
          .body = fmt::format("{{\"code\":{},\"message\":{}}}\n", static_cast<int>(refusal.code()),
                              wire::JsonString(refusal.message()))};
}

}  // namespace tickwell::web
