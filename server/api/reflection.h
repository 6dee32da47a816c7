#pragma once

#include <vector>

#include "api/methods.h"

namespace tickwell::api {

// gRPC's server reflection, in both its versions. The plugin that comes with gRPC would answer
// without a token.
std::vector<Method> ReflectionMethods();

}  // namespace tickwell::api
