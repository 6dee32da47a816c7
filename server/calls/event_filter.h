#pragma once

#include <set>
#include <string>
#include <vector>

#include "calls/event_log.h"
#include "common/buffers.h"
#include "engine/engine.h"
#include "tickwell/v1/config.pb.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::calls {

// Which events a caller wants. It goes by names, so that it outlasts a change of config.
class EventFilter {
 public:
  // Of a WatchRequest or a ListEventsRequest.
  template <typename Request>
  static Result<EventFilter> Of(const Request& request) {
    EventFilter filter;
    TICKWELL_ASSIGN_OR_RETURN(filter.types_, wire::ToEventTypes(request.types()));
    filter.thresholds_.insert(request.thresholds().begin(), request.thresholds().end());
    filter.effects_.insert(request.effects().begin(), request.effects().end());
    filter.despawned_by_.insert(request.despawned_by().begin(), request.despawned_by().end());
    filter.entity_configs_.insert(request.entity_configs().begin(), request.entity_configs().end());
    filter.keys_.insert(request.keys().begin(), request.keys().end());
    filter.ids_ = wire::ToIds(request.ids());
    SortAndDropRepeats(filter.ids_);
    return filter;
  }

  // Lets the despawns of the chosen entities pass, whatever the other filters say.
  void AddDespawns() { wants_despawns_ = true; }

  // Refuses a threshold, effect or entity config that the config does not have, which would never
  // match.
  Status CheckNames(const v1::WorldConfig& config) const;

  // A folded event matches if any that it stands for might have.
  bool Matches(const Event& event) const;
  // Those that can match.
  wire::EventTypes types() const;

 private:
  EventFilter() = default;

  bool HasOtherName(const Event& event) const;
  bool IsAboutChosenEntity(const Event& event) const;

  wire::EventTypes types_;
  std::set<std::string> thresholds_;
  std::set<std::string> effects_;
  std::set<std::string> despawned_by_;
  std::set<std::string> entity_configs_;
  std::set<std::string> keys_;
  std::vector<EntityId> ids_;  // Ascending.
  bool wants_despawns_ = false;
};

}  // namespace tickwell::calls
