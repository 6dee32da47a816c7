#include "calls/recorder.h"

#include <cstddef>
#include <typeinfo>

#include "engine/hosting.h"
#include "wire/fields.h"
#include "wire/values.h"

namespace tickwell::calls {

namespace {

// A small batch goes in as bytes, which are stored the same and take a fraction of a deep copy's
// time. In a larger one, the journal looks for moves to pack.
void AddRequest(const wire::Message& request, v1::ChangeRecord& record) {
  constexpr std::size_t kSmallBytes = 512;
  if (typeid(request) == typeid(v1::ApplyRequest) && request.ByteSizeLong() <= kSmallBytes) {
    v1::ChangeRecord::GetReflection()->MutableUnknownFields(&record)->AddLengthDelimited(
        v1::ChangeRecord::kApplyFieldNumber, request.SerializeAsString());
    return;
  }
  wire::Message* field = wire::FieldOfType(record, request);
  if (field == nullptr) field = wire::FieldOfType(*record.mutable_command(), request);
  field->CopyFrom(request);
}

}  // namespace

std::uint64_t HashIfDue(World& world, bool even_if_costly) {
  constexpr std::size_t kMaxEntitiesRead = 10'000;
  const std::size_t to_read =
      HasUnhashedMoves(world) ? world.entity_count() : CountChainedEntities(world);
  return even_if_costly || to_read <= kMaxEntitiesRead ? StateHash(world) : 0;
}

void Recorder::NoteChange(const wire::Message& request, World& world) {
  if (!costly_hash_interval_) return;
  v1::ChangeRecord& record = RecordFrom(world.tick());
  AddRequest(request, record);
  if (!record.command().has_step() && !record.command().has_fast_forward())
    record.set_hash(HashIfDue(world, *costly_hash_interval_ == 1));
}

void Recorder::NoteRealTimeFrame(World& world, Micros delta) {
  if (!costly_hash_interval_) return;
  *RecordFrom(world.tick() - 1).mutable_real_time_frame() = wire::ToDuration(delta);
  NoteStepFrame(world, std::nullopt);
}

void Recorder::NoteStepFrame(World& world, std::optional<Micros> delta) {
  if (!costly_hash_interval_) return;
  v1::ChangeRecord& record = RecordFrom(world.tick() - 1);
  if (delta) record.add_frame_deltas(*delta);
  record.add_frame_hashes(HashIfDue(world, world.tick() % *costly_hash_interval_ == 0));
}

void Recorder::NoteRefusals(const World& world, std::span<const v1::RecordedRefusal> refusals) {
  if (costly_hash_interval_ && !refusals.empty())
    RecordFrom(world.tick() - 1).mutable_refusals()->Add(refusals.begin(), refusals.end());
}

void Recorder::NoteCancellation(const World& world) {
  if (costly_hash_interval_) RecordFrom(world.tick()).set_cancelled(true);
}

void Recorder::NoteNewVersion(World& world) {
  if (costly_hash_interval_) RecordFrom(world.tick()).set_hash(StateHash(world));
}

void Recorder::NoteConfigFile(const World& world, std::uint64_t fingerprint) {
  if (costly_hash_interval_) RecordFrom(world.tick()).set_config_file(fingerprint);
}

void Recorder::End(std::uint64_t sequence) {
  if (!record_) return;
  ended_.emplace_back(*std::move(record_)).set_sequence(sequence);
  record_.reset();
}

v1::ChangeRecord& Recorder::RecordFrom(std::uint64_t tick) {
  if (record_) return *record_;
  record_.emplace().set_tick(tick);
  record_->set_format_version(kFormatVersion);
  return *record_;
}

bool IsRewind(const v1::ChangeRecord& record) {
  const auto& batch = record.apply().commands();
  return record.command().has_rewind() || (batch.size() == 1 && batch[0].has_rewind());
}

const wire::Message* RequestIn(const v1::ChangeRecord& record) {
  if (record.has_real_time_frame()) return nullptr;
  return record.has_command() ? wire::ChosenMessage(record.command()) : wire::ChosenMessage(record);
}

}  // namespace tickwell::calls
