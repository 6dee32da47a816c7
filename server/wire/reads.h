// The messages of reads: their filters, and the entities and surveys that they give.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "engine/engine.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/survey.pb.h"
#include "wire/values.h"

namespace tickwell::wire {

// The filters of a QueryRequest or a Selector.
template <typename Message>
Result<QuerySpec> ToFilters(const Message& message) {
  QuerySpec spec{.where = ToTests(message.where()),
                 .ids = ToIds(message.ids()),
                 .entity_configs = ToStrings(message.entity_configs()),
                 .near = If(message.has_near(),
                            Sphere{ToPosition(message.near().center()), message.near().radius()}),
                 .keys = ToStrings(message.keys()),
                 .near_entity = EntityId{message.near().entity()},
                 .near_key = message.near().key()};
  for (const int lod : message.lods()) {
    TICKWELL_ASSIGN_OR_RETURN(const std::optional<Tier> tier, ToTier(lod, "lods"));
    if (!tier) return InvalidArgument("lods: LOD_UNSPECIFIED is no tier; leave it out");
    spec.tiers.push_back(*tier);
  }
  return spec;
}

void Describe(const EffectState& state, v1::ActiveEffect& message);

// `names` are those of the world's attributes.
void Describe(const EntityInfo& info, const std::vector<std::string>& names, v1::Entity& entity);

SurveySpec ToSurveySpec(const v1::SurveyRequest& request);

void Describe(const World& world, const Survey& survey, const v1::SurveyRequest& request,
              v1::SurveyResponse& response);

}  // namespace tickwell::wire
