#include "engine/storage/instance_column.h"

#include <algorithm>
#include <utility>

namespace tickwell {

InstanceList InstanceColumn::Take(std::size_t row) {
  InstanceList* stored = Find(row);
  if (stored == nullptr) return {};
  InstanceList list = std::move(*stored);
  capacity_ -= list.capacity();
  bytes_ -= InstanceList::BytesFor(list.capacity());
  std::unique_ptr<Group>& group = groups_[row / kRowsInGroup];
  if (std::ranges::none_of(*group, [](const auto& other) { return other.address() != nullptr; })) {
    group.reset();
    bytes_ -= kBytesOfGroup;
  }
  return list;
}

void InstanceColumn::Put(std::size_t row, InstanceList list) {
  if (list.empty()) return;
  if (list.capacity() > 2 * list.items().size()) list.ShrinkToFit();
  if (row / kRowsInGroup >= groups_.size()) {
    // Doubling could waste more on each entity than its share of a group takes.
    const std::size_t needed = row / kRowsInGroup + 1;
    groups_.reserve(needed + needed / 8);
    groups_.resize(groups_.capacity());
  }
  std::unique_ptr<Group>& group = groups_[row / kRowsInGroup];
  if (!group) {
    group = std::make_unique<Group>();
    bytes_ += kBytesOfGroup;
  }
  capacity_ += list.capacity();
  bytes_ += InstanceList::BytesFor(list.capacity());
  (*group)[row % kRowsInGroup] = std::move(list);
}

}  // namespace tickwell
