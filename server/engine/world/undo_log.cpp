#include "engine/world/undo_log.h"

#include <map>
#include <unordered_set>
#include <utility>

namespace tickwell {

void UndoLog::AddMove(std::vector<EntityId> ids, std::vector<Position> origins) {
  if (ids.empty()) return;
  ++end_.moves;
  end_.moved_ids += ids.size();
  end_.bytes += sizeof(Moved) + ids.size() * (sizeof(EntityId) + sizeof(Position));
  moves_.push_back({std::move(ids), std::move(origins), end_.records});
}

void UndoLog::AddViewer(std::string name, std::optional<ViewerState> state) {
  ++end_.viewers;
  end_.bytes += sizeof(Viewer) + name.size();
  viewers_.push_back({std::move(name), state});
}

void UndoLog::Truncate(const Mark& mark) {
  end_ = mark;
  moves_.resize(mark.moves);
  viewers_.resize(mark.viewers);
}

void UndoLog::Shrink(std::size_t records) {
  if (records_.size() > records && end_.records <= records) {
    records_.resize(records);
    records_.shrink_to_fit();
  }
  if (viewers_.capacity() > records && viewers_.empty()) viewers_.shrink_to_fit();
  if (moves_.capacity() > records && moves_.empty()) moves_.shrink_to_fit();
}

std::size_t UndoLog::CountSince(const Mark& mark) const {
  constexpr std::size_t kMovesInRecord = 4;
  return (end_.records - mark.records) + (end_.viewers - mark.viewers) +
         (end_.moved_ids - mark.moved_ids) / kMovesInRecord;
}

void UndoLog::Compact(const Mark& mark, EntityId next_id) {
  std::unordered_set<EntityId> recorded;
  std::unordered_set<EntityId> moved;
  std::vector<std::size_t> kept;
  Moved first_moves;
  std::size_t record = mark.records;
  const auto pass_records = [&](std::size_t until) {
    for (; record < until; ++record) {
      const EntityId id = records_[record].row().id();
      if (id < next_id && recorded.insert(id).second) kept.push_back(record);
    }
  };
  for (const auto& [ids, origins, records_before] : moves().subspan(mark.moves)) {
    pass_records(records_before);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      if (ids[i] >= next_id || recorded.contains(ids[i]) || !moved.insert(ids[i]).second) continue;
      first_moves.ids.push_back(ids[i]);
      first_moves.origins.push_back(origins[i]);
    }
  }
  pass_records(end_.records);
  std::map<std::string, std::optional<ViewerState>> first_viewers;
  for (const auto& [name, state] : viewers().subspan(mark.viewers))
    first_viewers.try_emplace(name, state);

  Truncate(mark);
  AddMove(std::move(first_moves.ids), std::move(first_moves.origins));
  for (const std::size_t i : kept) {
    AddRecord([&](EntityRecord& slot) {
      if (&slot != &records_[i]) std::swap(slot, records_[i]);
    });
  }
  for (const auto& [name, state] : first_viewers) AddViewer(name, state);
}

}  // namespace tickwell
