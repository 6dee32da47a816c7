// The earlier state of all that has changed, for transactions and rewinds to put back.
//
// It only appends, and is undone from its end, so saving an entity needs no lookup. One that is
// saved twice only takes more room, which Compact gets back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/base/prefetch.h"
#include "engine/entity/mutable_entity.h"
#include "engine/storage/kept_hash.h"
#include "engine/types.h"
#include "engine/world.h"

namespace tickwell {

class UndoLog {
 public:
  // A move saves only where its entities were, which takes far less time than their records. Those
  // whose route it ends have a record too.
  struct Moved {
    std::vector<EntityId> ids;
    std::vector<Position> origins;
    std::size_t records_before = 0;
  };

  struct Viewer {
    std::string name;
    std::optional<ViewerState> state;  // Nothing if there was none.
  };

  // A point in the log.
  struct Mark {
    std::size_t records = 0;
    std::size_t moves = 0;
    std::size_t viewers = 0;
    std::size_t moved_ids = 0;
    std::size_t bytes = 0;
  };

  const Mark& end() const { return end_; }
  std::span<const EntityRecord> records() const { return std::span(records_).first(end_.records); }
  std::span<const Moved> moves() const { return moves_; }
  std::span<const Viewer> viewers() const { return viewers_; }

  // `load` overwrites a record that has been used before, so that it seldom allocates.
  template <typename Load>
  void AddRecord(const Load& load) {
    constexpr std::size_t kAhead = 4;
    if (end_.records == records_.size()) records_.emplace_back();
    if (end_.records + kAhead < records_.size())
      PrefetchPast(records_[end_.records + kAhead].cells.data(), 0);
    load(records_[end_.records]);
    end_.bytes += BytesOf(records_[end_.records++]);
  }
  void AddMove(std::vector<EntityId> ids, std::vector<Position> origins);
  void AddViewer(std::string name, std::optional<ViewerState> state);

  // Drops what follows the mark.
  void Truncate(const Mark& mark);
  // Frees the records past this many, if they are not in use.
  void Shrink(std::size_t records);
  // About how many entities and viewers follow the mark.
  std::size_t CountSince(const Mark& mark) const;
  // Of what follows the mark, keeps the earliest of each viewer and of each entity below `next_id`.
  // One move is left at most, and it comes before the records.
  void Compact(const Mark& mark, EntityId next_id);

  // Without its cells and its instances, but with the allocator's overhead.
  static constexpr std::size_t kBytesOfRecord = sizeof(EntityRecord) + 16;
  static std::size_t BytesOf(const EntityRecord& record) {
    return kBytesOfRecord + record.cells.size() * sizeof(double) +
           InstanceList::BytesFor(record.instances.capacity());
  }

 private:
  Mark end_;
  std::vector<EntityRecord> records_;  // Those past the end are spare.
  std::vector<Moved> moves_;
  std::vector<Viewer> viewers_;
};

// A moment that the world can go back to.
struct Savepoint {
  UndoLog::Mark mark;
  EntityId next_id{};
  bool paused = false;
  // Cleared for a last command, which changes nothing if it is refused and is otherwise kept.
  bool saves_entities = true;
  std::size_t count_when_compacted = 0;
};

// The moment just after a tick's frame.
struct PastTick {
  Savepoint savepoint;
  std::uint64_t tick = 0;
  Micros time = 0;
  std::vector<Micros> cohorts_updated_at;
  KeptHash hash;
  UndoLog log;  // Until the next tick. The latest has the world's own log instead.
};

}  // namespace tickwell
