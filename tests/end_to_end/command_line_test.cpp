#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "end_to_end/process.h"
#include "end_to_end/run_tickwell.h"
#include "support/messages.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/reads.pb.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CommandLine : public testing::Test {
 protected:
  std::string Run(const std::string& line, int expected_exit_code = 0) {
    return RunTickwell(line + " --server " + server_.address(), expected_exit_code);
  }

  ServerProcess server_{{"--config", "config/minimal.yaml"}};
};

TEST_F(CommandLine, SpawnsStepsAndQueries) {
  EXPECT_EQ(Run("spawn villager --count 2 --at -1,2 --set Health=10"),
            "spawned 2 entities: ids 1..2\n");
  Run("spawn troll");
  Run("modify 2 --set Hunger=50 --add health=-4");
  EXPECT_EQ(Run("step --frames 3 --delta 500ms"), "stepped to tick 3, time 1.5s\n");
  EXPECT_EQ(Run("query Health Hunger"),
            "id  Health  Hunger\n"
            " 1      16    98.5\n"
            " 2      12    48.5\n"
            " 3    57.5     100\n");
  Run("move 2 --to ,,7");
  Run("despawn 1");
  EXPECT_EQ(Run("query Health --where Health<20 --positions --tiers --csv"),
            "id,lod,x,y,z,Health\n2,high,-1,2,7,12\n");
  EXPECT_EQ(Run("query Health --summary --csv"),
            "attribute,count,min,max,mean\nHealth,2,12,57.5,34.75\n");
  EXPECT_THAT(Run("get 2"),
              AllOf(HasSubstr("villager 2 at -1,2,7"), testing::ContainsRegex("Health +12 +4 ")));
  EXPECT_EQ(FromJson<v1::GetEntitiesResponse>(Run("get 2..3 --json")).entities(1).entity_config(),
            "troll");
}

TEST_F(CommandLine, ScriptsGetEveryPageAndPeopleTheFirstRows) {
  Run("spawn troll --count 130000 --at 0..10 --seed 1");
  EXPECT_EQ(std::ranges::count(Run("query --csv"), '\n'), 130'001);
  EXPECT_EQ(FromJson<v1::QueryResponse>(Run("query --json")).columns(2).values_size(), 130'000);
  EXPECT_THAT(Run("query"), HasSubstr("more match"));
}

TEST_F(CommandLine, RunsAWorldFromCreateToDelete) {
  Run("create config/survival.yaml --world big");
  Run("pause -w big");
  EXPECT_THAT(Run("worlds --csv"), HasSubstr("big,1000000,realtime,yes,"));
  Run("clock manual -w big");
  EXPECT_THAT(Run("step -w big", 1), HasSubstr("paused"));
  Run("resume -w big");
  Run("move 1 --to 50000,0 -w big");
  Run("viewer scout --at 50000,100 -w big");
  Run("viewer player1 --remove -w big");
  Run("pin 2 --lod HIGH -w big");
  Run("step -w big");
  EXPECT_EQ(Run("query --ids 1,2 --no-attributes --tiers --csv -w big"),
            "id,lod\n1,medium\n2,high\n");
  EXPECT_THAT(Run("viewer --csv -w big"),
              AllOf(HasSubstr("scout,50000,100,0"), Not(HasSubstr("player1"))));
  Run("modify 1 --set Health=100 -w big");
  EXPECT_THAT(Run("modify 1 --set Health=1 --csv -w big"),
              HasSubstr(",1,alice,wounded,entered,1,,\n"));
  EXPECT_THAT(Run("status --hash -w big"),
              AllOf(HasSubstr("manual at 30 Hz"), HasSubstr("hash"), HasSubstr("campfire")));
  Run("delete big");
  EXPECT_THAT(Run("status -w big", 4), HasSubstr("no world `big`"));
}

TEST_F(CommandLine, WatchesEventsAndState) {
  Run("spawn troll --key a --key 7");
  Run("despawn --key 7 9 --skip-missing");
  EXPECT_EQ(Run("watch --type all --from oldest --limit 3 --csv"),
            "tick,time,id,key,entity_config,event,name,value,rate,effect,source\n"
            "0,0,1,a,troll,spawned,count,1,,,\n"
            "0,0,2,7,troll,spawned,count,1,,,\n"
            "0,0,2,7,troll,despawned,,,,,\n");
  EXPECT_THAT(Run("watch a --state --limit 1"),
              testing::ContainsRegex("a +troll +state +Health +50 +5\n"));
  EXPECT_EQ(FromJson<v1::WatchResponse>(Run("watch a --state --limit 1 --json")).entities(0).key(),
            "a");
}

TEST_F(CommandLine, SelectsOrdersAndGivesCauses) {
  Run("create config/combat.yaml --world arena");
  const auto in_arena = [&](const std::string& line) { return Run(line + " --world arena"); };
  in_arena("modify troll --effect bleed --strength 3.0625 --source =ann");
  EXPECT_EQ(in_arena("step --delta 9s --csv"),
            "tick,time,id,key,threshold,change,value,effect,source\n"
            "1,9,1,troll,wounded,entered,29.5,bleed,'=ann\n");
  EXPECT_EQ(in_arena("query Health --order-by Health --limit 2 --csv"),
            "id,Health\n1,29.5\n2,100\n");
  EXPECT_EQ(in_arena("despawn --where lacks:bleed"), "despawned 100 entities\n");
  EXPECT_EQ(in_arena("query --where Health<MaxHealth --no-attributes --csv"), "id\n1\n");
  EXPECT_THAT(in_arena("modify --all --remove-source =ann --require Health<0.5*MaxHealth"),
              HasSubstr("modified 1 entity"));
  EXPECT_THAT(in_arena("watch --type effect_ended --from oldest --limit 1 --csv"),
              HasSubstr("bleed,'=ann"));
}

class Walkers : public CommandLine {
 protected:
  Walkers() {
    Run("create tests/end_to_end/transcript.yaml --world zone");
    InZone("spawn scout --key cy");
  }

  std::string InZone(const std::string& line) { return Run(line + " --world zone"); }
};

TEST_F(Walkers, AnAreaShowsEveryoneWhereTheyHaveWalkedTo) {
  InZone("walk cy --to 1e9");
  InZone("clock realtime");
  std::istringstream lines(InZone(
      "area eye --radius 1e6 -e scout --show Health --everyone --interval 10ms --limit 3 --csv"));
  std::vector<double> times;
  for (std::string line; std::getline(lines, line);) {
    const std::string entity = ",2,present,cy,scout,";
    const std::size_t at = line.find(entity);
    if (at == std::string::npos) continue;
    times.push_back(std::stod(line));
    EXPECT_NEAR(std::stod(line.substr(at + entity.size())), 2 * times.back(), 1e-9) << line;
  }
  ASSERT_EQ(times.size(), 3);
  EXPECT_LT(times.front(), times.back());
}

TEST_F(Walkers, TheDemoLeavesAViewerWithItsEntity) {
  InZone("viewer eye --follow cy");
  InZone("demo --duration 200ms");
  EXPECT_EQ(InZone("viewer --csv"), "viewer,x,y,z,ttl,follow\neye,0,0,0,,2\n");
}

TEST_F(CommandLine, ReloadsAndRepeatsSafely) {
  EXPECT_EQ(Run("spawn troll --request-id once"), Run("spawn troll --request-id once"));
  EXPECT_THAT(Run("reload config/survival.yaml", 1), HasSubstr("`troll` is gone"));
  Run("despawn 1");
  EXPECT_THAT(Run("reload config/survival.yaml --dry-run"),
              AllOf(HasSubstr("would reload"), HasSubstr("effects[poisoned]: added")));
  Run("spawn wolf", 1);
  Run("reload config/survival.yaml");
  Run("spawn wolf");
}

TEST_F(CommandLine, AppliesABatchFromAFile) {
  const std::string file = testing::TempDir() + "batch-" + server_.address() + ".yaml";
  std::ofstream(file) << "commands:\n"
                         "  - spawn: {entity_config: troll, keys: t}\n"
                         "  - modify: {keys: [t], set: [{attribute: Health, values: 1}]}\n"
                         "  - step: {delta: 2s}\n";
  EXPECT_EQ(Run("apply " + file), "applied 3 commands at tick 1, time 2s; spawned from id 1\n");
  EXPECT_THAT(Run("apply " + file, 1), HasSubstr("commands[0]: keys[0]"));
  EXPECT_EQ(Run("modify t --add Health=1 --show Health --csv"), "id,Health\n1,12\n");
  std::filesystem::remove(file);
}

TEST_F(CommandLine, ValidatePrintsTheConfigAsUnderstood) {
  EXPECT_THAT(Run("validate config/minimal.yaml"), HasSubstr("is usable"));
  EXPECT_EQ(
      FromJson<v1::WorldConfig>(Run("validate config/survival.yaml --json")).entities(1).count(),
      133'333);
  EXPECT_THAT(Run("validate CMakePresets.json", 1), HasSubstr("CMakePresets.json:2:3: error:"));
}

TEST_F(CommandLine, ExitCodesTellFailuresApart) {
  EXPECT_THAT(Run("spawn trol", 1), HasSubstr("did you mean `troll`?"));
  EXPECT_THAT(Run("step --delta soon", 1), HasSubstr("--delta: `soon`"));
  EXPECT_THAT(Run("stauts", 2), HasSubstr("did you mean `status`?"));
  EXPECT_THAT(Run("spawn troll --cuont 3", 2), HasSubstr("did you mean `--count`?"));
  EXPECT_THAT(Run("spawn", 2), HasSubstr("required"));
  EXPECT_THAT(Run("get 5", 4), HasSubstr("entity 5"));
  server_.Signal(SIGTERM);
  server_.Wait();
  EXPECT_EQ(Run("status", 3), "tickwell: no server answers at " + server_.address() +
                                  "; start one, or check the address and whether it needs TLS\n");
}

TEST_F(CommandLine, EveryCommandHasHelpWithAnExample) {
  for (const std::string command :
       {"validate", "worlds", "create", "delete", "status", "spawn",  "despawn",
        "get",      "query",  "modify", "move",   "pin",    "viewer", "step",
        "pause",    "resume", "clock",  "reload", "apply",  "watch",  "walk"}) {
    EXPECT_THAT(Run(command + " --help"), HasSubstr("Examples:\n  tickwell " + command));
  }
}

}  // namespace
}  // namespace tickwell
