#include "cli/world_reader.h"

#include <utility>

#include "journal/snapshot.h"
#include "stored/records.h"

namespace tickwell::cli {

Result<WorldReader> WorldReader::Open(const Context& context) {
  WorldReader reader;
  reader.client_ = &context.client;
  TICKWELL_ASSIGN_OR_RETURN(const auto request, context.NewRequestAtTick<v1::SnapshotRequest>());
  if (!request.has_at_tick()) return reader;
  stored::RecordParser records(stored::FileKind::kSnapshot);
  TICKWELL_RETURN_IF_ERROR(context.client.Snapshot(request, [&](const v1::FilePiece& piece) {
    records.Feed(piece.data());
    return true;
  }));
  stored::PartDecoder parts;
  const auto next_part = [&]() -> Result<std::optional<v1::FilePart>> {
    TICKWELL_ASSIGN_OR_RETURN(const auto payload, records.Next());
    if (!payload) return stored::Damage("the snapshot is cut short");
    return parts.Decode(*payload);
  };
  TICKWELL_ASSIGN_OR_RETURN(
      calls::WorldState state,
      journal::StateLoader(journal::Scope::kSimulation, {}).LoadAll(next_part));
  reader.past_.emplace(std::move(state));
  return reader;
}

}  // namespace tickwell::cli
