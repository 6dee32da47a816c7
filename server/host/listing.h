#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "calls/world_state.h"
#include "engine/status.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::host {

// What ListWorlds says of one world, without waiting for its strand. Threads may share it.
class Listing {
 public:
  struct Facts {
    v1::ResponseHeader header;
    std::size_t entity_count = 0;
    v1::Clock clock = v1::CLOCK_UNSPECIFIED;
    bool paused = false;
  };

  static Facts FactsOf(const calls::WorldState& state) {
    return {state.Header(), state.world.entities.size(), state.pace.clock, state.world.paused};
  }

  explicit Listing(const std::string& name) { summary_.set_name(name); }

  // It keeps what it has if that is newer.
  void Show(const Facts& facts) {
    const std::scoped_lock lock(mutex_);
    if (facts.header.sequence() < summary_.header().sequence()) return;
    *summary_.mutable_header() = facts.header;
    summary_.set_entity_count(static_cast<std::uint32_t>(facts.entity_count));
    summary_.set_clock(facts.clock);
    summary_.set_paused(facts.paused);
  }

  void ShowProblem(const Status& problem) {
    const std::scoped_lock lock(mutex_);
    summary_.set_problem(problem.message());
  }

  v1::WorldSummary Get() const {
    const std::scoped_lock lock(mutex_);
    return summary_;
  }

 private:
  mutable std::mutex mutex_;
  v1::WorldSummary summary_;
};

}  // namespace tickwell::host
