#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/support/byte_buffer.h>

#include <cstddef>

namespace tickwell::rpc {

// About how much memory a message will take, found without taking any. Two bytes on the wire can be
// a whole empty message, so its length alone says little.
std::size_t EstimateParsedSize(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor& type);

}  // namespace tickwell::rpc
