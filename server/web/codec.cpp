#include "web/codec.h"

#include <zlib.h>

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "api/json.h"
#include "common/refusals.h"
#include "wire/fields.h"
#include "wire/parsed_size.h"

namespace tickwell::web {
namespace {

// It stops as soon as the result is past a limit, since a few bytes can expand to gigabytes.
Status Gunzip(std::string& bytes, const api::Admission::Setup& setup) {
  constexpr int kGzipFormat = 16 + MAX_WBITS;
  std::string compressed = std::exchange(bytes, {});
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(compressed.data()),
                  .avail_in = static_cast<uInt>(compressed.size())};
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  calls::Reservation reservation(setup.request_bytes, &calls::Limits::queued_size);
  std::array<char, 16 << 10> piece{};
  int outcome = inflateInit2(&stream, kGzipFormat);
  while (outcome == Z_OK) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    outcome = inflate(&stream, Z_NO_FLUSH);
    bytes.append(piece.data(), piece.size() - stream.avail_out);
    TICKWELL_RETURN_IF_ERROR(api::CheckRequestSize(setup.limits, bytes.size()));
    TICKWELL_RETURN_IF_ERROR(reservation.Resize(bytes.size(), setup.limits, "request"));
    // The format lets several compressed parts follow each other.
    if (outcome == Z_STREAM_END && stream.avail_in > 0) outcome = inflateReset(&stream);
  }
  if (outcome == Z_STREAM_END) return {};
  return InvalidArgument("the request is not the gzip that its headers announce: {}",
                         stream.msg != nullptr ? stream.msg : "it is cut short");
}

}  // namespace

void DecodeRequest(Codec codec, RawRequest raw, const api::Admission::Setup& setup, api::Call& call,
                   const api::Then& then) {
  const api::Message& prototype = *call.method().request;
  std::string& bytes = raw.bytes;
  // Clients send an empty message as it is, whatever their headers say.
  Status converted = raw.is_gzipped && !bytes.empty() ? Gunzip(bytes, setup) : Status();
  const std::size_t sent = bytes.size();
  if (converted.ok() && codec != Codec::kBinary) converted = api::ConvertJson(bytes, prototype);
  const auto parse = [&](api::Message& request) {
    if (!converted.ok()) return converted;
    return request.ParseFromString(bytes) ? Status() : wire::Unparsable(request);
  };
  call.OnRequest({sent, converted.ok() ? wire::EstimateParsedSize(bytes, prototype) : 0}, parse,
                 then);
}

std::string Encode(Codec codec, const api::Message& message) {
  if (codec == Codec::kBinary) return message.SerializeAsString();
  return api::ToJson(message, /*is_verbose=*/codec == Codec::kVerboseJson);
}

}  // namespace tickwell::web
