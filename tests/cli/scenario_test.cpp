#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "cli/scenario/junit.h"
#include "cli/scenario/play.h"
#include "support/scratch_directory.h"

namespace tickwell::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Scenario : public testing::Test {
 protected:
  Scenario() {
    std::ofstream(scratch_ / "world.yaml") << R"(
clock: realtime
schemas: {vital: {attributes: [{name: Health, initial: 50, max: 100}, {name: Sum}]}, combat: {}, support: {}}
regeneration_profiles:
  - {id: p, rules: [{target: Health, constant_rate: 1}]}
  - {id: chained, rules: [{target: Sum, rate_attribute: Health}, {target: Health, constant_rate: 30}]}
effects: [{name: mark, duration: 5s}]
entity_configs:
  - {name: unit, attributes: {}, regeneration: {profile: p}, thresholds: [{name: full, attribute: Health, at_least: 100}]}
  - {name: adder, attributes: {initial: {Health: 0}}, regeneration: {profile: chained}}
  - {name: crop, parent: unit, attributes: {initial: {Health: 90}}, simulation_lod: {variable_ticking: true, off: {policy: defer}}}
  - {name: scout, movement: {speed: 2}}
  - {name: mayfly, parent: unit, thresholds: [{name: old, attribute: Health, at_least: 60, despawn: true}]}
  - name: moss
    attributes: {initial: {Health: 0}}
    regeneration: {profile: p}
    simulation_lod: {variable_ticking: true, hysteresis: 0, high: {distance: 5}, medium: {distance: 5}, low: {distance: 5}, off: {policy: freeze}}
entities: [{entity_config: unit, keys: [ann, bo]}])";
  }

  // The first step is on line 3. The messages lack the file's name, and the world's one warning.
  std::vector<std::string> Play(const std::vector<std::string>& steps, Verdict verdict,
                                const std::string& head = "world: world.yaml") {
    const std::string path = scratch_ / "test.yaml";
    std::string text = head + "\nsteps:\n";
    for (const std::string& step : steps) text += "- " + step + "\n";
    std::ofstream(path) << text;
    ScenarioResult result = PlayScenario(path, /*fails_on_warnings=*/false);
    EXPECT_EQ(result.verdict, verdict) << text;
    std::erase_if(result.messages, [](const std::string& message) {
      return message.find("is chained") != std::string::npos;
    });
    for (std::string& message : result.messages) {
      if (message.starts_with(path)) message.erase(0, path.size() + 1);
    }
    return result.messages;
  }

  ScratchDirectory scratch_;
};

TEST_F(Scenario, EveryRecipePassesWithoutAWarning) {
  int recipes = 0;
  for (const auto& file : std::filesystem::directory_iterator("config/recipes")) {
    const ScenarioResult result = PlayScenario(file.path(), /*fails_on_warnings=*/true);
    EXPECT_EQ(result.verdict, Verdict::kPassed) << testing::PrintToString(result.messages);
    ++recipes;
  }
  EXPECT_GE(recipes, 20);
}

TEST_F(Scenario, EachFailureGivesItsLineWhatWasExpectedAndWhatCame) {
  EXPECT_THAT(
      Play({"modify: {keys: ann, apply_effects: mark}", "wait: 2s",
            "expect: {keys: ann, values: {health: 53}}",
            "expect: {keys: bo, values: {Health: 53}, within: 1, effects: mark}",
            "expect: {keys: ann, effects: [{time_left: 2s, dormant: true}]}",
            "expect: {keys: ann, thresholds: [{name: full, holds: true, flips_in: 48s}]}",
            "expect: {lods: [high, off], where: [{attribute: Health, above: 51}], count: 1}"},
           Verdict::kFailed),
      ElementsAre("5:32: error: steps[2].expect.values.health: `ann`: expected 53, got 52",
                  "6:64: error: steps[3].expect.effects: `bo`: expected 1, got 0",
                  HasSubstr("effects[0].time_left: `ann`: expected 2s, got 3s"),
                  HasSubstr("effects[0].dormant: `ann`: expected true, got false"),
                  HasSubstr("thresholds[0].holds: `ann`: expected true, got false"),
                  HasSubstr("count: expected 1, got 2")));
}

TEST_F(Scenario, ChecksInARowSeeTheEventsSinceTheChecksBefore) {
  EXPECT_THAT(
      Play({"wait: 1m", "wait: 1s", "expect: {keys: ann, events: [{threshold: full, time: 50s}]}",
            "expect: {events: [{key: ann}, {key: bo}]}", "despawn: {keys: bo}",
            "expect: {events: []}", "expect: {events: [{type: despawned}]}"},
           Verdict::kPassed),
      IsEmpty());
  EXPECT_THAT(Play({"wait: 1m", "expect: {keys: bo, events: []}",
                    "expect: {keys: bo, events: [{entered: false}]}"},
                   Verdict::kFailed),
              ElementsAre(AllOf(HasSubstr("expected 0, got 1:"),
                                HasSubstr("threshold: full, entered: true")),
                          HasSubstr("entered: expected false, got true")));
}

TEST_F(Scenario, WaitingRunsEveryFrameWhereTheResultDependsOnThat) {
  EXPECT_THAT(Play({"spawn: {entity_config: adder}", "wait: 1s",
                    "expect: {ids: 3, values: {Sum: 14.5}, within: 0.001}"},
                   Verdict::kPassed),
              IsEmpty());
  EXPECT_THAT(
      Play({"spawn: {entity_config: adder}", "wait: 30d", "expect: {count: 3}"}, Verdict::kFailed),
      ElementsAre(HasSubstr("use `step`")));
}

TEST_F(Scenario, APositionIsComparedInTheCoordinatesThatAreWritten) {
  EXPECT_THAT(
      Play({"spawn: {entity_config: scout, keys: cy, positions: {y: 7}}",
            "walk: {keys: cy, waypoints: [{x: 8}]}", "wait: 1s",
            "expect: {keys: cy, position: {x: 2}}",
            "expect: {keys: cy, position: {x: 2.5, y: 0}, within: 1}", "wait: 30d",
            "expect: {keys: cy, events: [{type: arrived, time: 4s, position: {x: 8, y: 7}}]}"},
           Verdict::kFailed),
      ElementsAre(HasSubstr("steps[4].expect.position.y: `cy`: expected 0, got 7")));
}

TEST_F(Scenario, AWaitRunsEveryFrameUntilTheLastWalkerHasArrived) {
  // The moss grows only in the 5 s in which the scout passes it.
  EXPECT_THAT(Play({"spawn: {entity_config: moss, keys: moss, positions: {x: 20}}",
                    "spawn: {entity_config: scout, keys: cy, walk: {waypoints: [{x: 40}]}}",
                    "update_viewers: {set: [{name: eye, follow_key: cy}]}", "wait: 30d",
                    "expect: {keys: moss, lods: [off], values: {Health: 5}, within: 0.04}"},
                   Verdict::kPassed),
              IsEmpty());
}

TEST_F(Scenario, APatrolNeedsEveryFrameOnlyWhereThereAreTiers) {
  const std::string patrol =
      "spawn: {entity_config: scout, keys: cy, walk: {waypoints: [{x: 8}, {x: 0}], loop: true}}";
  const std::string viewer = "update_viewers: {set: [{name: eye, follow_key: cy}]}";
  const std::string check = "expect: {keys: cy, position: {x: 0}}";
  EXPECT_THAT(Play({patrol, viewer, "wait: 30d", check}, Verdict::kPassed), IsEmpty());
  EXPECT_THAT(
      Play({patrol, viewer, "spawn: {entity_config: moss}", "wait: 30d", check}, Verdict::kFailed),
      ElementsAre(HasSubstr("use `step`")));
}

TEST_F(Scenario, AWaitLosesAViewerInTheFrameThatDespawnsItsEntity) {
  EXPECT_THAT(
      Play({"spawn: {entity_config: moss, keys: moss}", "spawn: {entity_config: mayfly, keys: fly}",
            "update_viewers: {set: [{name: eye, follow_key: fly}]}", "wait: 1m",
            "expect: {keys: moss, values: {Health: 10}, within: 0.04}"},
           Verdict::kPassed),
      IsEmpty());
}

TEST_F(Scenario, AWaitHasAllItsEventsByTimeEvenInATierThatDefers) {
  EXPECT_THAT(
      Play({"spawn: {entity_config: crop, keys: corn}", "modify: {keys: bo, add: {Health: 49}}",
            "wait: 1h", "expect: {events: [{key: bo}, {key: corn, time: 10s}, {key: ann}]}"},
           Verdict::kPassed),
      IsEmpty());
}

TEST_F(Scenario, ARefusalEndsItAtItsFieldUnlessItIsExpected) {
  EXPECT_THAT(Play({"modify: {keys: ann, add: {Sum: 1, Helth: 1}}", "expect: {count: 9}"},
                   Verdict::kFailed),
              ElementsAre(AllOf(HasSubstr("3:37: error: steps[0].modify.add[1].attribute"),
                                HasSubstr("did you mean `Health`"))));
  EXPECT_THAT(
      Play({"{despawn: {keys: cy}, refused: no entity has}", "{despawn: {keys: bo}, refused: no}"},
           Verdict::kFailed),
      ElementsAre(HasSubstr("steps[1].refused: expected a refusal with `no`, got none")));
}

TEST_F(Scenario, ACheckThatCouldNotFailIsAnError) {
  for (const std::string check : {"values: {Health: 1}", "events: []"}) {
    EXPECT_THAT(
        Play({"despawn: {keys: bo}", "expect: {keys: bo, " + check + "}"}, Verdict::kFailed),
        ElementsAre(HasSubstr("`bo`")));
  }
  EXPECT_THAT(Play({"expect: {keys: anne, count: 0}"}, Verdict::kFailed),
              ElementsAre(HasSubstr("ever has the key `anne`; did you mean `ann`")));
  EXPECT_THAT(
      Play({"modify: {add: {Health: 1}}", "wait: -1s", "expect: {count: 0, values: {Sum: 1}}"},
           Verdict::kUnusable),
      ElementsAre(HasSubstr("names no entity"), HasSubstr("steps[1].wait: "),
                  HasSubstr("leaves no entity")));
  EXPECT_THAT(Play({"expect: {entity_configs: adder, effects: []}"}, Verdict::kFailed),
              ElementsAre(HasSubstr("none matches")));
  EXPECT_THAT(Play({"expect: {keys: ann}"}, Verdict::kUnusable),
              ElementsAre(HasSubstr("checks nothing")));
  EXPECT_THAT(Play({"expect: {keys: ann, position: {}}"}, Verdict::kFailed),
              ElementsAre(HasSubstr("position: it checks nothing")));
  EXPECT_THAT(Play({"wait: 1s"}, Verdict::kUnusable),
              ElementsAre(HasSubstr("none expects anything")));
}

TEST_F(Scenario, IsReadWithTheAdviceOfAWorldFile) {
  EXPECT_THAT(Play({"wiat: 1s", "wait: soon", "modify: {add: {Health:-1}}"}, Verdict::kUnusable),
              ElementsAre(HasSubstr("3:3: error: unknown key `wiat`; did you mean `wait`"),
                          HasSubstr("4:9"), HasSubstr("space after the colon")));
  EXPECT_THAT(Play({"expect: {count: 0}"}, Verdict::kUnusable, "world: nowhere.yaml"),
              ElementsAre(HasSubstr("nowhere.yaml"), HasSubstr("1:8: error: world:")));
  EXPECT_THAT(Play({"expect: {count: 0}"}, Verdict::kUnusable, "config: {tick_rate: 0}"),
              ElementsAre(HasSubstr("1:21: error: config.tick_rate")));
}

TEST(Junit, CountsVerdictsAndKeepsTextAsText) {
  const std::vector<ScenarioResult> results = {
      {"a.yaml", "<a> & \"b\""},
      {"b\xff.yaml", "b", Verdict::kFailed, {"got ]]>\x01", "more"}},
      {"c.yaml", "c\ufffe\uffff\ufffd", Verdict::kUnusable, {"bad"}}};
  EXPECT_THAT(JunitReport(results),
              AllOf(HasSubstr(R"(tests="3" failures="1" errors="1")"),
                    HasSubstr("&lt;a&gt; &amp; &quot;b&quot;"), HasSubstr("b?.yaml"),
                    HasSubstr("\"c??\ufffd\""),
                    HasSubstr("<failure message=\"got ]]&gt;?\">got ]]&gt;?\nmore</failure>")));
}

}  // namespace
}  // namespace tickwell::cli
