#include "wire/parsed_size.h"

#include <google/protobuf/descriptor.h>

#include <cstdint>
#include <string>
#include <tuple>
#include <unordered_map>

namespace tickwell::wire {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;

// A tag has one of these in its low bits, and the field's number above them.
enum class WireType : std::uint8_t { kVarint, kFixed64, kDelimited, kGroup, kEndOfGroup, kFixed32 };
constexpr int kWireTypeBits = 3;

// Of a field of a request. None of those is a `fixed` integer.
bool IsVarint(const FieldDescriptor& field) {
  const FieldDescriptor::CppType type = field.cpp_type();
  return type != FieldDescriptor::CPPTYPE_STRING && type != FieldDescriptor::CPPTYPE_DOUBLE &&
         type != FieldDescriptor::CPPTYPE_FLOAT;
}

// The allocator's header and rounding, and a pointer in a list that grows by doubling.
constexpr std::size_t kBytesOfAllocation = 32;
// A list of numbers grows by doubling too.
constexpr std::size_t kBytesOfListedNumber = 2 * sizeof(std::uint64_t);
constexpr std::size_t kBytesOfUnknownField = 96;

// It stops at what is malformed or nested too deep, which the parser then refuses.
class SizeEstimate {
 public:
  explicit SizeEstimate(CodedInputStream& input) : input_(input) {}

  std::size_t OfMessage(const Descriptor& type) {
    std::size_t bytes = OfEmpty(type);
    for (std::uint32_t tag = input_.ReadTag(); tag != 0; tag = input_.ReadTag()) {
      const FieldDescriptor* field = type.FindFieldByNumber(static_cast<int>(tag >> kWireTypeBits));
      const auto wire_type = static_cast<WireType>(tag % (1U << kWireTypeBits));
      const int start = input_.CurrentPosition();
      if (field != nullptr && wire_type == WireType::kDelimited) {
        const CodedInputStream::Limit outer = input_.ReadLengthAndPushLimit();
        bytes += OfDelimited(*field);
        input_.PopLimit(outer);
      } else if (!SkipValue(wire_type)) {
        break;
      } else if (field == nullptr || field->message_type() != nullptr ||
                 wire_type == WireType::kGroup) {
        const auto length = static_cast<std::size_t>(input_.CurrentPosition() - start);
        // A group holds fields of its own, which can be two bytes each.
        bytes += kBytesOfUnknownField +
                 length * (wire_type == WireType::kGroup ? kBytesOfUnknownField / 2 : 1);
      } else {
        bytes += kBytesOfListedNumber;
      }
    }
    return bytes;
  }

 private:
  bool SkipValue(WireType type) {
    std::uint64_t number = 0;
    int length = 0;
    switch (type) {
      case WireType::kVarint:
        return input_.ReadVarint64(&number);
      case WireType::kFixed64:
        return input_.Skip(sizeof(std::uint64_t));
      case WireType::kFixed32:
        return input_.Skip(sizeof(std::uint32_t));
      case WireType::kDelimited:
        return input_.ReadVarintSizeAsInt(&length) && input_.Skip(length);
      case WireType::kGroup:
        // No client sends one, so all that is left of the message counts as part of it.
        for (const void* data = nullptr; input_.GetDirectBufferPointer(&data, &length);)
          std::ignore = input_.Skip(length);
        return true;
      default:
        return false;
    }
  }

  std::size_t OfDelimited(const FieldDescriptor& field) {
    if (field.message_type() != nullptr) {
      const std::size_t of_message =
          input_.IncrementRecursionDepth() ? OfMessage(*field.message_type()) : 0;
      input_.DecrementRecursionDepth();
      return of_message;
    }
    std::size_t bytes = sizeof(std::string) + kBytesOfAllocation;
    if (IsVarint(field)) {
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

std::size_t EstimateParsedSize(std::string_view bytes, const google::protobuf::Message& prototype) {
  CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                         static_cast<int>(bytes.size()));
  return EstimateParsedSize(input, prototype);
}

}  // namespace tickwell::wire
