#include "calls/quota.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "calls/world_state.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "wire/config.h"

namespace tickwell::calls {
namespace {

template <typename Items>
std::uint64_t CountOf(const Items& items) {
  return static_cast<std::uint64_t>(items.size());
}

template <typename Batch>
std::uint32_t SizeOfBatch(const Batch& batch) {
  return std::max({batch.count(), static_cast<std::uint32_t>(batch.keys_size()), 1U});
}

template <typename Batch>
std::uint64_t BytesOfBatch(const Footprint& footprint, const Batch& batch) {
  std::uint64_t bytes = footprint.OfSpawn(batch.entity_config(), SizeOfBatch(batch)) +
                        footprint.OfRoutes(SizeOfBatch(batch), CountOf(batch.walk().waypoints()));
  for (const std::string& key : batch.keys()) bytes += footprint.OfKey(key);
  return bytes;
}

// The world keeps the message, and its compiled form. While that is made, it has the engine's form
// of the message too.
std::uint64_t BytesOfConfig(const v1::WorldConfig& config) { return 2 * config.SpaceUsedLong(); }
std::uint64_t BytesToCompile(const v1::WorldConfig& config) {
  return BytesOfConfig(config) + CountOf(config.entities()) * sizeof(SpawnCommand);
}

// If there is none, the engine will refuse the config too.
Result<World> EmptyWorldOf(const v1::WorldConfig& config) {
  Problems problems;
  return CreateWorld(wire::ToConfigWithoutStart(config, problems), problems);
}

}  // namespace

Quota::Quota(const Limits& limits, std::shared_ptr<UsageCounter> memory, bool is_stored)
    : limits_(limits), memory_(std::move(memory), &Limits::memory), is_stored_(is_stored) {}

Status Quota::Reserve(const World& world, const v1::SpawnRequest& request) {
  TICKWELL_RETURN_IF_ERROR(CheckNames(request));
  TICKWELL_RETURN_IF_ERROR(
      limits_.Check(&Limits::entities, world.entity_count() + SizeOfBatch(request), "count"));
  return memory_.Grow(BytesOfBatch(FootprintOf(world), request), limits_, "count");
}

Status Quota::Reserve(const World& world, const v1::Selector& selector) {
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::ids, CountNamed(selector), "select.ids"));
  if (!selector.has_near() || CountNamed(selector) > 0) return {};
  return ReserveSpatialIndex(world, wire::ToStrings(selector.entity_configs()), "select.near");
}

Status Quota::ReserveSpatialIndex(const World& world,
                                  const std::vector<std::string>& entity_configs,
                                  std::string_view field_name) {
  return memory_.Grow(FootprintOf(world).OfSpatialIndex(entity_configs), limits_, field_name);
}

Status Quota::ReserveForEach(const World& world, const v1::ModifyRequest& request,
                             std::uint64_t count) {
  if (request.apply_effects().empty()) return {};
  // An entity that is named twice may gain instances twice.
  const std::uint64_t rows = std::max(count, CountNamed(request));
  return memory_.Grow(FootprintOf(world).OfEffects(count, rows * CountOf(request.apply_effects())),
                      limits_, "apply_effects");
}

Status Quota::ReserveForEach(const World& world, const v1::PinLodRequest& request,
                             std::uint64_t count) {
  if (request.lod() == v1::LOD_UNSPECIFIED) return {};
  return memory_.Grow(FootprintOf(world).OfPins(count), limits_, "ids");
}

Status Quota::ReserveForEach(const World& world, const v1::WalkRequest& request,
                             std::uint64_t count) {
  // An entity that is named twice takes its time twice.
  const std::uint64_t rows = std::max(count, CountNamed(request));
  return memory_.Grow(FootprintOf(world).OfWalk(rows, CountOf(request.waypoints())), limits_,
                      "waypoints");
}

Status Quota::Reserve(const World& world, const v1::UpdateViewersRequest& request) {
  TICKWELL_RETURN_IF_ERROR(CheckNames(request));
  const auto& present = world.viewers();
  std::set<std::string_view> added;
  std::set<std::string_view> removed;
  for (const std::string& name : request.remove()) {
    if (present.contains(name)) removed.insert(name);
  }
  for (const v1::Viewer& viewer : request.set()) {
    if (!present.contains(viewer.name())) added.insert(viewer.name());
    removed.erase(viewer.name());
  }
  if (added.size() <= removed.size()) return {};
  const std::uint64_t more = added.size() - removed.size();
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::viewers, present.size() + more, "set"));
  return memory_.Grow(FootprintOf(world).OfViewers(more), limits_, "set");
}

Status Quota::Reserve(const World& /*world*/, const v1::StepRequest& request) const {
  return limits_.Check(&Limits::frames, request.frames(), "frames");
}

Status Quota::Reserve(const World& world, const v1::UpdateConfigRequest& request) {
  if (!request.has_config()) return {};
  TICKWELL_RETURN_IF_ERROR(CheckConfig(request.config()));
  const Result<World> empty = EmptyWorldOf(request.config());
  if (!empty.ok()) return {};
  return memory_.Grow(BytesToCompile(request.config()) + FootprintOf(world).OfNewConfig(*empty),
                      limits_, "config");
}

Status Quota::ReserveImport(const World& world, const World& exported) {
  const std::uint64_t count = exported.entity_count();
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::entities, world.entity_count() + count, "data"));
  TICKWELL_ASSIGN_OR_RETURN(
      const Page page,
      Query(exported, {.attributes = std::vector<std::string>()}, {.with_keys = true}));
  for (const Name& key : page.keys)
    TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::name_length, key.text().size(), "data"));
  return memory_.Grow(FootprintOf(world).OfImport(exported), limits_, "data");
}

Status Quota::ReserveRequestId() {
  return memory_.Grow((is_stored_ ? 2 : 1) * IdempotencyCache::kBytesOfEntry, limits_,
                      "request_id");
}

Status Quota::ReserveScheduled(std::size_t bytes) {
  return memory_.Grow(bytes + Schedule::kOverhead, limits_, "commands");
}

Status Quota::ReserveUndo(const World& world, std::uint64_t count, std::string_view field_name) {
  const std::uint64_t needed = std::max(undo_bytes_, FootprintOf(world).OfUndoLog(count));
  const Status fits =
      memory_.Grow(needed - std::exchange(undo_bytes_, needed), limits_, field_name);
  if (fits.ok()) return {};
  if (EarliestRewindTick(world))
    return Refusal(fits.code(), "{}. `rewind_ticks` needs that memory to take the command back",
                   fits.message());
  return Refusal(fits.code(),
                 "{}. A batch needs that memory to take the command back; make it "
                 "the last, or a call of its own",
                 fits.message());
}

Status Quota::ReserveNewWorld(const v1::WorldConfig& config) {
  TICKWELL_RETURN_IF_ERROR(CheckConfig(config));
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::viewers, CountOf(config.viewers()), "viewers"));
  const Result<World> empty = EmptyWorldOf(config);
  if (!empty.ok()) return RaiseMemoryTo(BytesToCompile(config), "config");
  const Footprint footprint = FootprintOf(*empty);
  std::uint64_t entities = 0;
  std::uint64_t bytes = footprint.OfWorld() + footprint.OfViewers(CountOf(config.viewers()));
  for (const v1::EntityBatch& batch : config.entities()) {
    entities += SizeOfBatch(batch);
    bytes += BytesOfBatch(footprint, batch);
  }
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::entities, entities, "entities"));
  return RaiseMemoryTo(BytesToCompile(config) + bytes, "config");
}

Status Quota::ReserveCopy(const World& world, const Schedule& schedule) {
  for (const auto& [limit, amount] : std::initializer_list<std::pair<Limits::Field, std::uint64_t>>{
           {&Limits::tick_rate, world.tick_rate()},
           {&Limits::attributes, world.attribute_names().size()},
           {&Limits::entity_configs, world.Populations().size()},
           {&Limits::viewers, world.viewers().size()},
           {&Limits::entities, world.entity_count()}}) {
    TICKWELL_RETURN_IF_ERROR(limits_.Check(limit, amount, "world"));
  }
  return RaiseMemoryTo(FootprintOf(world).OfWorld() + schedule.bytes(), "world");
}

void Quota::Recount(const WorldState& state) {
  if (std::exchange(config_sequence_, state.config_sequence) != state.config_sequence)
    config_bytes_ = BytesOfConfig(state.config);
  undo_bytes_ = 0;
  memory_.Set(FootprintOf(state.world).OfWorld() + config_bytes_ + state.schedule.bytes() +
              (is_stored_ ? 2 : 1) * (state.log.bytes() + state.requests.bytes()));
}

Status Quota::CheckConfig(const v1::WorldConfig& config) const {
  const v1::Schemas& schemas = config.schemas();
  const std::uint64_t attributes = CountOf(schemas.vital().attributes()) +
                                   CountOf(schemas.combat().attributes()) +
                                   CountOf(schemas.support().attributes());
  const std::uint32_t tick_rate =
      config.has_tick_rate() ? config.tick_rate() : WorldConfig().tick_rate;
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::tick_rate, tick_rate, "tick_rate"));
  TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::attributes, attributes, "schemas"));
  TICKWELL_RETURN_IF_ERROR(
      limits_.Check(&Limits::entity_configs, CountOf(config.entity_configs()), "entity_configs"));
  return CheckNames(config);
}

// Of the fields that give something its name, at any depth.
Status Quota::CheckNames(const google::protobuf::Message& message) const {
  using google::protobuf::FieldDescriptor;
  if (limits_.name_length == kMaxNameBytes) return {};
  const google::protobuf::Reflection& fields = *message.GetReflection();
  std::vector<const FieldDescriptor*> given;
  fields.ListFields(message, &given);
  for (const FieldDescriptor* field : given) {
    const bool is_name =
        field->name() == "name" || field->name() == "id" || field->name() == "keys";
    if (!is_name && field->message_type() == nullptr) continue;
    const bool is_list = field->is_repeated();
    for (int i = 0; i < (is_list ? fields.FieldSize(message, field) : 1); ++i) {
      if (is_name) {
        const std::string name = is_list ? fields.GetRepeatedString(message, field, i)
                                         : fields.GetString(message, field);
        TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::name_length, name.size(), field->name()));
      } else {
        TICKWELL_RETURN_IF_ERROR(CheckNames(is_list ? fields.GetRepeatedMessage(message, field, i)
                                                    : fields.GetMessage(message, field)));
      }
    }
  }
  return {};
}

Status Quota::RaiseMemoryTo(std::uint64_t bytes, std::string_view field_name) {
  return memory_.Grow(bytes - std::min(bytes, memory_.amount()), limits_, field_name);
}

}  // namespace tickwell::calls
