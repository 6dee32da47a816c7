#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/support/byte_buffer.h>

#include "engine/status.h"

namespace tickwell::rpc {

using MessageTraits = grpc::SerializationTraits<google::protobuf::Message>;

inline grpc::ByteBuffer ToBytes(const google::protobuf::Message& message) {
  grpc::ByteBuffer bytes;
  bool owns_buffer = false;
  MessageTraits::Serialize(message, &bytes, &owns_buffer);
  return bytes;
}

// Empties `bytes`.
inline Status FromBytes(grpc::ByteBuffer& bytes, google::protobuf::Message& message) {
  if (MessageTraits::Deserialize(&bytes, &message).ok()) return {};
  return InvalidArgument("the message is no {}, or has text that is not UTF-8",
                         message.GetTypeName());
}

}  // namespace tickwell::rpc
