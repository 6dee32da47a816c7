#pragma once

#include <optional>
#include <string>

#include "engine/status.h"
#include "host/context.h"
#include "host/copies/part_stream.h"
#include "host/registry.h"
#include "journal/snapshot/state_loader.h"
#include "tickwell/v1/copies.pb.h"

namespace tickwell::host {

// One restore, which builds its world as the snapshot's bytes come in. One call at a time. It and
// the messages must last until `done` is called.
class Upload {
 public:
  Upload(const Context& context, Registry& registry);

  void Add(const v1::RestoreRequest& request, Done done);
  void Finish(v1::RestoreResponse& response, Done done);

 private:
  CreateOrDeleteCall AsCall();
  Status Begin(const v1::RestoreRequest& request);
  Status Load(const std::string& data);
  Status MakeWorld();
  Status Locate(const Status& refusal) const;

  const Context& context_;
  Registry& registry_;
  std::optional<v1::RestoreRequest>
      request_;  // The first message, with only the start of its data.
  v1::RestoreResponse response_;
  bool is_repeat_ = false;

  PartStream parts_{context_};
  journal::StateLoader loader_;
};

}  // namespace tickwell::host
