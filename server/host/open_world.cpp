#include "host/open_world.h"

#include <bit>
#include <functional>
#include <string>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/types.h"
#include "host/log.h"
#include "journal/store/recovery.h"
#include "stored/records.h"

namespace tickwell::host {
namespace {

Status RefusalOfCalls(const Context& context, const std::string& name, const Status& failure) {
  if (failure.code() != StatusCode::kDataLoss)
    return Refusal(CodeForCaller(failure), "world {} is closed: {}", Quoted(name),
                   failure.message());
  return Refusal(StatusCode::kDataLoss,
                 "world {} is closed: {}; stop the server and run `tickwell check {}`",
                 Quoted(name), failure.message(), context.storage->directory->path());
}

Result<std::shared_ptr<journal::WorldStore>> OpenStore(const Storage& storage,
                                                       const std::string& name,
                                                       const journal::JournalTail& tail) {
  return journal::WorldStore::Open(
      storage.directory->FolderOf(name), tail,
      {storage.for_syncs, storage.for_snapshots, storage.policy.history_bytes});
}

void AddStoreOrRefusal(const Context& context, OpenedWorld& world) {
  auto store = OpenStore(*context.storage, world.state.name, world.tail);
  if (store.ok()) {
    world.store = *std::move(store);
  } else {
    world.state.read_only_reason = RefusalOfChanges(world.state.name, store.status());
  }
}

}  // namespace

OpenedWorld OpenNewWorld(const Context& context, calls::WorldState state) {
  Log().info("created world {}; entities: {}", state.name, state.world.entity_count());
  LogWarnings(state);
  OpenedWorld world{.state = std::move(state), .tail = {.good_bytes = stored::kFileHeaderBytes}};
  if (context.storage) AddStoreOrRefusal(context, world);
  return world;
}

Result<OpenedWorld> OpenStoredWorld(const Context& context, const std::string& name) {
  TICKWELL_ASSIGN_OR_RETURN(OpenedWorld world,
                            ReadStoredWorld(context, name, journal::kAllRecords));
  if (const journal::JournalTail& tail = world.tail; tail.torn_bytes > 0) {
    Log().warn("world {}: trimming {} bytes of an unfinished write from {}, at offset {}", name,
               tail.torn_bytes,
               context.storage->directory->FolderOf(name).SegmentPath(tail.segment),
               tail.good_bytes);
  }
  AddStoreOrRefusal(context, world);
  Log().info("opened world {} at tick {}; entities: {}", name, world.state.world.tick(),
             world.state.world.entity_count());
  LogWarnings(world.state);
  return world;
}

Result<OpenedWorld> ReadStoredWorld(const Context& context, const std::string& name,
                                    std::uint64_t last_record) {
  const WallTime start = context.clock.Now();
  auto recovered = journal::RecoverWorld(
      context.storage->directory->FolderOf(name),
      {context.world_options(), last_record, std::bind_front(&Context::LimitEventsOf, &context)});
  if (!recovered.ok()) return RefusalOfCalls(context, name, recovered.status());

  OpenedWorld world{.state = std::move(recovered->state),
                    .tail = recovered->tail,
                    .lived_until = recovered->last_change_at};
  world.was_running = RunsInRealTime(world.state);
  // The folder's name counts, so that a backup can be put back under another.
  world.state.name = name;
  if (world.tail.last_record > recovered->snapshot)
    world.backlog = {world.tail.good_bytes, context.clock.Now() - start};
  return world;
}

Result<std::shared_ptr<journal::WorldStore>> ReopenStore(const Context& context,
                                                         const std::string& name,
                                                         const journal::JournalTail& tail) {
  TICKWELL_RETURN_IF_ERROR(
      journal::JournalWriter::CheckRoom(context.storage->directory->FolderOf(name), tail));
  return OpenStore(*context.storage, name, tail);
}

bool IsTransient(const Status& refusal) { return refusal.code() != StatusCode::kDataLoss; }

StatusCode CodeForCaller(const Status& failure) {
  const StatusCode code = failure.code();
  return code == StatusCode::kResourceExhausted || code == StatusCode::kUnavailable
             ? code
             : StatusCode::kInternal;
}

Status RefusalOfChanges(const std::string& name, const Status& failure) {
  const StatusCode code = CodeForCaller(failure);
  const char* advice =
      code == StatusCode::kResourceExhausted ? "make room, and " : "see to the disk, and ";
  return Refusal(code, "world {} cannot store changes: {}; {}try again", Quoted(name),
                 failure.message(), code == StatusCode::kUnavailable ? "" : advice);
}

void WorldLog::Update(const calls::WorldState& state, Micros lag) {
  if (std::exchange(config_sequence_, state.config_sequence) < state.config_sequence) {
    Log().info("world {} has a new config", state.name);
    LogWarnings(state);
  }
  // At every doubling of the count, so that a million such entities can't flood the log.
  const std::uint64_t count = state.updates_out_of_cuts;
  if (std::bit_width(std::exchange(updates_out_of_cuts_, count)) < std::bit_width(count)) {
    Log().warn(
        "world {}: an update of entity {} reached the cut limit, so the rest of it is not exact; "
        "make its tests flip under a thousand times a second ({} so far)",
        state.name, ToNumber(state.last_out_of_cuts), count);
  }
  // Likewise at every doubling.
  const double seconds = static_cast<double>(lag) / kSecond / state.clock_setting.time_scale;
  if (seconds >= lag_to_report_) {
    Log().warn(
        "world {} cannot keep up, and lags {:.0f}s of real time behind; lower its time scale, or "
        "give it fewer pulses",
        state.name, seconds);
    lag_to_report_ = 2 * seconds;
  } else if (lag == 0 && std::exchange(lag_to_report_, 1) > 1) {
    Log().info("world {} lags no more", state.name);
  }
  if (state.world.time() == kMaxTime && !std::exchange(has_run_out_of_time_, true))
    Log().warn("world {} has lasted 100 years; its clock stops", state.name);
}

void LogWarnings(const calls::WorldState& state) {
  for (const std::string& warning : state.warnings) Log().warn("world {}: {}", state.name, warning);
}

}  // namespace tickwell::host
