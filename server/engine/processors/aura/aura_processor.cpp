#include "engine/processors/aura/aura_processor.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <iterator>
#include <string>

#include "common/buffers.h"
#include "engine/base/parallel.h"
#include "engine/base/sort_ids.h"
#include "engine/storage/entity.h"
#include "engine/storage/hash_terms.h"
#include "engine/storage/prefetcher.h"

namespace tickwell {
namespace {

// Below this, lists are too short to be worth giving up.
constexpr std::size_t kChangesAlwaysListed = 1'024;

void SetCheck(Place place, Micros time) {
  const double deadline = time == kNever ? kInfinity : static_cast<double>(time);
  place.table->aura_checks[place.index] = deadline;
  if (time != kNever) place.table->aura_index.Note(place.index, deadline);
}

void CheckBy(Place place, Micros time) {
  if (static_cast<double>(time) < place.table->aura_checks[place.index]) SetCheck(place, time);
}

double SideOf(ConstRow row, std::optional<Slot> slot) { return slot ? row.attribute(*slot) : 0; }

Name SourceOf(const EntityStore& entities, EntityId id, const Instance& instance,
              const Aura& aura) {
  Name source = instance.source.empty() ? entities.keys().Of(id) : instance.source;
  if (source.empty()) source = Name(std::to_string(ToNumber(id)));
  // Threads copy it to a whole world, and would fight over its count.
  return aura.radius ? source : Name::Intern(source);
}

bool GiveTheSame(const Carrier& a, const Carrier& b) {
  return a.grant.strength == b.grant.strength && a.grant.source == b.grant.source &&
         a.same == b.same && a.other == b.other;
}

// The part of a check that goes through one aura's carriers.
struct Search {
  const Beat& beat;
  EntityId id;
  ConstRow row;
  Motion motion;
  Micros next_check = kNever;
  Box space{{-kInfinity, -kInfinity, -kInfinity}, {kInfinity, kInfinity, kInfinity}};

  // The highest ranked that reaches the entity. Those below it do not matter while it does.
  const Carrier* FindWinner(const CarrierGrid& grid) {
    const Aura& aura = grid.aura();
    const double same = SideOf(row, aura.same);
    const auto entries = grid.Find(motion.position, same);
    for (const CarrierGrid::Entry& entry :
         entries.first(std::min<std::size_t>(entries.size(), 16))) {
      Prefetch(entry.carrier->id);
      Prefetch(entry.carrier->motion.error);
    }
    if (aura.radius && motion.error > 0)
      StayIn(grid.SpaceAround(motion.position, same, entries.empty()));
    for (std::size_t i = 0; i < entries.size();) {
      const Carrier& carrier = *entries[i].carrier;
      const bool is_ally = aura.other && carrier.other == row.attribute(*aura.other);
      i = is_ally ? entries[i].next_side : i + 1;
      if (is_ally || carrier.same != same) continue;
      if (carrier.id == id ? aura.includes_self : !aura.radius || IsWithin(*aura.radius, carrier))
        return &carrier;
    }
    return nullptr;
  }

  bool IsWithin(double radius, const Carrier& carrier) {
    const Approach approach(motion, carrier.motion, radius, beat.time);
    next_check = std::min({next_check, approach.NextCrossing(), motion.end});
    if (approach.IsSurelyOutside()) return false;
    return approach.IsSurelyInside() ||
           Sphere{beat.entities.PositionAt(beat.entities.Find(carrier.id), beat.time), radius}
               .Contains(motion.position);
  }

  void StayIn(const Box& box) {
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      space.low[axis] = std::max(space.low[axis], box.low[axis]);
      space.high[axis] = std::min(space.high[axis], box.high[axis]);
    }
  }
};

void AddWinner(const Carrier& carrier, std::vector<const Carrier*>& winners) {
  const auto rival = std::ranges::find(winners, carrier.grant.effect,
                                       [](const Carrier* winner) { return winner->grant.effect; });
  if (rival == winners.end()) {
    winners.push_back(&carrier);
  } else if (carrier.Outranks(**rival)) {
    *rival = &carrier;
  }
}

bool HasJust(const ConstEntity& entity, std::span<const Carrier* const> winners) {
  std::size_t granted = 0;
  for (const Instance& instance : entity.instances()) {
    if (!entity.archetype().effects[instance.effect].is_granted) continue;
    ++granted;
    const auto gives_it = [&](const Carrier* winner) { return winner->grant.Matches(instance); };
    if (std::ranges::none_of(winners, gives_it)) return false;
  }
  return granted == winners.size();
}

}  // namespace

void AuraProcessor::NoteChanges(std::span<const EntityId> ids, std::size_t entities_in_world) {
  if (changed_.size() + ids.size() > entities_in_world / 2 + kChangesAlwaysListed)
    NoteChangeOfAll();
  if (!have_all_changed_) changed_.insert(changed_.end(), ids.begin(), ids.end());
}

void AuraProcessor::NoteChangeOfAll() {
  have_all_changed_ = true;
  changed_.clear();
}

Micros AuraProcessor::NextCheck(const EntityStore& entities) const {
  if (have_all_changed_ || !changed_.empty()) return 0;
  const bool any_has_radius = std::ranges::any_of(
      grids_, [](const auto& grid) { return grid.second.aura().radius.has_value(); });
  auto next =
      static_cast<double>(ends_of_motions_.empty() ? kNever : ends_of_motions_.begin()->first);
  for (const PlaceTable* table : entities.directory().tables()) {
    next = std::min(next, table->aura_index.earliest());
    if (any_has_radius && !table->routes.empty())
      next = std::min(next, table->expiry_index.earliest());
  }
  return static_cast<Micros>(next);
}

std::size_t AuraProcessor::Decide(const Beat& beat) {
  constexpr std::size_t kNanosToCheck = 100;
  announced_ = 0;
  are_all_due_ = std::exchange(have_all_changed_, false);
  if (are_all_due_) ListAllCarriers(beat.entities);
  for (auto end = ends_of_motions_.begin();
       end != ends_of_motions_.end() && end->first <= beat.time; ++end)
    changed_.push_back(end->second->id);
  SortIds(changed_);
  for (const EntityId id : changed_) Refresh(beat, id);
  const std::size_t work = changed_.size() + announced_;
  Recycle(changed_);
  for (auto& [effect, grid] : grids_) grid.Tidy();
  std::erase_if(grids_, [](const auto& grid) { return grid.second.empty(); });
  retired_.clear();

  due_tables_.clear();
  std::ranges::copy_if(beat.entities.directory().tables(), std::back_inserter(due_tables_),
                       [&](const PlaceTable* table) {
                         return are_all_due_ ||
                                table->aura_index.AnyDue(static_cast<double>(beat.time));
                       });
  const std::size_t nanos = (are_all_due_ ? beat.entities.size() : last_checks_) * kNanosToCheck;
  tasks_.resize(std::max(tasks_.size(), CountRanges(beat.workers, nanos)));
  for (Task& task : tasks_) {
    for (std::vector<Due>& share : task.differences) Recycle(share);
  }
  RunRanges(beat.workers, due_tables_.size(), nanos,
            [&](std::size_t task, std::size_t first, std::size_t end) {
              for (std::size_t i = first; i < end; ++i)
                CheckTable(beat, *due_tables_[i], tasks_[task]);
            });
  last_checks_ = 0;
  for (Task& task : tasks_) last_checks_ += std::exchange(task.checks, 0);
  return work + last_checks_;
}

// Lists as changed those that were carriers, and those that may be.
void AuraProcessor::ListAllCarriers(const EntityStore& entities) {
  for (const auto& [id, carrier] : carriers_) changed_.push_back(id);
  for (const Cohort& cohort : entities.cohorts()) {
    for (const Chunk& chunk : cohort.chunks) {
      for (std::size_t row = 0; !chunk.instances.empty() && row < chunk.rows.size(); ++row) {
        if (LeadToAura(chunk.instances[row], cohort.archetype->effects))
          changed_.push_back(chunk.rows[row].id());
      }
    }
  }
}

// Makes an entity due, and brings what is known of its auras up to date.
void AuraProcessor::Refresh(const Beat& beat, EntityId id) {
  present_.clear();
  if (const Place place = beat.entities.Find(id); place.exists()) {
    SetCheck(place, beat.time);
    ReadCarriers(beat, place);
  }
  const auto find_known = [&](const Effect* effect) {
    const auto [first, end] = carriers_.equal_range(id);
    const auto known =
        std::find_if(first, end, [&](const auto& of) { return of.second.effect == effect; });
    return known != end ? known : carriers_.end();
  };
  for (auto [next, end] = carriers_.equal_range(id); next != end;) {
    const auto known = next++;
    if (std::ranges::count(present_, known->second.effect, &Carrier::effect) > 0) continue;
    Announce(beat, *known->second.effect->aura, &known->second.motion, nullptr);
    Retire(known);
  }
  for (Carrier& carrier : present_) {
    const auto known = find_known(carrier.effect);
    Renew(beat, known, std::move(carrier));
  }
}

// Fills `present_` with the entity's auras.
void AuraProcessor::ReadCarriers(const Beat& beat, Place place) {
  const ConstEntity entity = beat.entities.At(place.location());
  for (const Instance& instance : entity.instances()) {
    const Effect& effect = entity.archetype().effects[instance.effect];
    if (!effect.aura || !instance.is_awake) continue;
    const Aura& aura = *effect.aura;
    if ((aura.same || aura.other) && !entity.archetype().has_attributes) continue;
    if (!present_.empty() && present_.back().effect == &effect) {
      if (instance.strength <= present_.back().grant.strength) continue;
      present_.pop_back();
    }
    const Name source = SourceOf(beat.entities, place.id(), instance, aura);
    present_.push_back(
        {.id = place.id(),
         .same = SideOf(entity.row(), aura.same),
         .other = SideOf(entity.row(), aura.other),
         .motion = GridOf(effect).Shortened(MotionOf(beat.entities, place, beat.time)),
         .effect = &effect,
         .grant = {aura.granted, instance.strength, source, aura.radius.has_value()}});
  }
}

// `known` is the entity's earlier carrier of that aura, or the end.
void AuraProcessor::Renew(const Beat& beat, Carriers::iterator known, Carrier carrier) {
  Carrier* kept = known != carriers_.end() ? &known->second : nullptr;
  const bool is_alike = kept != nullptr && GiveTheSame(*kept, carrier);
  if (is_alike && kept->motion == carrier.motion) return;
  Announce(beat, *carrier.effect->aura, kept != nullptr ? &kept->motion : nullptr, &carrier.motion);
  if (is_alike && CarrierGrid::Fits(*kept, carrier.motion)) {
    ends_of_motions_.erase({kept->motion.end, kept});
    kept->motion = carrier.motion;
  } else {
    if (kept != nullptr) Retire(known);
    kept = &carriers_.emplace(carrier.id, std::move(carrier))->second;
    GridOf(*kept->effect).Add(*kept);
  }
  if (kept->motion.end != kNever) ends_of_motions_.emplace(kept->motion.end, kept);
}

void AuraProcessor::Retire(Carriers::iterator known) {
  Carrier& carrier = known->second;
  ends_of_motions_.erase({carrier.motion.end, &carrier});
  GridOf(*carrier.effect).Remove(carrier);
  retired_.push_back(carriers_.extract(known));
}

CarrierGrid& AuraProcessor::GridOf(const Effect& effect) {
  return grids_.try_emplace(effect.index, *effect.aura).first->second;
}

// Those that the carrier would reach by its motion `before` are due now, and others when its motion
// `after` may reach them. Either is null if there is none.
void AuraProcessor::Announce(const Beat& beat, const Aura& aura, const Motion* before,
                             const Motion* after) {
  // Checking everyone then costs no more than the announcements so far.
  if (!aura.radius || announced_ > 2 * beat.entities.size() + kChangesAlwaysListed)
    are_all_due_ = true;
  if (are_all_due_) return;
  FindCandidates(beat, aura, before, after);
  announced_ += candidates_.size();
  ForEachPlace(beat.entities, candidates_, [&](std::size_t /*i*/, Place place) {
    const Motion motion = MotionOf(beat.entities, place, beat.time);
    if (before != nullptr &&
        !Approach(motion, *before, *aura.radius, beat.time).IsSurelyOutside()) {
      CheckBy(place, beat.time);
    } else if (after != nullptr) {
      const Approach approach(motion, *after, *aura.radius, beat.time);
      const Micros crossing = approach.IsSurelyOutside() ? approach.NextCrossing() : beat.time;
      CheckBy(place, std::min(crossing < after->end ? crossing : kNever, motion.end));
    }
  });
}

void AuraProcessor::FindCandidates(const Beat& beat, const Aura& aura, const Motion* before,
                                   const Motion* after) {
  std::vector<Position> centers;
  double spread = 0;
  if (before != nullptr) {
    centers.push_back(before->At(beat.time));
    spread = before->error;
  }
  if (after != nullptr) {
    const Position middle = after->At(beat.time + (after->end - beat.time) / 2 + 1);
    centers.push_back(middle);
    spread = std::max(spread, std::sqrt(SquaredDistance(middle, after->position)) + after->error);
  }
  // Generous, since an entity that is near the edge counts as reached.
  const Ring ring{0, 1.01 * (*aura.radius + spread)};
  Recycle(candidates_);
  std::bitset<kMaxEntityConfigs> searched;
  for (const Archetype& archetype : beat.archetypes) {
    if (!aura.reaches[archetype.index] || searched[archetype.layer]) continue;
    searched.set(archetype.layer);
    beat.octree_of(archetype).FindCandidates(centers, ring, candidates_);
  }
}

[[gnu::flatten]] void AuraProcessor::CheckTable(const Beat& beat, PlaceTable& table,
                                                Task& task) const {
  if (are_all_due_) {
    table.aura_index = {};
    for (std::size_t index = 0; index < table.size(); ++index) Check(beat, {&table, index}, task);
    task.checks += table.size();
    return;
  }
  table.aura_index.TakeAndPrefetchDueLines(static_cast<double>(beat.time), table.aura_checks,
                                           task.due);
  table.aura_index.TakeDueRows(static_cast<double>(beat.time), table.aura_checks, task.due);
  const auto find = [&](std::size_t i) {
    const Place place{&table, task.due.rows[i]};
    Prefetch(place.location());
    return place;
  };
  const auto prefetch = [&](Place place) {
    const Entity entity = beat.entities.At(place.location());
    entity.chunk.instances.PrefetchGroup(entity.index);
  };
  ForEachPlace(task.due.rows.size(), find, prefetch,
               [&](std::size_t /*i*/, Place place) { Check(beat, place, task); });
  task.checks += task.due.rows.size();
}

void AuraProcessor::Check(const Beat& beat, Place place, Task& task) const {
  const Location location = place.location();
  const ConstEntity entity = beat.entities.At(location);
  Search search{beat, place.id(), entity.row(), MotionOf(beat.entities, place, beat.time)};
  task.winners.clear();
  for (const auto& [effect, grid] : grids_) {
    if (!grid.aura().reaches[entity.archetype().index]) continue;
    if (const Carrier* winner = search.FindWinner(grid)) AddWinner(*winner, task.winners);
  }
  if (search.space.low[0] > -kInfinity) {
    search.next_check =
        std::min(search.next_check,
                 Walker(place.position(), *place.route()).StayInside(search.space, beat.time));
  }
  SetCheck(place, search.next_check);
  if (HasJust(entity, task.winners)) return;
  std::vector<Due>& share = task.differences[(location.cohort + location.chunk) % kShares];
  for (const Carrier* winner : task.winners) share.push_back({search.id, &winner->grant});
  if (task.winners.empty()) share.push_back({search.id});
}

std::vector<EntityId> AuraProcessor::ThoseThatDiffer() const {
  std::vector<EntityId> ids;
  for (const Task& task : tasks_) {
    for (const std::vector<Due>& share : task.differences)
      std::ranges::transform(share, std::back_inserter(ids), &Due::id);
  }
  SortIds(ids);
  return ids;
}

// Makes the writes of one share of the chunks.
struct alignas(64) AuraProcessor::Writer {
  std::vector<HashSums> hash_changes;  // By cohort.
  std::vector<Event> events;
  Notices notices;
  std::vector<const Grant*> grants;

  [[gnu::flatten]] void Run(const Beat& beat, const Checkpoints& checkpoints,
                            std::span<const Due> share, FrameEvents& frame_events) {
    constexpr std::size_t kEventsAtOnce = 256;
    std::vector<EntityId>& ids = notices.out_of_turn;
    const std::size_t first = ids.size();
    for (std::size_t i = 0; i < share.size(); ++i) {
      if (i == 0 || share[i].id != share[i - 1].id) ids.push_back(share[i].id);
    }
    Prefetcher prefetcher(beat.entities, std::span(ids).subspan(first), Prefetcher::AllCells);
    for (std::size_t i = first; i < ids.size(); ++i) {
      // The hardware's own prefetching serves a run of neighbours.
      if (i == first || ids[i] != ids[i - 1] + 1) prefetcher.Before(i - first);
      grants.clear();
      for (; !share.empty() && share.front().id == ids[i]; share = share.subspan(1)) {
        if (share.front().grant != nullptr) grants.push_back(share.front().grant);
      }
      WriteOne(beat, checkpoints, ids[i]);
      if (events.size() < kEventsAtOnce && (events.empty() || !share.empty())) continue;
      frame_events.Add(events);
      events.clear();
    }
  }

  void WriteOne(const Beat& beat, const Checkpoints& checkpoints, EntityId id) {
    // Its write comes after whatever an earlier update of this frame raised at the beat.
    constexpr std::uint32_t kFirstSerial = std::uint32_t{1} << 31;
    const Entity entity = beat.entities[id];
    MutableEntity state = Open(entity);
    HashedChange hashed(beat.entities.hash(), id, entity, state);
    bool has_new_wake = !IsFrozen(entity.cohort) && !TryToStamp(state, beat.time);
    if (has_new_wake) checkpoints.Advance(state, beat.time, events);
    state.events_raised = kFirstSerial;
    if (!state.is_despawned && WriteGrants(state, grants, beat.time, events)) has_new_wake = true;
    has_new_wake ? Close(entity, state, state.updated_at) : StoreInstances(entity, state);
    notices.NoteIfItMustBeRetracked(state);
    hash_changes[entity.cohort.index] += hashed.Finish(entity);
  }
};

std::size_t AuraProcessor::Write(const Beat& beat, const Checkpoints& checkpoints,
                                 FrameEvents& events, Notices& notices) {
  constexpr std::size_t kNanosToGrant = 200;
  std::size_t count = 0;
  for (const Task& task : tasks_) {
    for (const std::vector<Due>& share : task.differences) count += share.size();
  }
  if (count == 0) return 0;
  const std::span<const Cohort> cohorts = beat.entities.cohorts();
  std::vector<Writer> writers(std::min(CountRanges(beat.workers, count * kNanosToGrant), kShares));
  RunTasks(beat.workers, writers.size(), count * kNanosToGrant, [&](std::size_t i) {
    writers[i].hash_changes.resize(cohorts.size());
    for (std::size_t share = i; share < kShares; share += writers.size()) {
      for (const Task& task : tasks_) {
        if (!task.differences[share].empty())
          writers[i].Run(beat, checkpoints, task.differences[share], events);
      }
    }
  });
  KeptHash& hash = beat.entities.hash();
  for (Writer& writer : writers) {
    notices.TakeFrom(writer.notices);
    for (const Cohort& cohort : cohorts)
      hash.Add(cohort, writer.hash_changes[cohort.index], /*changes=*/0);
  }
  hash.AddTerms(0, count);
  return count;
}

std::size_t AuraProcessor::bytes() const {
  constexpr std::size_t kOverhead = 160;  // Of its entries in two tables, and of its source.
  std::size_t bytes =
      carriers_.size() * (sizeof(Carrier) + kOverhead) + BytesOfBuffers(changed_, candidates_);
  for (const auto& [effect, grid] : grids_) bytes += grid.bytes();
  for (const Task& task : tasks_) {
    for (const std::vector<Due>& share : task.differences) bytes += BytesOfBuffers(share);
  }
  return bytes;
}

}  // namespace tickwell
