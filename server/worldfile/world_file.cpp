#include "worldfile/world_file.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "common/refusals.h"
#include "engine/hosting.h"
#include "wire/config.h"
#include "wire/values.h"
#include "worldfile/text_file.h"

namespace tickwell::worldfile {
namespace {

// Reports what the engine finds wrong with a config that stands at `path` in its file.
void CheckMeaning(const v1::WorldConfig& config, const FieldPath& path, const SourceMap& source_map,
                  Diagnostics& diagnostics) {
  Problems problems;
  CheckConfig(wire::ToConfig(config, problems), problems);
  for (Problem problem : problems.all()) {
    problem.path = (path / problem.path).text();
    if (source_map.IsUnreadable(problem.path)) continue;
    // Without its schemas, every rule of the file would draw a warning.
    if (problem.severity == Severity::kWarning &&
        source_map.IsUnreadable((path / "schemas").text()))
      continue;
    diagnostics.Add({source_map.Find(problem.path), problem.severity, problem.ToString()});
  }
}

// A scenario that could not fail would pass for a test, so all of these are errors.
void CheckExpectation(const v1::Expectation& expect, const FieldPath& path,
                      const SourceMap& source_map, Problems& problems) {
  if (!expect.has_count() && expect.values().empty() && expect.thresholds().empty() &&
      !expect.has_position() && !source_map.IsWritten(path / "effects") &&
      !source_map.IsWritten(path / "events")) {
    AddError(problems, path,
             "it checks nothing; give `values`, `position`, `effects`, `thresholds`, `events` or "
             "`count`");
  }
  if (expect.has_count() && expect.count() == 0 &&
      (!expect.values().empty() || !expect.thresholds().empty() || !expect.effects().empty() ||
       expect.has_position()))
    AddError(problems, path / "count",
             "0 leaves no entity for the other checks; remove it, or them");
  CheckNotNegative(problems, path / "within", expect.within());
  for (std::size_t i = 0; const v1::ThresholdState& threshold : expect.thresholds()) {
    const FieldPath item = (path / "thresholds")[i++];
    if (!source_map.IsWritten(item / "holds") && !threshold.has_flips_in())
      AddError(problems, item, "it checks nothing; give `holds` or `flips_in`");
  }
}

bool ActsOnNobody(const v1::ScenarioStep& step) {
  const auto names_none = [](const auto& call) {
    return call.ids().empty() && call.keys().empty();
  };
  const auto has_no_target = [&](const auto& call) {
    return names_none(call) && !call.has_select();
  };
  return (step.has_modify() && has_no_target(step.modify())) ||
         (step.has_despawn() && has_no_target(step.despawn())) ||
         (step.has_pin_lod() && has_no_target(step.pin_lod())) ||
         (step.has_walk() && has_no_target(step.walk())) ||
         (step.has_move() && names_none(step.move()));
}

void CheckStep(const v1::ScenarioStep& step, const FieldPath& path, const SourceMap& source_map,
               Problems& problems) {
  if (step.action_case() == v1::ScenarioStep::ACTION_NOT_SET)
    AddError(problems, path,
             "it does nothing; give `spawn`, `modify`, `wait`, `expect` or the like");
  if (ActsOnNobody(step)) AddError(problems, path, "it names no entity; give `keys` or `ids`");
  if (step.has_wait()) CheckDuration(problems, path / "wait", wire::ToMicros(step.wait()));
  if (!step.has_expect()) return;
  if (!step.refused().empty())
    AddError(problems, path / "refused",
             "`expect` is no call; put this beside the call, or remove it");
  CheckExpectation(step.expect(), path / "expect", source_map, problems);
}

void CheckShape(const v1::Scenario& scenario, const SourceMap& source_map, Problems& problems) {
  if (scenario.world().empty() && !scenario.has_config())
    AddError(problems, FieldPath("world"),
             "is missing; name a world file, or write one under `config`");
  for (std::size_t i = 0; const v1::ScenarioStep& step : scenario.steps())
    CheckStep(step, FieldPath("steps")[i++], source_map, problems);
  const auto expects = [](const auto& step) {
    return step.has_expect() || !step.refused().empty();
  };
  if (std::ranges::none_of(scenario.steps(), expects))
    AddError(problems, FieldPath("steps"), "none expects anything; add an `expect`");
}

}  // namespace

WorldFile ParseWorldFile(std::string_view bytes) {
  Diagnostics diagnostics;
  v1::WorldConfig config;
  if (const auto source_map = ReadMessage(bytes, config, diagnostics))
    CheckMeaning(config, {}, *source_map, diagnostics);
  WorldFile file;
  if (!diagnostics.HasErrors()) file.config = std::move(config);
  file.diagnostics = std::move(diagnostics).Take();
  return file;
}

WorldFile LoadWorldFile(const std::string& path) {
  const Result<std::string> bytes = ReadBytes(path, kMaxFileBytes + 1);
  return bytes.ok() ? ParseWorldFile(*bytes)
                    : WorldFile{.diagnostics = {{.message = bytes.status().message()}}};
}

std::vector<Diagnostic> LoadMessageFile(const std::string& path,
                                        google::protobuf::Message& message) {
  const Result<std::string> bytes = ReadBytes(path, kMaxFileBytes + 1);
  if (!bytes.ok()) return {{.message = bytes.status().message()}};
  Diagnostics diagnostics;
  ReadMessage(*bytes, message, diagnostics);
  return std::move(diagnostics).Take();
}

ScenarioFile LoadScenarioFile(const std::string& path) {
  const Result<std::string> bytes = ReadBytes(path, kMaxFileBytes + 1);
  if (!bytes.ok()) return {.diagnostics = {{.message = bytes.status().message()}}};
  Diagnostics diagnostics;
  v1::Scenario scenario;
  ScenarioFile file;
  file.source_map = ReadMessage(*bytes, scenario, diagnostics).value_or(SourceMap());
  // What could not be read leaves gaps, and to report those too would only mislead.
  Problems problems;
  if (!diagnostics.HasErrors()) CheckShape(scenario, file.source_map, problems);
  for (const Problem& problem : problems.all())
    diagnostics.Add({file.source_map.Find(problem.path), problem.severity, problem.ToString()});
  if (scenario.has_config())
    CheckMeaning(scenario.config(), FieldPath("config"), file.source_map, diagnostics);
  if (!diagnostics.HasErrors()) file.scenario = std::move(scenario);
  file.diagnostics = std::move(diagnostics).Take();
  return file;
}

}  // namespace tickwell::worldfile
