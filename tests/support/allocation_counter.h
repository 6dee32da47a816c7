#pragma once

#include <cstddef>

namespace tickwell {

// How often this thread has called operator new. Linking this replaces that operator.
std::size_t AllocationCount();

// How much all threads hold from it, and the most that they have held since the last call.
std::size_t AllocatedBytes();
std::size_t TakePeakOfAllocatedBytes();

}  // namespace tickwell
