#include "engine/processors/prepared_updates.h"

#include <algorithm>
#include <functional>

#include "engine/base/buffers.h"
#include "engine/base/event_order.h"
#include "engine/processors/busy_entities.h"
#include "engine/storage/entity_access.h"

namespace tickwell {
namespace {

// About a millisecond. A part of an update is one unit, and a pulse is one for each instance of
// its entity, since it checks them all.
constexpr std::size_t kWorkInSlice = 20'000;

}  // namespace

PreparedUpdates::Prepared::Prepared(const ConstEntity& original, Micros time)
    : entity(CopyToScratch(original, record)), update(entity, time, events) {}

PreparedUpdates::PreparedUpdates(const EntityStore& entities, FrameSpan frame,
                                 const Options& options)
    : time_(frame.end), folder_(options.event_limit) {
  std::size_t work = 0;
  ForEachBusyEntity(entities, frame, options.shortest_pulse_period,
                    [&](const ConstEntity& entity, std::size_t pulses) {
                      const std::size_t bytes = 2 * sizeof(Prepared) +
                                                entity.kind().column_count * sizeof(double) +
                                                InstanceList::BytesFor(entity.instances().size());
                      if (bytes_ + bytes > options.most_bytes) return;
                      bytes_ += bytes;
                      work += pulses * entity.instances().size();
                      waiting_.push_back(entity.row().id());
                    });
  if (work <= kWorkInSlice) waiting_.clear();
  std::ranges::sort(waiting_, std::greater());
}

bool PreparedUpdates::Continue(const EntityStore& entities) {
  for (std::size_t work = 0; !waiting_.empty() && work < kWorkInSlice;) {
    const EntityId id = waiting_.back();
    Prepared& prepared = updates_.try_emplace(id, entities[id], time_).first->second;
    while (!prepared.update.is_done() && work < kWorkInSlice) {
      const std::size_t pulses_before = prepared.update.pulses();
      prepared.update.RunPart();
      work += 1 + (prepared.update.pulses() - pulses_before) * prepared.entity.instances().size();
    }
    if (!prepared.update.is_done()) break;
    Finish(prepared);
    waiting_.pop_back();
  }
  return waiting_.empty();
}

bool PreparedUpdates::TakeOver(MutableEntity& entity, Micros time,
                               std::vector<Event>& events) const {
  if (time != time_ || updates_.empty()) return false;
  const auto found = updates_.find(entity.row.id());
  if (found == updates_.end() || !found->second.update.is_done()) return false;
  const Prepared& prepared = found->second;
  entity.BeforeChangeOfAll();
  // The frame may have set another recheck since the copy was made.
  CopyRow(prepared.record.row(), entity.row,
          entity.kind.recheck_column.value_or(entity.kind.column_count));
  *entity.instance_list = prepared.record.instances;
  entity.updated_at = prepared.entity.updated_at;
  entity.is_despawned = prepared.entity.is_despawned;
  events.insert(events.end(), prepared.events.begin(), prepared.events.end());
  return true;
}

void PreparedUpdates::Finish(Prepared& prepared) {
  SortEvents(prepared.events);
  folder_.Fold(prepared.events, 0);
  prepared.events.shrink_to_fit();
  bytes_ += BytesOfBuffers(prepared.events);
}

}  // namespace tickwell
