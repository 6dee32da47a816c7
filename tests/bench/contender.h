#pragma once

#include <cstdint>
#include <memory>

#include "bench/workloads.h"
#include "engine/world.h"

namespace tickwell::bench {

// What a contender has worked out over all its frames.
struct UsageCounter {
  std::uint64_t events = 0;
  std::uint64_t scanned = 0;
  double sum_of_reads = 0;
};

// One way to run a workload.
class Contender {
 public:
  virtual ~Contender() = default;

  virtual void RunFrame(const FrameInput& input) = 0;
  virtual Values ReadAll() = 0;

  UsageCounter counter;
};

class EngineContender final : public Contender {
 public:
  // If `is_stored`, it takes every hash that the server takes of a stored world.
  EngineContender(const Workload& workload, const Workers& workers, bool is_stored = false);

  void RunFrame(const FrameInput& input) override;
  Values ReadAll() override;

  World& world() { return world_; }

 private:
  void CountEvents();
  void AfterCommand(const Status& outcome);

  Workload workload_;
  bool is_stored_;
  World world_;
};

std::unique_ptr<Contender> MakeBarePeer(const Workload& workload, const Values& start,
                                        const Workers& workers);
// Null if EnTT was not installed.
std::unique_ptr<Contender> MakeEnttPeer(const Workload& workload, const Values& start,
                                        const Workers& workers);

}  // namespace tickwell::bench
