#include "program/process_settings.h"

#include <malloc.h>
#include <sys/resource.h>

#include <chrono>
#include <csignal>

namespace tickwell {
namespace {

#ifdef __GLIBC__
void TrimLater(boost::asio::steady_timer& timer) {
  timer.expires_after(std::chrono::seconds(5));
  timer.async_wait([&timer](const boost::system::error_code& cancelled) {
    if (cancelled) return;
    malloc_trim(0);
    TrimLater(timer);
  });
}
#endif

}  // namespace

void PrepareForManyFiles() {
  // Each connection takes one, and in a cluster each world.
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  // A limit on the size of files should refuse a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

void ReturnFreedMemoryNowAndThen([[maybe_unused]] boost::asio::steady_timer& timer) {
#ifdef __GLIBC__
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
  TrimLater(timer);
#endif
}

}  // namespace tickwell
