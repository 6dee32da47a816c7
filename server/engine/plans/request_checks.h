// Checks that several commands share.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "engine/commands.h"
#include "engine/entity/write.h"
#include "engine/rules/compiled_config.h"
#include "engine/rules/effect.h"
#include "engine/types.h"

namespace tickwell {

// Checks the columns' names, lengths and numbers. The result points into `columns`.
std::vector<SlotColumn> ResolveColumns(const CompiledConfig& config,
                                       const std::vector<AttributeColumn>& columns,
                                       std::size_t rows, const FieldPath& path, Problems& problems);

void CheckPositions(const PositionColumns& positions, std::size_t rows, const FieldPath& path,
                    Problems& problems);

void CheckRoute(const RouteSpec& route, std::size_t rows, const FieldPath& path,
                Problems& problems);

// The `of` of a test, which may be no rule's target. Nothing if the name is empty.
std::optional<Slot> ResolveOf(const AttributeCatalog& attributes, const std::string& name,
                              const FieldPath& path, Problems& problems);

std::vector<Condition> ResolveTests(const CompiledConfig& config,
                                    const std::vector<AttributeTest>& tests, const FieldPath& path,
                                    Problems& problems);

// An effect that something is to apply or remove, and so one that no aura grants. Null otherwise.
const Effect* ResolveEffect(const CompiledConfig& config, const std::string& name,
                            const FieldPath& path, Problems& problems);

std::vector<EffectIndex> ResolveEffects(const CompiledConfig& config,
                                        const std::vector<std::string>& names,
                                        const FieldPath& path, Problems& problems);

std::vector<EffectToApply> ResolveApplications(const CompiledConfig& config,
                                               const std::vector<EffectApplication>& applications,
                                               const FieldPath& path, Problems& problems);

std::vector<Slot> ResolveAttributes(const CompiledConfig& config,
                                    const std::vector<std::string>& names, const FieldPath& path,
                                    Problems& problems);

// Checks each viewer's name and position. Returns false if there are too many to look at.
bool CheckViewers(const std::vector<Viewer>& viewers, const FieldPath& path, Problems& problems);

}  // namespace tickwell
