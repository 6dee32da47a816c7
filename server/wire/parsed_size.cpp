#include "wire/parsed_size.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/wire_format_lite.h>

#include <cstdint>
#include <string>
#include <unordered_map>

namespace tickwell::wire {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;
using Wire = google::protobuf::internal::WireFormatLite;

// The allocator's header and rounding, and a pointer in a list that grows by doubling.
constexpr std::size_t kBytesOfAllocation = 32;
// A list of numbers grows by doubling too.
constexpr std::size_t kBytesOfListedNumber = 2 * sizeof(std::uint64_t);
constexpr std::size_t kBytesOfUnknownField = 96;

// It stops at what is malformed, which the parser then refuses. No message of the API holds itself,
// so the depth is bounded.
class SizeEstimate {
 public:
  explicit SizeEstimate(CodedInputStream& input) : input_(input) {}

  std::size_t OfMessage(const Descriptor& type) {
    std::size_t bytes = OfEmpty(type);
    for (std::uint32_t tag = input_.ReadTag(); tag != 0; tag = input_.ReadTag()) {
      const FieldDescriptor* field = type.FindFieldByNumber(Wire::GetTagFieldNumber(tag));
      const int start = input_.CurrentPosition();
      if (field != nullptr && Wire::GetTagWireType(tag) == Wire::WIRETYPE_LENGTH_DELIMITED) {
        const CodedInputStream::Limit outer = input_.ReadLengthAndPushLimit();
        bytes += OfDelimited(*field);
        input_.PopLimit(outer);
      } else if (!Wire::SkipField(&input_, tag)) {
        break;
      } else if (field == nullptr || field->message_type() != nullptr) {
        const auto length = static_cast<std::size_t>(input_.CurrentPosition() - start);
        // A group holds fields of its own, which can be two bytes each.
        const bool is_group = Wire::GetTagWireType(tag) == Wire::WIRETYPE_START_GROUP;
        bytes += kBytesOfUnknownField + length * (is_group ? kBytesOfUnknownField / 2 : 1);
      } else {
        bytes += kBytesOfListedNumber;
      }
    }
    return bytes;
  }

 private:
  std::size_t OfDelimited(const FieldDescriptor& field) {
    if (field.message_type() != nullptr) return OfMessage(*field.message_type());
    const auto encoding = Wire::WireTypeForFieldType(static_cast<Wire::FieldType>(field.type()));
    std::size_t bytes = sizeof(std::string) + kBytesOfAllocation;
    if (encoding == Wire::WIRETYPE_VARINT) {
      for (std::uint64_t number = 0; input_.ReadVarint64(&number);) bytes += kBytesOfListedNumber;
      return bytes;
    }
    const int length = input_.BytesUntilLimit();
    return bytes + (input_.Skip(length) ? static_cast<std::size_t>(length) : 0);
  }

  std::size_t OfEmpty(const Descriptor& type) {
    std::size_t& bytes = empty_sizes_[&type];
    if (bytes > 0) return bytes;
    // A map's entry has no prototype to ask.
    bytes = kBytesOfAllocation;
    if (type.map_key() != nullptr) return bytes;
    return bytes += google::protobuf::MessageFactory::generated_factory()
                        ->GetPrototype(&type)
                        ->SpaceUsedLong();
  }

  CodedInputStream& input_;
  std::unordered_map<const Descriptor*, std::size_t> empty_sizes_;
};

}  // namespace

std::size_t EstimateParsedSize(CodedInputStream& input,
                               const google::protobuf::Message& prototype) {
  return SizeEstimate(input).OfMessage(*prototype.GetDescriptor());
}

}  // namespace tickwell::wire
