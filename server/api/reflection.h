// gRPC's server reflection. The plugin that comes with gRPC would answer without a token.
#pragma once

#include "api/responder.h"

namespace tickwell::api {

const Method& ReflectionMethod();
Opened OpenReflection(RequestContext& context);

}  // namespace tickwell::api
