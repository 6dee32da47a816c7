// A world's state on its way out, as a snapshot, a recording or the original of a fork.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/status.h"
#include "host/context.h"
#include "host/recording_buffers.h"
#include "journal/files/parts.h"
#include "tickwell/v1/copies.pb.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::host {

class HostedWorld;

// Takes an image of the world's simulation, and gives it to `use` on the strand, before any other
// change. Its memory is made ready first, while the world goes on. With `at_tick` it is an image of
// the past, whose first part takes long, and may be a refusal.
void SubmitWithImage(const Context& context, const std::shared_ptr<HostedWorld>& world,
                     std::optional<std::uint64_t> at_tick,
                     std::function<void(journal::PartSource)> use, Done done,
                     IsAbandoned is_abandoned);

// Turns the parts of a snapshot or a recording into the pieces of its stream.
class PieceMaker {
 public:
  PieceMaker(stored::FileKind kind, std::uint32_t hash_interval)
      : encoder_(kind), hash_interval_(hash_interval) {}

  void Add(v1::FilePart part);
  // Says that the file could end after the parts so far, where the world has this hash, and after
  // any later part.
  void AllowEnd(std::uint64_t hash);
  void End();

  bool has_bytes() const { return taken_ < bytes_.size(); }
  void TakePiece(v1::FilePiece& piece);

 private:
  void ThinHashes(v1::ChangeRecord& record) const;
  std::string Ending() const;

  stored::PartEncoder encoder_;
  std::uint32_t hash_interval_;
  std::string bytes_;
  std::size_t taken_ = 0;
  bool may_end_ = false;
  bool has_ended_ = false;
  std::uint64_t first_tick_ = 0;
  std::uint64_t last_tick_ = 0;
  std::uint64_t last_sequence_ = 0;
  std::uint32_t last_version_ = 0;
  bool ends_with_hash_ = true;
  std::uint64_t last_hash_ = 0;  // 0 if it is not known.
};

class HostedWorld;

// One snapshot or recording, as its reader sees it. The reader pulls, and the work is done on the
// background executor. Its public functions may be called from any thread.
class Download : public std::enable_shared_from_this<Download> {
 public:
  Download(Context context, std::shared_ptr<HostedWorld> world, stored::FileKind kind,
           v1::RecordRequest request, std::optional<std::uint64_t> at_tick = std::nullopt);

  // Calls `done` when `piece` holds the next one, or with the reason why there will be none. One
  // call at a time, and none after the last piece.
  void Next(v1::FilePiece& piece, Done done);

  // Ends the call of Next that is waiting for the world to change, and any later one.
  void Cancel();

 private:
  void BeginWithImage();
  void BeginWithHistory();
  void FollowIfAsked();
  Done ThenMakePiece();
  void MakePiece();
  Status ReadInitialParts();
  void AwaitChanges();
  void Reply(const Status& outcome);

  const Context context_;
  const std::shared_ptr<HostedWorld> world_;
  const v1::RecordRequest request_;
  const std::optional<std::uint64_t> at_tick_;

  // These pass from thread to thread with the call of Next.
  v1::FilePiece* piece_ = nullptr;
  Done done_;
  bool has_begun_ = false;
  std::function<Result<journal::PartSource>()> open_past_;
  journal::PartSource initial_parts_;  // Until its end.
  std::uint64_t hash_after_past_ = 0;
  std::optional<v1::FilePart> new_changes_;
  PieceMaker pieces_;

  // These belong to the world's strand.
  std::shared_ptr<RecordingBuffer> buffer_;
  bool is_cancelled_ = false;
  bool awaits_changes_ = false;
};

}  // namespace tickwell::host
