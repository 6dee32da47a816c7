// New worlds that are made from saved state: restores and forks.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "calls/limits.h"
#include "engine/status.h"
#include "host/context.h"
#include "host/registry.h"
#include "journal/files/parts.h"
#include "journal/replay/replayer.h"
#include "journal/snapshot.h"
#include "stored/records.h"
#include "tickwell/v1/copies.pb.h"

namespace tickwell::host {

// Turns the bytes of a snapshot or a recording that comes from elsewhere into parts. A part that is
// larger than a server would write today counts toward the limit on memory.
class PartStream {
 public:
  explicit PartStream(const Context& context)
      : limits_(context.limits), memory_(context.memory, &calls::Limits::memory) {}

  Status Feed(std::string_view bytes);
  // Nothing if it needs more bytes, or has come to the end.
  Result<std::optional<v1::FilePart>> Next();
  // Whether the snapshot may end here.
  Status CheckEnd() const;

  std::uint64_t offset() const { return records_.offset(); }

 private:
  Status Reserve(std::size_t bytes_of_part);

  const calls::Limits& limits_;
  calls::Reservation memory_;
  stored::RecordParser records_{stored::FileKind::kRecording};
  stored::PartDecoder parts_;
};

// One restore, which builds its world as the file's bytes come in. One call at a time. It and
// the messages must last until `done` is called.
class Upload {
 public:
  Upload(const Context& context, Registry& registry);

  void Add(const v1::RestoreRequest& request, Done done);
  void Finish(v1::RestoreResponse& response, Done done);

 private:
  CreateOrDeleteCall AsCall();
  Status Begin(const v1::RestoreRequest& request);
  Status Load(const std::string& data);
  Status Replay(v1::SavedChanges& changes);
  Status EndSnapshot();
  Status MakeWorld();
  Status Locate(const Status& refusal) const;

  const Context& context_;
  Registry& registry_;
  std::optional<v1::RestoreRequest>
      request_;  // The first message, with only the start of its data.
  v1::RestoreResponse response_;
  bool is_repeat_ = false;

  PartStream parts_{context_};
  journal::StateLoader loader_;
  std::optional<calls::WorldState> state_;  // Once the snapshot has ended.
  std::optional<journal::Replayer> replayer_;
};

// Starts on the background executor.
void Fork(const Context& context, Registry& registry, const v1::ForkWorldRequest& request,
          v1::ForkWorldResponse& response, const Done& done, const IsAbandoned& is_abandoned);

// Blocks. Nothing comes after the last piece.
using PieceSource = std::function<Result<std::optional<std::string>>()>;

// The same for an original that is elsewhere. It blocks, and takes no piece for a call that is a
// repeat.
Status ForkFromSnapshot(const Context& context, Registry& registry,
                        const v1::ForkWorldRequest& request, v1::ForkWorldResponse& response,
                        const PieceSource& pieces);

}  // namespace tickwell::host
