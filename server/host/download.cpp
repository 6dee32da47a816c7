#include "host/download.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "common/refusals.h"
#include "engine/hosting.h"
#include "host/hosted_world.h"
#include "journal/snapshot.h"
#include "journal/store/past.h"

namespace tickwell::host {
namespace {

constexpr std::size_t kMaxPieceBytes = std::size_t{1} << 20;

std::uint64_t HashAfter(const v1::ChangeRecord& record) {
  return record.frame_hashes().empty() ? record.hash() : *record.frame_hashes().rbegin();
}

std::uint32_t HashIntervalOf(const v1::RecordRequest& request) {
  return std::max(request.hash_interval(), 1U);
}

// It reads the world when its first part is asked for, and so on that thread.
journal::PartSource ImageOf(const Context& context,
                            std::function<Result<calls::WorldState>()> read) {
  return [read = std::move(read), date = context.Date(),
          image = std::make_shared<journal::PartSource>()]() mutable
             -> Result<std::optional<v1::FilePart>> {
    if (read) {
      TICKWELL_ASSIGN_OR_RETURN(calls::WorldState state, std::exchange(read, nullptr)());
      *image = journal::TakeImage(state, journal::Scope::kSimulation, date);
    }
    return (*image)();
  };
}

Result<journal::PartSource> TakeImageAt(const Context& context, HostedWorld& world,
                                        calls::WorldState& state, std::optional<std::uint64_t> tick,
                                        ImageRoom room) {
  const auto take = [&] {
    return journal::TakeImage(state, journal::Scope::kSimulation, context.Date(), std::move(room));
  };
  if (!tick) return take();
  if (*tick > state.world.tick()) {
    return Refusal(StatusCode::kFailedPrecondition,
                   "at_tick: {} has not come, as the world is at {}; give that or an earlier one",
                   *tick, state.world.tick());
  }
  const WorldOptions options = context.world_options();
  if (world.store() != nullptr) return ImageOf(context, world.store()->HoldPast(*tick, options));
  TICKWELL_RETURN_IF_ERROR(journal::CheckReachesBack(state, *tick));
  return ImageOf(context, std::bind_front(journal::RewindImage, take(), *tick, options));
}

journal::PartSource WithOrigin(journal::PartSource image, const calls::WorldState& state) {
  return [image = std::move(image), name = state.name, identity = state.log.identity()] {
    Result<std::optional<v1::FilePart>> part = image();
    if (!part.ok() || !*part || !(*part)->has_world()) return part;
    v1::Origin& origin = *(*part)->mutable_world()->mutable_origin();
    origin.set_world(name);
    origin.set_identity(identity);
    origin.set_tick((*part)->world().tick());
    return part;
  };
}

}  // namespace

void SubmitWithImage(const Context& context, const std::shared_ptr<HostedWorld>& world,
                     std::optional<std::uint64_t> at_tick,
                     std::function<void(journal::PartSource)> use, Done done,
                     IsAbandoned is_abandoned) {
  const auto room = std::make_shared<ImageRoom>();
  const auto memory = std::make_shared<calls::Reservation>(context.memory, &calls::Limits::memory);
  const calls::Job take = [&context, &hosted = *world, at_tick, room, memory,
                           use = std::move(use)](calls::WorldState& state) -> Status {
    TICKWELL_ASSIGN_OR_RETURN(journal::PartSource image,
                              TakeImageAt(context, hosted, state, at_tick, std::move(*room)));
    // The memory counts for as long as the image lives.
    use([memory, image = WithOrigin(std::move(image), state)] { return image(); });
    return {};
  };
  world->OnStrand([&context, world, at_tick, room, memory, take, done = std::move(done),
                   is_abandoned = std::move(is_abandoned)] {
    const auto state = world->State();
    const std::size_t cells = state.ok() ? CellsForImage((*state)->world) : 0;
    std::uint64_t bytes = cells * sizeof(double);
    if (state.ok()) {
      const Footprint footprint((*state)->world, /*with_image=*/false);
      bytes += footprint.OfTablesInImage() + (at_tick ? footprint.OfWorld() : 0);
    }
    if (const Status fits = memory->Grow(bytes, context.limits, "world"); !fits.ok()) {
      done(fits);
      return;
    }
    context.background([=] {
      if (!at_tick) room->resize(cells);
      world->Submit(take, done, is_abandoned);
    });
  });
}

void PieceMaker::Add(v1::FilePart part) {
  if (part.has_world()) {
    first_tick_ = last_tick_ = part.world().tick();
    last_sequence_ = part.world().sequence();
  }
  if (part.has_changes()) {
    for (v1::ChangeRecord& record : *part.mutable_changes()->mutable_changes()) {
      last_hash_ = HashAfter(record);
      ThinHashes(record);
      ends_with_hash_ = HashAfter(record) != 0;
      last_sequence_ = record.sequence();
      last_version_ = record.format_version();
      last_tick_ = record.tick() + static_cast<std::uint64_t>(record.frame_hashes_size());
    }
  }
  bytes_.erase(0, std::exchange(taken_, 0));
  encoder_.Append(part, bytes_);
}

void PieceMaker::AllowEnd(std::uint64_t hash) {
  may_end_ = true;
  last_hash_ = hash;
}

void PieceMaker::End() {
  bytes_ += Ending();
  has_ended_ = true;
}

void PieceMaker::TakePiece(v1::FilePiece& piece) {
  piece.Clear();
  piece.set_data(bytes_.substr(taken_, kMaxPieceBytes));
  taken_ += piece.data().size();
  piece.set_first_tick(first_tick_);
  piece.set_last_tick(last_tick_);
  piece.set_last_sequence(last_sequence_);
  piece.set_is_last(has_ended_ && !has_bytes());
  if (may_end_ && !has_ended_ && !has_bytes()) piece.set_ending(Ending());
}

void PieceMaker::ThinHashes(v1::ChangeRecord& record) const {
  if (hash_interval_ == 1) return;
  record.clear_hash();
  std::uint64_t tick = record.tick();
  for (std::uint64_t& hash : *record.mutable_frame_hashes()) {
    if (++tick % hash_interval_ != 0) hash = 0;
  }
}

// Appends a final hash if the file lacks one, so that a replay can check the last changes too.
std::string PieceMaker::Ending() const {
  if (ends_with_hash_ || last_hash_ == 0) return encoder_.Ending();
  v1::FilePart part;
  v1::ChangeRecord& check = *part.mutable_changes()->add_changes();
  check.set_sequence(last_sequence_);
  check.set_tick(last_tick_);
  check.set_hash(last_hash_);
  check.set_format_version(last_version_);
  std::string bytes;
  stored::PartEncoder encoder = encoder_;
  encoder.Append(part, bytes);
  return bytes + encoder.Ending();
}

Download::Download(Context context, std::shared_ptr<HostedWorld> world, stored::FileKind kind,
                   v1::RecordRequest request, std::optional<std::uint64_t> at_tick)
    : context_(std::move(context)),
      world_(std::move(world)),
      request_(std::move(request)),
      at_tick_(at_tick),
      pieces_(kind, HashIntervalOf(request_)) {}

void Download::Next(v1::FilePiece& piece, Done done) {
  piece_ = &piece;
  done_ = std::move(done);
  if (std::exchange(has_begun_, true)) {
    ThenMakePiece()({});
  } else if (request_.from_now()) {
    BeginWithImage();
  } else {
    BeginWithHistory();
  }
}

void Download::Cancel() {
  world_->OnStrand([self = shared_from_this()] {
    self->is_cancelled_ = true;
    if (std::exchange(self->awaits_changes_, false)) self->AwaitChanges();
  });
}

void Download::BeginWithImage() {
  const auto begin = [this](journal::PartSource image) {
    initial_parts_ = std::move(image);
    FollowIfAsked();
  };
  SubmitWithImage(context_, world_, at_tick_, begin, ThenMakePiece(),
                  [this] { return is_cancelled_; });
}

void Download::BeginWithHistory() {
  const auto begin = [this](calls::WorldState& state) {
    if (world_->store() == nullptr) return Status();
    open_past_ = world_->store()->HoldHistory();
    hash_after_past_ = StateHash(state.world);
    FollowIfAsked();
    return Status();
  };
  const auto go_on = [self = shared_from_this()](const Status& outcome) {
    if (outcome.ok() && !self->open_past_) {
      self->BeginWithImage();
    } else {
      self->ThenMakePiece()(outcome);
    }
  };
  world_->Submit(begin, go_on, [this] { return is_cancelled_; });
}

// Call it in the job that captures the history, so that it ends just where the buffer starts.
void Download::FollowIfAsked() {
  if (request_.follow()) buffer_ = world_->Follow(HashIntervalOf(request_));
}

Done Download::ThenMakePiece() {
  return [self = shared_from_this()](const Status& outcome) {
    if (outcome.ok()) {
      self->context_.background([self] { self->MakePiece(); });
    } else {
      self->Reply(outcome);
    }
  };
}

void Download::MakePiece() {
  if (new_changes_) pieces_.Add(*std::exchange(new_changes_, std::nullopt));
  const bool had_past = open_past_ || initial_parts_;
  const Status outcome = ReadInitialParts();
  // Even a piece without data tells the reader that the file could end here.
  if (!outcome.ok() || had_past || pieces_.has_bytes()) {
    pieces_.TakePiece(*piece_);
    Reply(outcome);
  } else {
    world_->OnStrand([self = shared_from_this()] { self->AwaitChanges(); });
  }
}

Status Download::ReadInitialParts() {
  if (open_past_) {
    TICKWELL_ASSIGN_OR_RETURN(initial_parts_, std::exchange(open_past_, nullptr)());
  }
  if (!initial_parts_ || pieces_.has_bytes()) return {};
  TICKWELL_ASSIGN_OR_RETURN(std::optional<v1::FilePart> part, initial_parts_());
  if (part) {
    pieces_.Add(*std::move(part));
    return {};
  }
  initial_parts_ = nullptr;
  pieces_.AllowEnd(hash_after_past_);
  if (!request_.follow()) pieces_.End();
  return {};
}

void Download::AwaitChanges() {
  if (is_cancelled_) {
    Reply({StatusCode::kCancelled, "the recording was cancelled"});
  } else if (!buffer_->end.ok()) {
    Reply(buffer_->end);
  } else if (!buffer_->changes.empty()) {
    *new_changes_.emplace().mutable_changes() = buffer_->TakeSome();
    world_->WhenSafe(ThenMakePiece());
  } else {
    awaits_changes_ = true;
    world_->change_waiters().Add(weak_from_this(), [this] {
      if (std::exchange(awaits_changes_, false)) AwaitChanges();
    });
  }
}

void Download::Reply(const Status& outcome) { std::exchange(done_, nullptr)(outcome); }

}  // namespace tickwell::host
