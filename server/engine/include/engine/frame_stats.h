#pragma once

#include <cstddef>

namespace tickwell {

// How much work a frame took. These follow the storage layout, and are no part of any result.
struct FrameStats {
  std::size_t entities_classified = 0;
  std::size_t tier_changes = 0;
  std::size_t chunks_due = 0;
  std::size_t chunks_skipped = 0;
  std::size_t entities_woken = 0;
};

}  // namespace tickwell
