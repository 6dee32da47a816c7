#pragma once

#include <cstddef>

namespace tickwell {

// How often this thread has called operator new. Linking this replaces that operator.
std::size_t AllocationCount();

}  // namespace tickwell
