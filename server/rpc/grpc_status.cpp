#include "rpc/grpc_status.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <string>

namespace tickwell::rpc {
namespace {

// The message travels percent-encoded in a header, and clients refuse headers over 8 KiB.
constexpr std::size_t kMaxEncodedBytes = 7'000;

grpc::StatusCode ToGrpcCode(StatusCode code) {
  switch (code) {
    case StatusCode::kOk:
      return grpc::StatusCode::OK;
    case StatusCode::kInvalidArgument:
      return grpc::StatusCode::INVALID_ARGUMENT;
    case StatusCode::kNotFound:
      return grpc::StatusCode::NOT_FOUND;
    case StatusCode::kAlreadyExists:
      return grpc::StatusCode::ALREADY_EXISTS;
    case StatusCode::kFailedPrecondition:
      return grpc::StatusCode::FAILED_PRECONDITION;
    case StatusCode::kResourceExhausted:
      return grpc::StatusCode::RESOURCE_EXHAUSTED;
    case StatusCode::kOutOfRange:
      return grpc::StatusCode::OUT_OF_RANGE;
    case StatusCode::kUnavailable:
      return grpc::StatusCode::UNAVAILABLE;
    case StatusCode::kCancelled:
      return grpc::StatusCode::CANCELLED;
    case StatusCode::kDeadlineExceeded:
      return grpc::StatusCode::DEADLINE_EXCEEDED;
    case StatusCode::kDataLoss:
      return grpc::StatusCode::DATA_LOSS;
    case StatusCode::kInternal:
      break;
  }
  return grpc::StatusCode::INTERNAL;
}

std::string FitInHeader(const std::string& message) {
  std::size_t encoded_bytes = 0;
  const auto overflow = std::ranges::find_if(message, [&](char c) {
    encoded_bytes += c >= ' ' && c <= '~' && c != '%' ? 1 : 3;
    return encoded_bytes > kMaxEncodedBytes;
  });
  if (overflow == message.end()) return message;
  const auto line = std::find(std::make_reverse_iterator(overflow), message.rend(), '\n');
  const auto cut = line != message.rend() ? line.base() : overflow;
  return fmt::format("{}... and {} more", std::string(message.begin(), cut),
                     std::count(cut, message.end(), '\n') + 1);
}

}  // namespace

grpc::Status ToGrpcStatus(const Status& status) {
  return {ToGrpcCode(status.code()), FitInHeader(status.message())};
}

}  // namespace tickwell::rpc
