#include "support/allocation_counter.h"

#include <malloc.h>
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t allocations = 0;
std::atomic<std::size_t> allocated_bytes = 0;
std::atomic<std::size_t> peak_bytes = 0;

void* Allocate(std::size_t bytes, std::size_t alignment) {
  ++allocations;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, std::max<std::size_t>(bytes, 1)) != 0)
    throw std::bad_alloc();
  const std::size_t now = allocated_bytes += malloc_usable_size(memory);
  peak_bytes = std::max(peak_bytes.load(), now);
  return memory;
}

void Free(void* memory) {
  allocated_bytes -= malloc_usable_size(memory);
  std::free(memory);
}

}  // namespace

std::size_t tickwell::AllocationCount() { return allocations; }
std::size_t tickwell::AllocatedBytes() { return allocated_bytes; }
std::size_t tickwell::TakePeakOfAllocatedBytes() { return peak_bytes.exchange(allocated_bytes); }

void* operator new(std::size_t bytes) { return Allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return Allocate(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(bytes);
}
void operator delete(void* memory) noexcept { Free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { Free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { Free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  Free(memory);
}
