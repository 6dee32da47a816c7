#pragma once

#include <cstddef>

namespace tickwell::wire {

inline constexpr std::size_t kMaxRequestBytes = std::size_t{64} << 20;

// A client accepts 4 MiB unless told otherwise. This leaves room for headers and names.
inline constexpr std::size_t kMaxReplyBytes = (std::size_t{4} << 20) - (std::size_t{256} << 10);

inline constexpr std::size_t kMaxEventsInReply = 10'000;
inline constexpr std::size_t kMaxEntitiesInReply = 10'000;
inline constexpr std::size_t kMaxViewersInReply = 10'000;
inline constexpr std::size_t kDefaultPageSize = 10'000;

}  // namespace tickwell::wire
