#pragma once

#include <bitset>
#include <set>
#include <string>
#include <vector>

#include "calls/event_log.h"
#include "engine/event.h"
#include "engine/rules/compiled_config.h"
#include "engine/status.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::host {

// Which events a watch wants. It goes by names, so that it outlasts a change of config.
class EventFilter {
 public:
  // The request must have passed CheckTypes.
  explicit EventFilter(const v1::WatchRequest& request);

  static Status CheckTypes(const v1::WatchRequest& request);
  // Refuses a threshold or entity config that the config does not have, which would never match.
  static Status CheckNames(const v1::WatchRequest& request, const CompiledConfig& config);

  // A folded event matches if any that it stands for might have.
  bool Matches(const Event& event) const;
  // Those that can hold a match.
  calls::Queues queues() const;

 private:
  bool IsAboutChosenEntity(const Event& event) const;

  std::bitset<v1::EventType_ARRAYSIZE> types_;
  std::set<std::string> thresholds_;
  std::set<std::string> entity_configs_;
  std::set<std::string> keys_;
  std::vector<EntityId> ids_;  // Ascending.
  bool with_state_;
};

}  // namespace tickwell::host
