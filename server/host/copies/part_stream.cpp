#include "host/copies/part_stream.h"

#include <algorithm>
#include <functional>

namespace tickwell::host {

Status PartStream::Feed(std::string_view bytes) {
  records_.Feed(bytes);
  return Reserve(0);
}

Result<std::optional<v1::FilePart>> PartStream::Next() {
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, records_.Next());
    if (!payload) return std::optional<v1::FilePart>();
    TICKWELL_ASSIGN_OR_RETURN(auto part,
                              parts_.Decode(*payload, std::bind_front(&PartStream::Reserve, this)));
    if (part) return part;
  }
}

Status PartStream::CheckEnd() const {
  TICKWELL_RETURN_IF_ERROR(records_.CheckEnd());
  return parts_.CheckEnd();
}

Status PartStream::Reserve(std::size_t bytes_of_part) {
  constexpr std::size_t kUsualBytes = std::size_t{16} << 20;
  const std::size_t bytes = records_.buffered_bytes() + bytes_of_part;
  return memory_.Resize(bytes - std::min(bytes, kUsualBytes), limits_, "data");
}

}  // namespace tickwell::host
