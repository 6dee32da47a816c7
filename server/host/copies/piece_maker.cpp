#include "host/copies/piece_maker.h"

#include <utility>

namespace tickwell::host {
namespace {

constexpr std::size_t kMostPieceBytes = std::size_t{1} << 20;

}  // namespace

void PieceMaker::Add(v1::FilePart part) {
  if (part.has_world()) first_tick_ = last_tick_ = part.world().tick();
  if (part.has_changes()) {
    AllowEnd();
    for (v1::ChangeRecord& record : *part.mutable_changes()->mutable_changes()) {
      ThinHashes(record);
      last_tick_ = record.tick() + static_cast<std::uint64_t>(record.frame_hashes_size());
    }
  }
  bytes_.erase(0, std::exchange(taken_, 0));
  encoder_.Append(part, bytes_);
}

void PieceMaker::End() {
  bytes_ += encoder_.Ending();
  has_ended_ = true;
}

void PieceMaker::TakePiece(v1::FilePiece& piece) {
  piece.Clear();
  piece.set_data(bytes_.substr(taken_, kMostPieceBytes));
  taken_ += piece.data().size();
  piece.set_first_tick(first_tick_);
  piece.set_last_tick(last_tick_);
  piece.set_is_last(has_ended_ && !has_bytes());
  if (may_end_ && !has_ended_ && !has_bytes()) piece.set_ending(encoder_.Ending());
}

void PieceMaker::ThinHashes(v1::ChangeRecord& record) const {
  if (hash_interval_ == 1) return;
  record.clear_hash();
  std::uint64_t tick = record.tick();
  for (std::uint64_t& hash : *record.mutable_frame_hashes()) {
    if (++tick % hash_interval_ != 0) hash = 0;
  }
}

}  // namespace tickwell::host
