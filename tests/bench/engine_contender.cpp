#include <numeric>
#include <utility>

#include "bench/contender.h"
#include "bench/measure.h"
#include "calls/recorder.h"
#include "engine/engine.h"
#include "wire/config.h"

namespace tickwell::bench {
namespace {

World MakeWorld(const Workload& workload, const Workers& workers) {
  Problems problems;
  return *CreateWorld(wire::ToConfig(ConfigOf(workload), problems), problems, {workers});
}

}  // namespace

EngineContender::EngineContender(const Workload& workload, const Workers& workers, bool is_stored)
    : workload_(workload), is_stored_(is_stored), world_(MakeWorld(workload, workers)) {
  if (is_stored) StateHash(world_);  // For its first snapshot.
}

void EngineContender::RunFrame(const FrameInput& input) {
  if (workload_.has_lod) AfterCommand(UpdateViewers(world_, input.viewers));
  if (workload_.has_crowd) AfterCommand(Move(world_, input.moves).status());
  if (!input.walks.ids.empty()) {
    AfterCommand(Walk(world_, input.walks).status());
    CountEvents();
  }
  if (workload_.is_live) AfterCommand(Modify(world_, input.hits).status());
  for (const ModifyCommand& cast : input.casts) {
    if (!cast.ids.empty()) AfterCommand(Modify(world_, cast).status());
  }
  *tickwell::RunFrame(world_, input.delta);
  // Half an interval early, so that even the shortest race pays for one of these.
  constexpr std::uint64_t kInterval = calls::Recorder::kCostlyHashInterval;
  if (is_stored_) calls::HashIfDue(world_, world_.tick() % kInterval == kInterval / 2);
  CountEvents();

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
}

void EngineContender::CountEvents() {
  for (const Event& event : world_.events())
    counter.events += event.type == EventType::kThreshold ? 1 : 0;
}

void EngineContender::AfterCommand(const Status& outcome) {
  Require(outcome);
  if (is_stored_) calls::HashIfDue(world_, /*even_if_costly=*/false);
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
