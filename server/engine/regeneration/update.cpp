#include "engine/regeneration/update.h"

#include <algorithm>

#include "engine/regeneration/entity_state.h"
#include "engine/regeneration/run.h"

namespace tickwell {
namespace {

void ApplyChainedRule(const EntityTemplate& kind, const Rule& rule, Row row, Micros from,
                      Micros to) {
  const EntityState source{kind, row, rule.follows_source ? to : from};
  const Run run(rule, row.attribute(rule.target), source.Rate(rule),
                EntityState{kind, row, from}.Anchor(rule));
  row.attribute(rule.target) = run.ValueAt(to);
  if (rule.anchor_column) row.set_time(*rule.anchor_column, to - run.RemainderAt(to));
}

void Stamp(const Entity& entity, Micros time) {
  if (const auto stamp = entity.kind().stamp_column) entity.row().set_time(*stamp, time);
}

}  // namespace

void ApplyRules(const EntityTemplate& kind, Row row, Micros from, Micros to) {
  if (!kind.has_chained_rules) return;
  for (const Rule& rule : kind.rules) {
    if (rule.chained) ApplyChainedRule(kind, rule, row, from, to);
  }
}

void UpdateEntity(const Entity& entity, Micros time, std::vector<Event>& events) {
  const Micros from = entity.updated_at();
  if (time <= from) return;
  const EntityTemplate& kind = entity.kind();
  const Row row = entity.row();

  const Truths before = EntityState{kind, row, from}.ThresholdTruths();
  ApplyRules(kind, row, from, time);
  Stamp(entity, time);

  const auto time_of_flip = [&](const Threshold& threshold) {
    const Rule* rule = kind.RunFor(threshold.attribute);
    return rule != nullptr ? Run(*rule, row).NextFlip(threshold.test, from).value_or(time) : time;
  };
  ReportFlips({kind, row, time}, before, time_of_flip, events);
  if (kind.wake_column && row[*kind.wake_column] <= static_cast<double>(time)) {
    ScheduleWake(entity, time);
  }
}

void ScheduleWake(const Entity& entity, Micros updated_at) {
  const EntityTemplate& kind = entity.kind();
  if (!kind.wake_column) return;
  double wake = kInfinity;
  for (const Threshold& threshold : kind.thresholds) {
    const Rule* rule = kind.RunFor(threshold.attribute);
    if (rule == nullptr) continue;
    if (const auto flip = Run(*rule, entity.row()).NextFlip(threshold.test, updated_at)) {
      wake = std::min(wake, static_cast<double>(*flip));
    }
  }
  entity.row()[*kind.wake_column] = wake;
  entity.chunk.wakes.Note(entity.index, wake);
}

void SkipTime(const Entity& entity, Micros time) {
  const Micros skipped = time - entity.updated_at();
  const Row row = entity.row();
  for (const Rule& rule : entity.kind().rules) {
    if (rule.anchor_column)
      row.set_time(*rule.anchor_column, row.time(*rule.anchor_column) + skipped);
  }
  Stamp(entity, time);
  ScheduleWake(entity, time);
}

}  // namespace tickwell
