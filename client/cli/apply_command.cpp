#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>

#include "cli/commands.h"
#include "cli/output.h"
#include "common/refusals.h"
#include "worldfile/world_file.h"

namespace tickwell::cli {
namespace {

Result<v1::ApplyRequest> LoadBatch(const Arguments& arguments) {
  const std::string path = arguments.file == "-" ? "/dev/stdin" : arguments.file;
  v1::ApplyRequest request;
  bool is_usable = true;
  for (const worldfile::Diagnostic& diagnostic : worldfile::LoadMessageFile(path, request)) {
    std::cerr << diagnostic.ToString(path) << '\n';
    is_usable = is_usable && diagnostic.severity != Severity::kError;
  }
  if (!is_usable) return InvalidArgument("{} is not a usable batch", path);
  if (arguments.format != Format::kJson &&
      std::ranges::any_of(request.commands(), &v1::Command::has_export_entities))
    return InvalidArgument(
        "the data of an export shows only with --json; give that, or use `export`");
  if (!arguments.world.empty()) request.set_world(arguments.world);
  if (!arguments.request_id.empty()) request.set_request_id(arguments.request_id);
  return request;
}

}  // namespace

Status Apply(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(const v1::ApplyRequest request, LoadBatch(context.arguments));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Apply(request));
  google::protobuf::RepeatedPtrField<v1::Event> events;
  std::uint64_t event_count = 0;
  std::uint64_t out_of_cuts = 0;
  std::string first_ids;
  const auto add_events = [&](const auto& result) {
    events.MergeFrom(result.events());
    event_count += result.event_count();
    if constexpr (requires { result.updates_out_of_cuts(); })
      out_of_cuts += result.updates_out_of_cuts();
  };
  for (const v1::CommandResult& result : reply.results()) {
    add_events(result.modify());
    add_events(result.walk());
    add_events(result.import_entities());
    add_events(result.step());
    add_events(result.fast_forward());
    if (result.has_spawn())
      first_ids += fmt::format("; spawned from id {}", result.spawn().first_id());
  }
  WarnIfOutOfCuts(out_of_cuts);
  const std::string commands =
      CountOf(static_cast<std::uint64_t>(reply.results_size()), "command", "commands");
  PrintEvents(context.arguments, reply,
              fmt::format("applied {} at {}{}", commands, Moment(reply.header()), first_ids),
              events, event_count);
  for (const v1::CommandResult& result : reply.results()) {
    for (const v1::Skipped& skipped :
         {result.despawn().skipped(), result.modify().skipped(), result.move().skipped(),
          result.walk().skipped(), result.pin_lod().skipped()}) {
      PrintSkipped(skipped);
    }
    if (context.arguments.format == Format::kTable)
      Print(Format::kTable, reply, "", TabulateValues(result.modify()));
  }
  return {};
}

}  // namespace tickwell::cli
