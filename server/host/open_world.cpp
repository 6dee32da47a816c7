#include "host/open_world.h"

#include <google/protobuf/util/time_util.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "engine/limits.h"
#include "engine/names.h"
#include "host/world_log.h"
#include "journal/files/framing.h"
#include "journal/store/recovery.h"

namespace tickwell::host {
namespace {

Status RefusalOfCalls(const Context& context, const std::string& name, const Status& damage) {
  const bool is_damage = damage.code() == StatusCode::kDataLoss;
  const Status refusal =
      Refusal(is_damage ? StatusCode::kDataLoss : StatusCode::kInternal, "world {} is closed: {}{}",
              Quoted(name), damage.message(),
              is_damage ? fmt::format("; stop the server and run `tickwell check {}`",
                                      context.storage->directory->path())
                        : "");
  spdlog::error("{}", refusal.message());
  return refusal;
}

void MakeReadOnly(calls::WorldState& state, const Status& refusal) {
  spdlog::error("{}", refusal.message());
  state.refusal_of_changes = refusal;
  state.step.reset();
}

void OpenStore(const Context& context, const journal::JournalTail& tail, OpenedWorld& world) {
  const Storage& storage = *context.storage;
  auto store = journal::WorldStore::Open(
      storage.directory->FolderOf(world.state.name), tail,
      {storage.for_syncs, storage.for_snapshots, storage.policy.history_bytes});
  if (store.ok()) {
    world.store = *std::move(store);
  } else {
    MakeReadOnly(world.state, RefusalOfChanges(world.state.name, store.status()));
  }
}

bool RunsInRealTime(const calls::WorldState& state) {
  return state.pace.clock == v1::CLOCK_REALTIME_ && !state.world.paused &&
         state.refusal_of_changes.ok();
}

}  // namespace

Micros DowntimeToRun(const Context& context, const calls::WorldState& state,
                     const google::protobuf::Timestamp& down_since) {
  using google::protobuf::util::TimeUtil;
  if (state.config.downtime() != v1::DOWNTIME_CATCH_UP || !RunsInRealTime(state)) return 0;
  const Micros downtime = TimeUtil::TimestampToMicroseconds(context.Date()) -
                          TimeUtil::TimestampToMicroseconds(down_since);
  return static_cast<Micros>(
      std::clamp<double>(static_cast<double>(downtime) * state.pace.time_scale, 0, kMaxTime));
}

OpenedWorld OpenNewWorld(const Context& context, calls::WorldState state) {
  spdlog::info("created world {}; entities: {}", state.name, state.world.entities.size());
  LogWarnings(state);
  OpenedWorld world{std::move(state)};
  if (context.storage) OpenStore(context, {.good_bytes = journal::kFileHeaderBytes}, world);
  return world;
}

Result<OpenedWorld> OpenStoredWorld(const Context& context, const std::string& name) {
  const journal::WorldFolder folder = context.storage->directory->FolderOf(name);
  const WallTime start = context.clock.Now();
  auto recovered = journal::RecoverWorld(folder, context.world_options());
  if (!recovered.ok()) return RefusalOfCalls(context, name, recovered.status());
  const journal::JournalTail& tail = recovered->tail;
  if (tail.torn_bytes > 0) {
    spdlog::warn("world {}: trimming {} bytes of an unfinished write from {}, at offset {}", name,
                 tail.torn_bytes, folder.SegmentPath(tail.segment), tail.good_bytes);
  }

  OpenedWorld world{.state = std::move(recovered->state)};
  // The folder's name counts, so that a backup can be put back under another.
  world.state.name = name;
  if (tail.last_record > recovered->snapshot)
    world.backlog = {tail.good_bytes, context.clock.Now() - start};
  OpenStore(context, tail, world);
  if (RunsInRealTime(world.state)) world.down_since = recovered->last_change_at;
  spdlog::info("opened world {} at tick {}; entities: {}", name, world.state.world.tick,
               world.state.world.entities.size());
  LogWarnings(world.state);
  return world;
}

Result<calls::WorldState> ReopenReadOnly(const Context& context, journal::WorldStore& store,
                                         const Status& refusal) {
  const std::string name = std::filesystem::path(store.folder().path).filename();
  auto recovered = journal::RecoverWorld(store.folder(), context.world_options(),
                                         store.journal().last_safe_record());
  if (!recovered.ok()) return RefusalOfCalls(context, name, recovered.status());
  recovered->state.name = name;
  MakeReadOnly(recovered->state, refusal);
  return std::move(recovered->state);
}

Status RefusalOfChanges(const std::string& name, const Status& failure) {
  const bool is_full = failure.code() == StatusCode::kResourceExhausted;
  return Refusal(is_full ? StatusCode::kResourceExhausted : StatusCode::kInternal,
                 "world {} cannot store changes: {}; {}, and restart the server", Quoted(name),
                 failure.message(), is_full ? "make room" : "see to the disk");
}

}  // namespace tickwell::host
