#pragma once

#include <optional>

#include "cli/commands.h"
#include "cli/local_world.h"

namespace tickwell::cli {

// Answers reads from the server or, with --at-tick, from a snapshot of that tick in this process.
// That leaves nothing behind on the server, and needs only the right to read.
class WorldReader {
 public:
  static Result<WorldReader> Open(const Context& context);

  Result<v1::GetEntitiesResponse> GetEntities(const v1::GetEntitiesRequest& request) {
    return past_ ? past_->Call<v1::GetEntitiesResponse>(request) : client_->GetEntities(request);
  }
  Result<v1::QueryResponse> Query(const v1::QueryRequest& request) {
    return past_ ? past_->Call<v1::QueryResponse>(request) : client_->Query(request);
  }

 private:
  const Client* client_ = nullptr;
  std::optional<LocalWorld> past_;
};

}  // namespace tickwell::cli
