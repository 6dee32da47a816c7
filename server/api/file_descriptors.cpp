#include "api/file_descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace tickwell::api {

DescriptorBudget BudgetDescriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const std::size_t reserve = std::min<std::size_t>(limit.rlim_cur / 3, 2'048);
  const std::size_t ceiling = limit.rlim_cur - reserve;
  return {ceiling, std::clamp<std::size_t>(reserve / 3, 1, 256), ceiling / 2};
}

Status CheckRoomForConnection() {
  const int lowest_free = open("/", O_RDONLY | O_CLOEXEC);
  if (lowest_free >= 0) close(lowest_free);
  if (lowest_free >= 0 && std::cmp_less(lowest_free, BudgetDescriptors().grpc_ceiling)) return {};
  return {
      StatusCode::kUnavailable,
      "the server has no file descriptor for another connection; close some, or raise `ulimit -n`"};
}

}  // namespace tickwell::api
