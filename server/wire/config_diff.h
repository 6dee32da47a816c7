#pragma once

#include <string>
#include <vector>

#include "tickwell/v1/config.pb.h"

namespace tickwell::wire {

// The differences between two configs, for people to read, such as
// `regeneration_profiles[survivor].rules[Hunger].constant_rate: -1 -> -2`.
std::vector<std::string> DiffConfigs(const v1::WorldConfig& before, const v1::WorldConfig& after);

}  // namespace tickwell::wire
