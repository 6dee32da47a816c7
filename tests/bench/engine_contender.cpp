#include <numeric>
#include <utility>

#include "bench/contender.h"
#include "bench/measure.h"
#include "engine/engine.h"
#include "wire/config.h"

namespace tickwell::bench {
namespace {

World MakeWorld(const Workload& workload, const Workers& workers) {
  Problems problems;
  return *CreateWorld(wire::ToConfig(ConfigOf(workload), problems), problems, {workers});
}

}  // namespace

EngineContender::EngineContender(const Workload& workload, const Workers& workers, bool hashes)
    : workload_(workload), hashes_(hashes), world_(MakeWorld(workload, workers)) {}

void EngineContender::RunFrame(const FrameInput& input) {
  if (workload_.has_lod) Require(UpdateViewers(world_, input.viewers));
  if (workload_.has_crowd) Require(Move(world_, input.moves).status());
  if (workload_.is_live) Require(Modify(world_, input.hits).status());
  for (const ModifyCommand& cast : input.casts) {
    if (!cast.ids.empty()) Require(Modify(world_, cast).status());
  }
  tickwell::RunFrame(world_, input.delta);
  for (const Event& event : world_.events)
    counter.events += event.type == EventType::kThreshold ? 1 : 0;

  if (workload_.is_live) {
    const Page page = *Query(
        world_, {.attributes = {{"Health", "Stamina", "Hunger", "Mana"}}, .ids = input.reads});
    for (const auto& [slot, values] : page.columns)
      counter.sum_of_reads += std::reduce(values.begin(), values.end());
  }
  if (workload_.scans) {
    const QuerySpec wounded{.attributes = std::vector<std::string>(),
                            .where = {{"Health", Comparison{Relation::kBelow, 20}}}};
    counter.scanned += Summarize(world_, wounded)->count;
  }
  if (hashes_) StateHash(world_);
}

Values EngineContender::ReadAll() {
  Page page = *Query(world_, {}, {.with_positions = true});
  Values values;
  for (auto& [slot, column] : page.columns) values[slot] = std::move(column);
  values[5] = std::move(page.positions[0]);
  values[6] = std::move(page.positions[1]);
  return values;
}

}  // namespace tickwell::bench
