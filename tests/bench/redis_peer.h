#pragma once

#include <hiredis/hiredis.h>

#include <cstddef>
#include <memory>
#include <string>

#include "bench/workloads.h"
#include "end_to_end/process.h"
#include "engine/commands.h"

namespace tickwell::bench {

// On loopback. It syncs before every reply.
class RedisServer {
 public:
  explicit RedisServer(const std::string& directory);

  int port() const { return port_; }
  const Process& process() const { return process_; }

 private:
  int port_;
  Process process_;
};

class RedisConnection {
 public:
  explicit RedisConnection(const RedisServer& server);

  // Returns what EVALSHA calls it.
  std::string LoadScript(const char* script);
  void Queue(const std::string& command);
  void Send();
  // Sends too. Returns the text of the last.
  std::string TakeReplies(std::size_t count);

 private:
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};

// An entity is a hash with the time of its last write, and a script regenerates its Health from
// then on.
class RedisPeer {
 public:
  RedisPeer(const std::string& directory, const Values& start);

  // In one pipeline.
  void Hit(const ModifyCommand& hits, Micros now);
  double HealthOf(EntityId id, Micros now);

 private:
  void QueueHit(EntityId id, double amount, Micros now);

  RedisServer server_;
  RedisConnection connection_{server_};
  std::string script_;
};

}  // namespace tickwell::bench
