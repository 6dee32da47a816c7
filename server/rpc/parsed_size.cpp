#include "rpc/parsed_size.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <grpcpp/support/proto_buffer_reader.h>

#include <cstdint>

namespace tickwell::rpc {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::io::CodedInputStream;
using Wire = google::protobuf::internal::WireFormatLite;

constexpr std::size_t kBytesOfMessage = 160;
constexpr std::size_t kBytesOfOtherField = 48;
// Below this, even the worst case is small.
constexpr std::size_t kLeastBytesToWalk = 16 << 10;

// It stops at what is malformed, which the parser then refuses. No message of the API holds itself,
// so the depth is bounded.
std::size_t OverheadOfFields(CodedInputStream& input, const Descriptor& type) {
  std::size_t overhead = 0;
  for (std::uint32_t tag = input.ReadTag(); tag != 0; tag = input.ReadTag()) {
    const auto* const field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
    const Descriptor* inner = field != nullptr ? field->message_type() : nullptr;
    if (inner != nullptr && Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED) {
      const CodedInputStream::Limit outer = input.ReadLengthAndPushLimit();
      overhead += kBytesOfMessage + OverheadOfFields(input, *inner);
      input.PopLimit(outer);
    } else if (Wire::SkipField(&input, tag)) {
      overhead += kBytesOfOtherField;
    } else {
      break;
    }
  }
  return overhead;
}

}  // namespace

std::size_t EstimateParsedSize(grpc::ByteBuffer& bytes, const Descriptor& type) {
  if (bytes.Length() < kLeastBytesToWalk) return bytes.Length();
  grpc::ProtoBufferReader reader(&bytes);
  CodedInputStream input(&reader);
  const std::size_t overhead = OverheadOfFields(input, type);
  return bytes.Length() + overhead;
}

}  // namespace tickwell::rpc
