#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cluster/view.h"

namespace tickwell::cluster {

// Chooses nodes for worlds, one after another. Of those that have about the most room in memory, it
// takes the one with the fewest worlds. All nodes with the same view choose alike.
class Placement {
 public:
  explicit Placement(const View& view, Lease excluded = Lease::kNone);

  // Nothing if all are leaving. A world of unknown size counts as one of the mean size. One that
  // fits nowhere still gets the best node, since a world must have an owner.
  std::optional<Member> Place(std::optional<std::uint64_t> bytes = {});

 private:
  struct Candidate {
    Member member;
    std::uint64_t room = 0;
    std::size_t worlds = 0;
  };

  std::vector<Candidate> candidates_;
  std::uint64_t mean_bytes_ = 0;
};

}  // namespace tickwell::cluster
