#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "common/buffers.h"
#include "engine/entity/mutable_entity.h"
#include "engine/types.h"

namespace tickwell {

// The entities that the rest of the world must hear of after a loop has changed them. Each thread
// lists its own, since telling the indexes is not thread-safe.
struct Notices {
  std::vector<EntityId> to_retrack;   // Their routes or their auras have changed.
  std::vector<EntityId> out_of_turn;  // They have changed, though their cohort may not be due.
  double top_pace = 0;  // Of those to retrack. Clear leaves it, for the frame to count.

  void NoteIfItMustBeRetracked(const MutableEntity& entity) {
    if (!entity.must_retrack) return;
    to_retrack.push_back(entity.row.id());
    top_pace = std::max(top_pace, entity.top_pace);
  }

  // Leaves `other` empty.
  void TakeFrom(Notices& other) {
    to_retrack.insert(to_retrack.end(), other.to_retrack.begin(), other.to_retrack.end());
    out_of_turn.insert(out_of_turn.end(), other.out_of_turn.begin(), other.out_of_turn.end());
    top_pace = std::max(top_pace, std::exchange(other.top_pace, 0));
    other.Clear();
  }

  void Clear() {
    Recycle(to_retrack);
    Recycle(out_of_turn);
  }

  std::size_t bytes() const { return BytesOfBuffers(to_retrack, out_of_turn); }
};

}  // namespace tickwell
