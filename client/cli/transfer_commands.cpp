#include <cstdint>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <system_error>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "common/refusals.h"
#include "common/text.h"
#include "wire/limits.h"
#include "worldfile/scalars.h"
#include "worldfile/text_file.h"

namespace tickwell::cli {
namespace {

std::string RandomRequestId() {
  std::random_device random;
  return fmt::format("export-{:08x}{:08x}", random(), random());
}

// The file may hold the only copy of some entities.
Status CheckNothingIsLost(const Arguments& arguments, const std::string& data) {
  std::error_code ignored;
  if (arguments.overwrites || !std::filesystem::exists(arguments.out, ignored)) return {};
  const auto present = worldfile::ReadBytes(arguments.out, data.size() + 1);
  if (present.ok() && *present == data) return {};
  return Refusal(StatusCode::kAlreadyExists,
                 "--out: {} exists; name another file, or replace it with --force", arguments.out);
}

Result<v1::ExportEntitiesResponse> ExportTo(journal::NewFile& file, const Context& context,
                                            const v1::ExportEntitiesRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(auto reply, context.client.ExportEntities(request));
  TICKWELL_RETURN_IF_ERROR(CheckNothingIsLost(context.arguments, reply.data()));
  TICKWELL_RETURN_IF_ERROR(file.Append(reply.data()));
  TICKWELL_RETURN_IF_ERROR(file.Commit());
  return reply;
}

// Whether the server may have despawned them all the same.
bool MayHaveBeenApplied(const Status& failure) {
  using enum StatusCode;
  const StatusCode code = failure.code();
  return code == kUnavailable || code == kDeadlineExceeded || code == kInternal ||
         code == kResourceExhausted || code == kAlreadyExists;
}

}  // namespace

Status Export(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(auto request,
                            NewRequestWithTargets<v1::ExportEntitiesRequest>(context));
  request.set_despawn(arguments.remove);
  // Only a repeated request can give what a file has already.
  if (request.request_id().empty()) {
    TICKWELL_RETURN_IF_ERROR(CheckNothingIsLost(arguments, ""));
    request.set_request_id(RandomRequestId());
  }
  // First, so that nobody is despawned for a file that cannot be made.
  TICKWELL_ASSIGN_OR_RETURN(journal::NewFile file, CreateOutput(arguments.out));
  const Result<v1::ExportEntitiesResponse> reply = ExportTo(file, context, request);
  if (!reply.ok() && request.despawn() && MayHaveBeenApplied(reply.status())) {
    return Refusal(reply.status().code(),
                   "{}\nIf they are gone, the same command with --request-id {} fetches their data",
                   reply.status().message(), Printable(request.request_id()));
  }
  TICKWELL_RETURN_IF_ERROR(reply.status());
  PrintSkipped(reply->skipped());
  PrintDone(arguments.format, *reply, reply->header(),
            fmt::format("exported {}{} to {}", request.despawn() ? "and despawned " : "",
                        EntityCount(reply->ids_size()), arguments.out));
  return {};
}

Status Import(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::ImportEntitiesRequest>();
  request.set_accept_loss(arguments.accept_loss);
  request.set_accept_clamping(arguments.accept_clamping);
  if (!arguments.duration.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(*request.mutable_elapsed(),
                              ForOption("--elapsed", worldfile::ParseDuration(arguments.duration)));
  }
  // A longer file is no export, and the server says so of this much of it.
  TICKWELL_ASSIGN_OR_RETURN(
      *request.mutable_data(),
      ForOption(arguments.file, worldfile::ReadBytes(arguments.file, 2 * wire::kMaxReplyBytes)));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.ImportEntities(request));
  for (const std::string& loss : reply.losses()) std::cerr << "lost: " << loss << '\n';
  std::string headline = "imported " + EntityCount(reply.count());
  if (reply.count() > 0) headline += fmt::format(": id {}", reply.first_id());
  if (reply.count() > 1) headline += fmt::format(" to {}", reply.first_id() + reply.count() - 1);
  if (reply.has_despawned())
    headline += fmt::format("; {} despawned on the way", reply.despawned().count());
  PrintEvents(arguments, reply, headline, reply.events(), reply.event_count());
  return {};
}

}  // namespace tickwell::cli
