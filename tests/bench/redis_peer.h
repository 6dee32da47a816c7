#pragma once

#include <hiredis/hiredis.h>

#include <cstddef>
#include <memory>
#include <string>

#include "bench/workloads.h"
#include "end_to_end/process.h"
#include "engine/commands.h"

namespace tickwell::bench {

// A Redis server on loopback that syncs before every reply. An entity is a hash with the time of
// its last write, and a script regenerates its Health from then on.
class RedisPeer {
 public:
  RedisPeer(const std::string& directory, const Values& start);

  // In one pipeline.
  void Hit(const ModifyCommand& hits, Micros now);
  double HealthOf(EntityId id, Micros now);

 private:
  void QueueHit(EntityId id, double amount, Micros now);
  // Returns the text of the last.
  std::string TakeReplies(std::size_t count);

  int port_;
  Process server_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> connection_{nullptr, redisFree};
  std::string script_;
};

}  // namespace tickwell::bench
