#include "stored/records.h"

#include <xxhash.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <memory>
#include <new>
#include <utility>

#include "common/refusals.h"
#include "engine/types.h"
#include "wire/parsed_size.h"
#include "wire/values.h"

namespace tickwell::stored {
namespace {

static_assert(std::endian::native == std::endian::little,
              "headers are stored as they lie in memory");

using Magic = std::array<char, 8>;

struct KindInfo {
  std::string_view magic;
  std::string_view name;
};
constexpr std::array<KindInfo, 5> kKinds = {{{"TWJOURNL", "journal"},
                                             {"TWSNAPSH", "snapshot"},
                                             {"TWRECORD", "recording"},
                                             {"TWREQIDS", "file of request ids"},
                                             {"TWEXPORT", "file of exported entities"}}};

const KindInfo& InfoOf(FileKind kind) { return kKinds[static_cast<std::size_t>(kind)]; }

struct StoredFileHeader {
  Magic magic;
  std::uint32_t version;
  std::uint32_t check;
};
static_assert(sizeof(StoredFileHeader) == kFileHeaderBytes);

struct StoredRecordHeader {
  std::uint64_t number;
  std::uint64_t payload_checksum;
  std::uint32_t length;
  std::uint32_t check;
};
static_assert(sizeof(StoredRecordHeader) == kRecordHeaderBytes);

std::uint64_t Checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

// Of all of a header before its last field.
template <typename Header>
std::uint32_t CheckOf(const Header& header) {
  return static_cast<std::uint32_t>(XXH3_64bits(&header, sizeof(Header) - sizeof(header.check)));
}

template <typename Header>
void AppendHeader(Header header, std::string& out) {
  header.check = CheckOf(header);
  const auto bytes = std::bit_cast<std::array<char, sizeof(Header)>>(header);
  out.append(bytes.data(), bytes.size());
}

template <typename Header>
Header HeaderAt(std::string_view bytes) {
  Header header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof(Header));
  return header;
}

// Most bytes are the low digits of doubles, which no higher level would shrink.
constexpr int kCompressionLevel = 1;

std::string Compress(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), kCompressionLevel);
  // With a buffer of that size, only a lack of memory can make it fail.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

Result<v1::FilePart> Unpack(std::string_view packed, const AdmitMemory& admit) {
  // zstd reports an unknown size and an error as the largest numbers.
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxPayloadBytes) return Damage("a record is no zstd data of a usable size");
  if (admit) TICKWELL_RETURN_IF_ERROR(admit(size));
  // Left untouched, so that a size which is only claimed costs nothing.
  const auto bytes = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(*-avoid-c-arrays)
  if (ZSTD_decompress(bytes.get(), size, packed.data(), packed.size()) != size)
    return Damage("a record does not decompress");
  v1::FilePart part;
  const std::string_view unpacked(bytes.get(), size);
  if (admit) TICKWELL_RETURN_IF_ERROR(admit(size + wire::EstimateParsedSize(unpacked, part)));
  TICKWELL_RETURN_IF_ERROR(ParseStored(unpacked, part));
  return part;
}

}  // namespace

std::string FileHeader(FileKind kind) {
  StoredFileHeader header{.version = kFormatVersion};
  InfoOf(kind).magic.copy(header.magic.data(), header.magic.size());
  std::string bytes;
  AppendHeader(header, bytes);
  return bytes;
}

std::optional<FileKind> KindOfFile(std::string_view first_bytes) {
  for (std::size_t i = 0; i < kKinds.size(); ++i) {
    if (first_bytes.starts_with(kKinds[i].magic)) return static_cast<FileKind>(i);
  }
  return std::nullopt;
}

void AppendRecord(std::uint64_t number, std::string_view payload, std::string& out) {
  AppendHeader(
      StoredRecordHeader{number, Checksum(payload), static_cast<std::uint32_t>(payload.size())},
      out);
  out += payload;
}

std::string Seal(std::uint64_t last_number) {
  std::string bytes;
  AppendRecord(last_number, "", bytes);
  return bytes;
}

bool StartsWithSeal(std::string_view bytes) {
  static const std::uint64_t kChecksumOfNothing = Checksum("");
  const auto header = HeaderAt<StoredRecordHeader>(bytes);
  return bytes.size() >= kRecordHeaderBytes && header.length == 0 &&
         header.payload_checksum == kChecksumOfNothing && header.check == CheckOf(header);
}

void RecordParser::Feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(consumed_, 0));
  buffer_ += bytes;
}

Result<std::optional<std::string_view>> RecordParser::Next() {
  const std::optional<std::string_view> needs_more;
  if (offset_ == 0) {
    if (unread().size() < kFileHeaderBytes) return needs_more;
    TICKWELL_RETURN_IF_ERROR(CheckFileHeader());
    Consume(kFileHeaderBytes);
  }
  if (unread().size() < kRecordHeaderBytes) return needs_more;
  const auto header = HeaderAt<StoredRecordHeader>(unread());
  if (header.check != CheckOf(header)) return Damage("a record's header fails its checksum");
  if (header.length > kMaxPayloadBytes) return Damage("a record claims {} bytes", header.length);
  const std::uint64_t expected = last_number_ + (header.length > 0 ? 1 : 0);
  if (header.number != expected)
    return Damage("record {} stands where {} belongs", header.number, expected);

  const std::string_view payload = unread().substr(kRecordHeaderBytes, header.length);
  if (payload.size() < header.length) return needs_more;
  if (Checksum(payload) != header.payload_checksum)
    return Damage("record {} fails its checksum", header.number);
  last_number_ = header.number;
  Consume(kRecordHeaderBytes + payload.size());
  return std::optional(payload);
}

Status RecordParser::CheckEnd() const {
  if (offset_ == 0) return Damage("it is too short to be a Tickwell {}", InfoOf(kind_).name);
  return unread().empty() ? Status() : Damage("it is cut short in the middle of a record");
}

void RecordParser::Consume(std::size_t bytes) {
  consumed_ += bytes;
  offset_ += bytes;
}

Status RecordParser::CheckFileHeader() const {
  const std::optional<FileKind> kind = KindOfFile(unread());
  const std::string_view wanted =
      kind_ == FileKind::kRecording ? "snapshot or recording" : InfoOf(kind_).name;
  if (!kind) return Damage("it is not a Tickwell {}", wanted);
  // A snapshot is a recording without changes.
  const bool will_do =
      kind == kind_ || (kind == FileKind::kSnapshot && kind_ == FileKind::kRecording);
  if (!will_do) return Damage("it is a {}, not a {}", InfoOf(*kind).name, wanted);
  const auto header = HeaderAt<StoredFileHeader>(unread());
  if (header.check != CheckOf(header)) return Damage("the file's header fails its checksum");
  if (header.version >= 1 && header.version <= kFormatVersion) return {};
  return Refusal(StatusCode::kFailedPrecondition,
                 "it has format version {}, and this program reads up to {}; use a newer Tickwell",
                 header.version, kFormatVersion);
}

void PartEncoder::Append(const v1::FilePart& part, std::string& out) {
  if (parts_ == 0) out += FileHeader(kind_);
  AppendRecord(++parts_, Compress(wire::SerializeInOrder(part)), out);
}

Result<std::optional<v1::FilePart>> PartDecoder::Decode(std::string_view payload,
                                                        const AdmitMemory& admit) {
  if (is_sealed_) return Damage("it goes on after its end");
  std::optional<v1::FilePart> part;
  is_sealed_ = payload.empty();
  if (is_sealed_) return part;
  TICKWELL_ASSIGN_OR_RETURN(part, Unpack(payload, admit));
  return part;
}

Status PartDecoder::CheckEnd() const { return is_sealed_ ? Status() : Damage("it is cut short"); }

Status ParseStored(std::string_view bytes, google::protobuf::Message& message) {
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return Damage("a record is no {}", message.GetDescriptor()->name());
}

}  // namespace tickwell::stored
