#include "engine/storage/cell_buffer.h"

#include <cstring>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace tickwell {
namespace {

constexpr std::align_val_t kCacheLine{64};

#ifdef __linux__
bool TakesHugePage(std::size_t bytes) {
  return bytes > kHugePageBytes * 3 / 4 && bytes <= kHugePageBytes;
}

// mmap promises no such alignment, so map twice the size and give back both ends.
void* MapHugePage() {
  std::size_t space = 2 * kHugePageBytes;
  void* page = mmap(nullptr, space, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  void* const mapping = page;
  std::align(kHugePageBytes, kHugePageBytes, page, space);
  if (page != mapping) munmap(mapping, 2 * kHugePageBytes - space);
  munmap(static_cast<char*>(page) + kHugePageBytes, space - kHugePageBytes);
  madvise(page, kHugePageBytes, MADV_HUGEPAGE);
  return page;
}
#endif

}  // namespace

void CellBufferDeleter::operator()(double* cells) const {
#ifdef __linux__
  if (TakesHugePage(bytes)) {
    munmap(cells, kHugePageBytes);
    return;
  }
#endif
  ::operator delete(cells, kCacheLine);
}

CellBuffer AllocateCells(std::size_t count) {
  const std::size_t bytes = count * sizeof(double);
#ifdef __linux__
  if (TakesHugePage(bytes)) return {static_cast<double*>(MapHugePage()), {bytes}};
#endif
  return {static_cast<double*>(std::memset(::operator new(bytes, kCacheLine), 0, bytes)), {bytes}};
}

}  // namespace tickwell
