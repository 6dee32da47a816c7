#include "engine/processors/checkpoints.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/buffers.h"
#include "common/refusals.h"
#include "engine/hosting.h"

namespace tickwell {
namespace {

// An update that costs less is made afresh each time, since a checkpoint would save little.
constexpr Cost kCostWorthKeeping = 2'000;
// The limit for a checkpoint whose events nobody will see, or that will be folded anyway.
constexpr std::size_t kFewWholeEvents = 64;

// Only a walker's position bears on an update, and only the dice of one that can roll.
bool HasState(const EntityRecord& record, const EntityView& state,
              std::span<const Instance> instances, const Position* position, const Route* route,
              const Dice* dice) {
  if (record.archetype != &state.archetype || record.updated_at != state.updated_at) return false;
  for (Column column = 0; column < state.archetype.column_count; ++column) {
    if (record.row()[column] != state.row[column]) return false;
  }
  const bool has_same_route = route != nullptr && route->is_active()
                                  ? record.route == *route && record.position == *position
                                  : !record.route.is_active();
  return has_same_route && (!state.archetype.rolls || record.dice == *dice) &&
         std::ranges::equal(record.instances.items(), instances);
}

bool HasState(const EntityRecord& record, const MutableEntity& entity) {
  return HasState(record, entity.view(), entity.instances(), entity.position, entity.route,
                  entity.dice);
}

bool HasState(const EntityRecord& record, const ConstEntity& entity) {
  const Place place = entity.place();
  const Dice dice = place.dice();
  return HasState(record, entity.view(), entity.instances(), &place.position(), place.route(),
                  &dice);
}

}  // namespace

std::size_t EstimateInstants(const EntityView& state, std::span<const Instance> instances,
                             Micros time) {
  Micros instants = 0;
  for (const Instance& instance : instances) {
    const Micros span = std::min(instance.ends_at(), time) - state.updated_at;
    if (const auto every = state.archetype.effects[instance.effect].every)
      instants += 1 + span / *every;
    if (instance.ends_at() <= time) ++instants;
  }
  return static_cast<std::size_t>(instants);
}

bool MayTakeLong(const EntityView& state, std::span<const Instance> instances, Micros time) {
  const Archetype& archetype = state.archetype;
  if (time - state.updated_at <= archetype.max_quick_span || !archetype.wake_column ||
      state.row.time(*archetype.wake_column) > time)
    return false;
  return archetype.can_oscillate ||
         EstimateInstants(state, instances, time) >
             kCostWorthKeeping / (2 * CostOfCheck(archetype, instances.size()));
}

void Checkpoints::BeginSlice(const SliceLimits& slice) {
  slice_ = slice;
  budget_ = WorkBudget(slice.cost);
}

// Also drops stale checkpoints, but seldom enough that the sweep's cost is amortized.
void Checkpoints::EndSlice(const EntityStore& entities) {
  slice_.reset();
  is_full_ = has_lost_work_ = false;
  spent_on_new_time_ = 0;
  if (is_unfinished_.exchange(false) || ++uses_since_sweep_ < entries_.size()) return;
  uses_since_sweep_ = 0;
  std::erase_if(entries_, [&](const auto& by_id) {
    const auto& [id, entry] = by_id;
    const bool counts = entities.Contains(id) && HasState(entry.origin.record, entities[id]);
    if (!counts) bytes_ -= entry.CountBytes();
    return !counts;
  });
}

bool Checkpoints::Prepare(const ConstEntity& entity, Micros time, std::size_t& events_left,
                          Goal goal) {
  if (!slice_ || !MayTakeLong(entity.view(), entity.instances(), time)) return true;
  EntityRecord scratch;
  return Prepare(CopyToScratch(entity, scratch), time, events_left, goal);
}

bool Checkpoints::Prepare(const MutableEntity& entity, Micros time, std::size_t& events_left,
                          Goal goal) {
  if (!slice_ || !MayTakeLong(entity.view(), entity.instances(), time)) return true;
  if (is_unfinished_) return false;
  Entry entry = Take(entity);
  entry.max_whole_events =
      std::max(entry.max_whole_events, events_left > 0 ? Update::kMaxWholeEvents : kFewWholeEvents);
  const bool is_done = entry.is_done =
      RunToward(slice_->now, goal, entry) && (time == slice_->now || RunToward(time, goal, entry));
  const auto flips =
      std::ranges::count(entry.LatestBy(time, goal).events, EventType::kThreshold, &Event::type);
  events_left -= std::min(events_left, static_cast<std::size_t>(flips));
  if (entry.cost >= kCostWorthKeeping) Keep(std::move(entry));
  if (!is_done) is_unfinished_ = true;
  return is_done;
}

bool Checkpoints::Spend(Cost cost) {
  if (!budget_.Pay(cost)) is_unfinished_ = true;
  return !is_unfinished_;
}

Status Checkpoints::status() const {
  if (!is_unfinished_) return {};
  if (is_full_) {
    return ResourceExhausted(
        "the entities are owed more pulses and cuts than there is memory to work on "
        "(--max-memory); take fewer entities, or less time, at once");
  }
  if (slice_->is_largest && has_lost_ground()) {
    return ResourceExhausted(
        "the entities are owed pulses and cuts faster than they can be given them; name fewer, "
        "write each once in a batch, or pause the world");
  }
  return Unfinished();
}

Update Checkpoints::Resume(MutableEntity& entity, Micros time, std::vector<Event>& events,
                           Goal goal) const {
  if (bytes_ == 0 || !MayTakeLong(entity.view(), entity.instances(), time))
    return {entity, time, events};
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(entity.row.id());
  const Entry* entry = found != entries_.end() ? &found->second : nullptr;
  lock.unlock();
  if (entry == nullptr || !HasState(entry->origin.record, entity)) return {entity, time, events};

  const Checkpoint& checkpoint = entry->LatestBy(time, goal);
  entity.BeforeChangeOfAll();
  CopyRow(checkpoint.record.row(), entity.row, entity.archetype.column_count);
  if (entity.walks()) {
    *entity.position = checkpoint.record.position;
    *entity.route = checkpoint.record.route;
  }
  if (entity.archetype.rolls) *entity.dice = checkpoint.record.dice;
  if (entity.instance_list != nullptr || !checkpoint.record.instances.empty())
    entity.ListToGrow() = checkpoint.record.instances;
  entity.updated_at = checkpoint.record.updated_at;
  entity.is_despawned = checkpoint.is_despawned;
  entity.must_retrack = entity.must_retrack || checkpoint.must_retrack;
  entity.top_pace = std::max(entity.top_pace, checkpoint.top_pace);
  entity.events_raised = checkpoint.events_raised;
  const std::size_t first_event = events.size();
  events.insert(events.end(), checkpoint.events.begin(), checkpoint.events.end());
  return {entity, time, events, first_event, checkpoint.progress};
}

void Checkpoints::Clear() {
  entries_ = {};
  bytes_ = 0;
}

const Checkpoints::Checkpoint& Checkpoints::Entry::LatestBy(Micros time, Goal goal) const {
  const Checkpoint& earlier = behind ? *behind : origin;
  const bool is_ahead_usable =
      ahead && ahead->record.updated_at <= time &&
      ahead->record.updated_at >= earlier.record.updated_at &&
      (goal == Goal::kWholeTime || ahead->record.updated_at <= ahead->progress.prompt_until);
  return is_ahead_usable ? *ahead : earlier;
}

std::size_t Checkpoints::Entry::CountBytes() const {
  constexpr std::size_t kOverhead = 32;
  const auto of = [](const Checkpoint& checkpoint) {
    return kOverhead + BytesOfBuffers(checkpoint.record.cells, checkpoint.events) +
           InstanceList::BytesFor(checkpoint.record.instances.capacity());
  };
  return sizeof(Entry) + of(origin) + (behind ? of(*behind) : 0) + (ahead ? of(*ahead) : 0);
}

// Removes the entity's entry, so that one thread has it alone, or else makes a new one.
Checkpoints::Entry Checkpoints::Take(const MutableEntity& entity) {
  std::unique_lock lock(mutex_);
  ++uses_since_sweep_;
  auto node = entries_.extract(entity.row.id());
  lock.unlock();
  if (node) bytes_ -= node.mapped().CountBytes();
  if (node && HasState(node.mapped().origin.record, entity)) return std::move(node.mapped());
  if (node && !node.mapped().is_done) has_lost_work_ = true;

  Entry entry;
  entry.origin.progress = {entity.updated_at, entity.is_prompt()};
  EntityRecord& record = entry.origin.record;
  record = {&entity.archetype, std::vector<double>(entity.archetype.column_count),
            entity.updated_at};
  CopyRow(entity.row, record.row(), record.cells.size());
  record.instances.Assign(entity.instances());
  if (entity.walks())
    std::tie(record.position, record.route) = std::tie(*entity.position, *entity.route);
  if (entity.archetype.rolls) record.dice = *entity.dice;
  return entry;
}

// Work that cannot be kept has to be done in one go, so the slice grows to a call's whole budget.
void Checkpoints::Keep(Entry entry) {
  const std::size_t bytes = entry.CountBytes();
  const std::scoped_lock lock(mutex_);
  if (bytes_ + bytes <= slice_->max_bytes) {
    bytes_ += bytes;
    const EntityId id = entry.origin.record.row().id();
    entries_.emplace(id, std::move(entry));
  } else if (!std::exchange(is_full_, true)) {
    budget_ = WorkBudget(WorkBudget::kOfCall);
  }
}

// Brings one of the entry's checkpoints to the last cut before `time`.
bool Checkpoints::RunToward(Micros time, Goal goal, Entry& entry) {
  if (entry.origin.record.updated_at == time) return true;
  for (std::optional<Checkpoint>* kept : {&entry.behind, &entry.ahead}) {
    const bool lacks_events = *kept && (*kept)->progress.has_folded() &&
                              (*kept)->progress.max_whole_events < entry.max_whole_events;
    if (lacks_events) kept->reset();
  }
  std::optional<Checkpoint>& checkpoint = time > slice_->now ? entry.ahead : entry.behind;
  if (const Checkpoint& latest = entry.LatestBy(time, goal); !checkpoint || &latest != &*checkpoint)
    checkpoint = latest;
  Update::Progress& progress = checkpoint->progress;
  progress.max_whole_events = entry.max_whole_events;

  MutableEntity copy = checkpoint->record.Edit();
  copy.is_despawned = checkpoint->is_despawned;
  copy.events_raised = checkpoint->events_raised;
  Update update(copy, time, checkpoint->events, 0, progress);
  bool is_paid = true;
  Cost unpaid = 0;
  while (const Cost cost = is_paid ? update.RunPartBeforeEnd(goal) : 0) {
    entry.cost += cost;
    unpaid += cost;
    if (unpaid >= kCostWorthKeeping) is_paid = Pay(std::exchange(unpaid, 0), copy.updated_at);
  }
  checkpoint->record.updated_at = copy.updated_at;
  checkpoint->is_despawned = copy.is_despawned;
  checkpoint->must_retrack = checkpoint->must_retrack || copy.must_retrack;
  checkpoint->top_pace = std::max(checkpoint->top_pace, copy.top_pace);
  checkpoint->events_raised = copy.events_raised;
  progress = update.progress();
  return is_paid;
}

bool Checkpoints::Pay(Cost cost, Micros reached) {
  const std::scoped_lock lock(mutex_);
  if (reached > slice_->first_try_at) spent_on_new_time_ += cost;
  return budget_.Pay(cost);
}

}  // namespace tickwell
