#include "journal/replay/replayer.h"

#include <tuple>
#include <utility>

#include "calls/job.h"
#include "common/refusals.h"
#include "engine/hosting.h"
#include "stored/records.h"
#include "wire/values.h"

namespace tickwell::journal {
namespace {

bool FitInFastForward(const v1::ChangeRecord& record, Micros left) {
  bool has_ended = false;
  for (const Micros delta : record.frame_deltas()) {
    if (has_ended || delta < 0 || delta > left) return false;
    left -= delta;
    has_ended = left == 0;
  }
  return record.frame_deltas_size() == record.frame_hashes_size();
}

}  // namespace

Status Replayer::Begin(v1::ChangeRecord record) {
  change_ = std::make_shared<Change>(Change{std::move(record)});
  next_frame_ = frames_ = 0;
  if (change_->record.format_version() > kFormatVersion)
    return stored::Damage("change {} is of a later format version", change_->record.sequence());
  state_.SwitchTo(change_->record.format_version());
  if (change_->record.has_config_file()) state_.config_file = change_->record.config_file();
  state_.downtime_owed = change_->record.downtime_owed();
  state_.recorded_refusals.clear();
  for (const v1::RecordedRefusal& refusal : change_->record.refusals())
    state_.recorded_refusals[{refusal.tick(), refusal.key()}] = refusal.reason();
  const bool continues = change_->record.change_case() == v1::ChangeRecord::CHANGE_NOT_SET;
  const bool is_at_tick =
      change_->record.tick() == state_.world.tick() || calls::IsRewind(change_->record);
  if ((!continues && state_.step) || !is_at_tick ||
      change_->record.sequence() != state_.sequence + (continues ? 0 : 1)) {
    return stored::Damage("change {} does not follow the one before it",
                          change_->record.sequence());
  }
  if (const Status made = MakeChange(); !made.ok()) {
    return stored::Damage("change {}, after tick {}, was accepted then but is refused now: {}",
                          change_->record.sequence(), state_.world.tick(), made.message());
  }
  TICKWELL_RETURN_IF_ERROR(CheckFramesFit());
  if (state_.step && !continues) {
    state_.step->on_end = [change = change_, on_end = std::move(state_.step->on_end)](
                              calls::WorldState& state, const Status& outcome) {
      return on_end(state, outcome);
    };
  }
  CheckHash(change_->record.hash(), "a command");
  frames_ = change_->record.frame_hashes_size();
  CancelIfRecorded();
  return {};
}

void Replayer::RunFrame() {
  if (state_.step) {
    if (state_.step->span) state_.step->command.delta = change_->record.frame_deltas(next_frame_);
    std::ignore = calls::TryStepFrame(state_);
  } else {
    std::ignore =
        calls::TryRealTimeFrame(state_, wire::ToMicros(change_->record.real_time_frame()));
  }
  CheckHash(change_->record.frame_hashes(next_frame_++), "its frame");
  CancelIfRecorded();
}

Status Replayer::Play(v1::ChangeRecord record) {
  TICKWELL_RETURN_IF_ERROR(Begin(std::move(record)));
  while (has_frames()) RunFrame();
  return mismatch_;
}

Status Replayer::MakeChange() {
  const v1::ChangeRecord& record = change_->record;
  if (const calls::Message* request = calls::RequestIn(record)) {
    change_->response.reset(calls::MethodOf(*request).response->New());
    state_.is_replaying = true;
    Status outcome = calls::JobFor(*request, *change_->response)(state_);
    state_.is_replaying = false;
    return outcome;
  }
  if (record.has_command())
    return InvalidArgument("it is of a kind that this version does not know");
  if (!record.has_real_time_frame()) return {};
  return CheckStep(state_.world, {.delta = wire::ToMicros(record.real_time_frame())});
}

Status Replayer::CheckFramesFit() const {
  const v1::ChangeRecord& record = change_->record;
  const auto frames = static_cast<std::uint32_t>(record.frame_hashes_size());
  const auto& step = state_.step;
  bool fit = frames == (record.has_real_time_frame() ? 1U : 0U);
  if (step && step->span) {
    fit = FitInFastForward(record, step->span->end - state_.world.time());
  } else if (step) {
    fit = frames <= step->command.frames - step->frames_run;
  }
  return fit ? Status()
             : stored::Damage("change {} has frames that it cannot have", record.sequence());
}

void Replayer::CancelIfRecorded() {
  if (!has_frames() && change_->record.cancelled() && state_.step)
    std::ignore = calls::CancelStep(state_);
}

void Replayer::CheckHash(std::uint64_t recorded, const char* after) {
  if (recorded == 0 || !mismatch_.ok()) return;
  const std::uint64_t hash = StateHash(state_.world);
  if (hash == recorded) {
    ++hashes_checked_;
    last_checked_ = {state_.sequence, state_.world.tick()};
    return;
  }
  mismatch_ =
      stored::Damage("tick {} differs after {} (change {}): the hash is {}, but {} was recorded",
                     state_.world.tick(), after, state_.sequence, hash, recorded);
}

}  // namespace tickwell::journal
