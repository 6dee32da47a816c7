#include "journal/files/parts.h"

#include <zstd.h>

#include <cstddef>
#include <new>

#include "journal/files/new_file.h"

namespace tickwell::journal {
namespace {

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

Result<std::string> Decompress(std::string_view packed) {
  // zstd reports an unknown size and an error as the largest numbers.
  const std::uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > kMaxPayloadBytes) return Damage("a record is no zstd data of a usable size");
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != size)
    return Damage("a record does not decompress");
  return bytes;
}

}  // namespace

void PartEncoder::Append(const v1::FilePart& part, std::string& out) {
  if (parts_ == 0) out += FileHeader(kind_);
  AppendFrame(++parts_, Compress(part.SerializeAsString()), out);
}

Result<std::optional<v1::FilePart>> PartDecoder::Decode(std::string_view payload) {
  if (is_sealed_) return Damage("it goes on after its end");
  std::optional<v1::FilePart> part;
  is_sealed_ = payload.empty();
  if (is_sealed_) return part;
  TICKWELL_ASSIGN_OR_RETURN(const std::string bytes, Decompress(payload));
  TICKWELL_RETURN_IF_ERROR(ParseStored(bytes, part.emplace()));
  return part;
}

Status PartDecoder::CheckEnd() const { return is_sealed_ ? Status() : Damage("it is cut short"); }

Result<PartReader> PartReader::Open(FileSystem& files, std::string path, FileKind kind) {
  TICKWELL_ASSIGN_OR_RETURN(FrameReader frames, FrameReader::Open(files, std::move(path), kind));
  return PartReader(std::move(frames));
}

Result<std::optional<v1::FilePart>> PartReader::Next() {
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, frames_.Next());
    if (!payload) break;
    auto part = decoder_.Decode(*payload);
    if (!part.ok()) return frames_.Locate(part.status());
    if (*part) return part;
  }
  TICKWELL_RETURN_IF_ERROR(frames_.Locate(decoder_.CheckEnd()));
  return std::optional<v1::FilePart>();
}

Result<std::uint64_t> WriteParts(FileSystem& files, const std::string& path, FileKind kind,
                                 const PartSource& source) {
  TICKWELL_ASSIGN_OR_RETURN(NewFile file, NewFile::Create(files, path));
  PartEncoder encoder(kind);
  for (std::string bytes;; bytes.clear()) {
    TICKWELL_ASSIGN_OR_RETURN(const auto part, source());
    if (!part) break;
    encoder.Append(*part, bytes);
    TICKWELL_RETURN_IF_ERROR(file.Append(bytes));
  }
  TICKWELL_RETURN_IF_ERROR(file.Append(encoder.Ending()));
  TICKWELL_RETURN_IF_ERROR(file.Commit());
  return file.size();
}

Status ParseStored(std::string_view bytes, google::protobuf::Message& message) {
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return {};
  return Damage("a record is no {}", message.GetDescriptor()->name());
}

}  // namespace tickwell::journal
