#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "engine/base/prefetch.h"
#include "engine/entity/instance.h"

namespace tickwell {

// The instances of a chunk's rows. Each few rows get a group of lists only while one of
// them has an instance, so the others pay next to nothing.
class InstanceColumn {
 public:
  // Null if the row has none. A list may change in place, but NoteGrowth must hear if it may
  // have grown, and one that has lost its last must be taken.
  InstanceList* Find(std::size_t row) const {
    Group* group = GroupOf(row);
    InstanceList* list = group != nullptr ? &(*group)[row % kRowsInGroup] : nullptr;
    return list != nullptr && list->address() != nullptr ? list : nullptr;
  }
  std::span<const Instance> operator[](std::size_t row) const {
    const InstanceList* list = Find(row);
    return list != nullptr ? list->items() : std::span<Instance>();
  }

  InstanceList Take(std::size_t row);
  // The row must have none.
  void Put(std::size_t row, InstanceList list);
  void NoteGrowth(std::size_t old_capacity, std::size_t capacity) {
    capacity_ += capacity - old_capacity;
    bytes_ += InstanceList::BytesFor(capacity) - InstanceList::BytesFor(old_capacity);
  }

  // Call PrefetchGroup well before PrefetchList, which reads what that loads.
  void PrefetchGroup(std::size_t row) const {
    if (const Group* group = GroupOf(row)) Prefetch((*group)[row % kRowsInGroup]);
  }
  void PrefetchList(std::size_t row) const {
    const InstanceList* list = Find(row);
    if (list == nullptr) return;
    // Its length is not known yet. These offsets cover three instances.
    for (const std::size_t offset : {0U, 52U, 103U}) PrefetchPast(list->address(), offset);
  }

  bool empty() const { return capacity_ == 0; }
  // How many instances its lists have room for.
  std::size_t capacity() const { return capacity_; }
  std::size_t bytes() const { return bytes_ + groups_.capacity() * sizeof(groups_[0]); }

  static constexpr std::size_t kRowsInGroup = 4;
  // With the allocator's overhead.
  static constexpr std::size_t kBytesOfGroup = 48;

 private:
  using Group = std::array<InstanceList, kRowsInGroup>;

  Group* GroupOf(std::size_t row) const {
    return row / kRowsInGroup < groups_.size() ? groups_[row / kRowsInGroup].get() : nullptr;
  }

  std::vector<std::unique_ptr<Group>> groups_;
  std::size_t capacity_ = 0;
  std::size_t bytes_ = 0;  // Of the groups and their lists.
};

}  // namespace tickwell
