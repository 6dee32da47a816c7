// The options that choose entities by what they are, for a query or a change.
#pragma once

#include <string>

#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/parse.h"
#include "engine/status.h"
#include "tickwell/v1/reads.pb.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {

// Into a QueryRequest or a Selector.
template <typename Message>
Status ParseFilters(const Arguments& arguments, Message& message) {
  TICKWELL_RETURN_IF_ERROR(
      ParseEntities(arguments.ids, *message.mutable_ids(), *message.mutable_keys()));
  message.mutable_keys()->Add(arguments.keys.begin(), arguments.keys.end());
  message.mutable_entity_configs()->Add(arguments.entity_configs.begin(),
                                        arguments.entity_configs.end());
  for (const std::string& test : arguments.where)
    TICKWELL_RETURN_IF_ERROR(ParseTest("--where", test, *message.mutable_where()));
  for (const std::string& tier : arguments.tiers) {
    TICKWELL_ASSIGN_OR_RETURN(const v1::Lod lod, ParseLod(tier));
    message.add_lods(lod);
  }
  if (arguments.radius.empty()) return {};
  v1::Sphere& near = *message.mutable_near();
  TICKWELL_RETURN_IF_ERROR(ParseCenter(arguments.position, near));
  TICKWELL_ASSIGN_OR_RETURN(const double radius,
                            ForOption("--radius", worldfile::ParseNumber(arguments.radius)));
  near.set_radius(radius);
  return {};
}

// A WatchRequest or a ListEventsRequest with the command line's filters of events.
template <typename Request>
Result<Request> NewRequestForEvents(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(auto request, context.NewRequestWithEntities<Request>());
  TICKWELL_RETURN_IF_ERROR(ParseEventTypes(arguments.types, *request.mutable_types()));
  request.mutable_thresholds()->Add(arguments.thresholds.begin(), arguments.thresholds.end());
  request.mutable_entity_configs()->Add(arguments.entity_configs.begin(),
                                        arguments.entity_configs.end());
  return request;
}

// A change of the entities that the command line selects, or else of those that it names.
template <typename Request>
Result<Request> NewRequestWithTargets(const Context& context) {
  const Arguments& arguments = context.arguments;
  const bool selects = arguments.selects_all || !arguments.where.empty() ||
                       !arguments.entity_configs.empty() || !arguments.tiers.empty() ||
                       !arguments.radius.empty();
  if (!selects) return context.NewRequestWithEntities<Request>();
  auto request = context.NewRequest<Request>();
  request.set_skip_missing(arguments.skip_missing);
  request.mutable_select()->set_all(arguments.selects_all);
  TICKWELL_RETURN_IF_ERROR(ParseFilters(arguments, *request.mutable_select()));
  return request;
}

}  // namespace tickwell::cli
