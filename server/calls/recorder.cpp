#include "calls/recorder.h"

#include <cstddef>

#include "engine/state_hash.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

using google::protobuf::Message;

// The field of `holder` that has the request's type, or null.
Message* FieldFor(const Message& request, Message& holder) {
  const auto* type = holder.GetDescriptor();
  for (int i = 0; i < type->field_count(); ++i) {
    if (type->field(i)->message_type() == request.GetDescriptor())
      return holder.GetReflection()->MutableMessage(&holder, type->field(i));
  }
  return nullptr;
}

std::uint64_t HashIfDue(World& world, bool even_if_dear) {
  constexpr std::size_t kMostChainedEntities = 10'000;
  std::size_t chained = 0;
  for (const Cohort& cohort : world.entities.cohorts()) {
    if (cohort.kind->has_chained_rules) chained += cohort.size;
  }
  return even_if_dear || chained <= kMostChainedEntities ? StateHash(world) : 0;
}

}  // namespace

void Recorder::NoteChange(const Message& request, World& world) {
  if (!dear_hash_interval_) return;
  v1::ChangeRecord& record = RecordFrom(world.tick);
  Message* field = FieldFor(request, record);
  if (field == nullptr) field = FieldFor(request, *record.mutable_command());
  field->CopyFrom(request);
  if (!record.command().has_step()) record.set_hash(HashIfDue(world, *dear_hash_interval_ == 1));
}

void Recorder::NoteFrame(World& world, std::optional<Micros> real_time_delta) {
  if (!dear_hash_interval_) return;
  v1::ChangeRecord& record = RecordFrom(world.tick - 1);
  if (real_time_delta) *record.mutable_real_time_frame() = wire::ToDuration(*real_time_delta);
  record.add_frame_hashes(HashIfDue(world, world.tick % *dear_hash_interval_ == 0));
}

void Recorder::NoteCancellation(const World& world) {
  if (dear_hash_interval_) RecordFrom(world.tick).set_cancelled(true);
}

v1::ChangeRecord& Recorder::RecordFrom(std::uint64_t tick) {
  if (!record_) record_.emplace().set_tick(tick);
  return *record_;
}

}  // namespace tickwell::calls
