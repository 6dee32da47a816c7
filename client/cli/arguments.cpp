// The only file that includes CLI11, which is slow to compile.
#include "cli/arguments.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <initializer_list>
#include <iostream>
#include <string_view>

#include "cli/exit_code.h"
#include "common/text.h"
#include "compat/command_line.h"
#include "engine/types.h"
#include "worldfile/text_file.h"

namespace tickwell::cli {
namespace {

using namespace std::string_view_literals;

CLI::App& AddCommand(CLI::App& app, const char* name, const char* description,
                     std::initializer_list<const char*> examples) {
  std::string footer = "Examples:";
  for (const char* example : examples) footer += std::string("\n  tickwell ") + example;
  footer += "\n\n`tickwell --help` lists the options of every command, such as --world and --json.";
  return *app.add_subcommand(name, description)->footer(footer);
}

template <typename Value>
CLI::Option& AddOption(CLI::App& command, const char* name, const char* type, Value& value,
                       const char* description) {
  // An unset shell variable must not pass for an option that was left out.
  const auto is_usable = [is_file = type == "FILE"sv || type == "DIR"sv](const std::string& text) {
    if (text.empty()) return "the value is empty";
    return is_file || worldfile::IsUtf8(text)
               ? ""
               : "the value is not UTF-8; check the terminal's encoding";
  };
  return *command.add_option(name, value, description)->type_name(type)->check(is_usable);
}

// May be repeated, or hold several values with commas between.
void AddList(CLI::App& command, const char* name, const char* type,
             std::vector<std::string>& values, const char* description) {
  AddOption(command, name, type, values, description).allow_extra_args(false)->delimiter(',');
}

void AddKeys(CLI::App& command, Arguments& arguments, const char* description) {
  AddOption(command, "-k,--key", "KEY", arguments.keys, description).allow_extra_args(false);
}

void AddIds(CLI::App& command, Arguments& arguments) {
  AddOption(command, "entities", "ID|KEY", arguments.ids, "Ids, ranges such as 1..10, or keys");
  AddKeys(command, arguments, "A key, even if it looks like an id");
  command.add_flag("--skip-missing", arguments.skip_missing, "Skip entities that are not there");
}

void AddAtTick(CLI::App& command, Arguments& arguments) {
  AddOption(command, "--at-tick", "TICK", arguments.tick,
            "As it was right after this tick's frame");
}

void AddFilters(CLI::App& command, Arguments& arguments, const char* tier_option) {
  AddList(command, "--where", "TEST", arguments.where,
          "Such as 'Health<20', 'Health<0.3*MaxHealth', has:EFFECT or lacks:EFFECT");
  AddList(command, "-e,--entity-config", "NAME", arguments.entity_configs,
          "Only these kinds of entity");
  AddList(command, tier_option, "TIER", arguments.tiers,
          "Only these tiers: high, medium, low, off");
  CLI::Option& near = AddOption(command, "--near", "X,Y,Z|ID|KEY", arguments.position,
                                "Only around this point, or this entity; key:KEY is always a key");
  near.needs(
      AddOption(command, "--radius", "R", arguments.radius, "How far around it").needs(&near));
}

// For a change that can name its entities, or select them.
void AddTargets(CLI::App& command, Arguments& arguments) {
  AddIds(command, arguments);
  AddFilters(command, arguments, "--in-lod");
  command.add_flag("--all", arguments.selects_all, "Every entity that passes the filters, if any");
}

void AddCommonOptions(CLI::App& app, Arguments& arguments) {
  AddOption(app, "-s,--server", "HOST:PORT", arguments.server, "The server to call")
      .envname("TICKWELL_SERVER")
      ->capture_default_str();
  AddOption(app, "-w,--world", "NAME", arguments.world, "The world, if not `default`")
      .envname("TICKWELL_WORLD");
  AddOption(app, "--timeout", "DURATION", arguments.timeout, "How long to wait for each reply")
      .capture_default_str();
  AddOption(app, "--request-id", "ID", arguments.request_id,
            "Makes running a change again apply nothing");
  CLI::Option* json = app.add_flag_callback(
      "--json", [&] { arguments.format = Format::kJson; },
      "Print the reply in protobuf's JSON form");
  app.add_flag_callback(
         "--csv", [&] { arguments.format = Format::kCsv; },
         "Print the table as CSV, with exact numbers")
      ->excludes(json);
}

void AddSecurityOptions(CLI::App& app, Arguments& arguments) {
  AddOption(app, "--token", "TOKEN", arguments.token, "A bearer token").envname("TICKWELL_TOKEN");
  AddOption(app, "--token-file", "FILE", arguments.token_file,
            "A file that holds one, if there is no --token")
      .envname("TICKWELL_TOKEN_FILE");
  app.add_flag("--tls", arguments.tls, "Use TLS, which the next three imply")
      ->envname("TICKWELL_TLS");
  AddOption(app, "--tls-ca", "FILE", arguments.ca_file, "The CA to trust, in place of the system's")
      .envname("TICKWELL_TLS_CA");
  AddOption(app, "--client-cert", "FILE", arguments.certificate_file,
            "A certificate for mutual TLS")
      .envname("TICKWELL_CLIENT_CERT");
  AddOption(app, "--client-key", "FILE", arguments.key_file, "Its private key")
      .envname("TICKWELL_CLIENT_KEY");
}

void AddWorldCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& validate = AddCommand(app, "validate", "Check a world file, without a server",
                                  {"validate config/survival.yaml", "validate world.yaml --json"});
  AddOption(validate, "file", "FILE", arguments.file, "A world in YAML or JSON").required();
  validate.add_flag("--strict", arguments.strict, "Fail on warnings too");

  AddCommand(app, "worlds", "List the worlds", {"worlds"});

  CLI::App& create = AddCommand(app, "create", "Make a world from a file",
                                {"create config/minimal.yaml --world arena"});
  AddOption(create, "file", "FILE", arguments.file, "A world in YAML or JSON").required();

  CLI::App& reload = AddCommand(app, "reload", "Switch a running world to a new config",
                                {"reload world.yaml --dry-run", "reload world.yaml"});
  AddOption(reload, "file", "FILE", arguments.file, "A world in YAML or JSON").required();
  reload.add_flag("--dry-run", arguments.dry_run, "Only list what would change");
  reload.add_flag("--accept-loss", arguments.accept_loss,
                  "Go ahead even if that drops or clamps values");

  CLI::App& remove = AddCommand(app, "delete", "Remove a world and all in it", {"delete arena"});
  AddOption(remove, "name", "NAME", arguments.name, "The world, if --world does not name it");

  CLI::App& status = AddCommand(app, "status", "Show a world's clock, populations and frame times",
                                {"status", "status --world arena --hash"});
  status.add_flag("--hash", arguments.hash, "Show the state hash too");
}

void AddEntityCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& spawn =
      AddCommand(app, "spawn", "Make entities",
                 {"spawn villager --at 10,20 --set Health=50",
                  "spawn wolf --count 1000 --at -500..500,-500..500 --set Health=20..80"});
  AddOption(spawn, "entity_config", "NAME", arguments.name, "The kind of entity").required();
  AddOption(spawn, "-n,--count", "N", arguments.count, "How many (default 1)");
  AddOption(spawn, "--at", "X,Y,Z", arguments.position, "Where; MIN..MAX scatters an axis");
  AddList(spawn, "--set", "NAME=VALUE", arguments.set, "A starting value; MIN..MAX scatters it");
  AddOption(spawn, "--seed", "N", arguments.seed, "The seed to scatter from");
  AddKeys(spawn, arguments, "A unique name for it; repeat for several entities");

  AddTargets(AddCommand(app, "despawn", "Remove entities",
                        {"despawn 7", "despawn 100..199", "despawn -e wolf --where 'Health<=0'"}),
             arguments);
}

void AddModifyCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& modify = AddCommand(app, "modify", "Write attributes, and apply or remove effects",
                                {"modify 7 --add Health=-30", "modify 1..10 --set Hunger=100",
                                 "modify alice --effect poisoned --strength 2 --source bob",
                                 "modify --near 0,0 --radius 10 --where 'Health>0' --add Health=25",
                                 "modify alice --require 'Mana>=30' --add Mana=-30 --show Mana"});
  AddTargets(modify, arguments);
  AddList(modify, "--set", "NAME=VALUE", arguments.set, "A value to set");
  AddList(modify, "--add", "NAME=VALUE", arguments.add, "An amount to add, after every --set");
  AddList(modify, "--effect", "NAME", arguments.effects, "An effect to apply");
  AddOption(modify, "--strength", "N", arguments.strength, "Its strength (default 1)")
      .needs("--effect");
  AddOption(modify, "--duration", "DURATION", arguments.duration,
            "Its duration (default the effect's)")
      .needs("--effect");
  AddList(modify, "--remove-effect", "NAME", arguments.removed_effects, "An effect to end");
  AddList(modify, "--take-strength", "NAME=N", arguments.reduced_strengths,
          "Strength to take off an effect");
  AddList(modify, "--take-instances", "NAME=N", arguments.reduced_instances,
          "Instances to take off an effect, the oldest first");
  AddOption(modify, "--source", "TEXT", arguments.source, "Who or what makes the change");
  AddOption(modify, "--remove-source", "TEXT", arguments.removed_sources,
            "A source whose instances to end")
      .allow_extra_args(false);
  AddList(modify, "--require", "TEST", arguments.require,
          "Change nothing unless all pass, such as 'Mana>=30' or lacks:EFFECT");
  AddList(modify, "--show", "NAME", arguments.attributes, "An attribute whose new value to show");
}

void AddWalkCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& walk =
      AddCommand(app, "walk", "Give entities a route to walk by themselves, or stop them",
                 {"walk alice --to 120,-40 --speed 3",
                  "walk -e wolf --to 20,0 --to 20,20 --to 0,0 --relative --loop", "walk alice"});
  AddTargets(walk, arguments);
  CLI::Option* to = AddOption(walk, "--to", "X,Y,Z", arguments.waypoints,
                              "A waypoint; repeat for more. Without any, they stop")
                        .allow_extra_args(false);
  AddOption(walk, "--speed", "N", arguments.speed, "In units a second (default the trait's)")
      .needs(to);
  walk.add_flag("--loop", arguments.loops, "Go on from the last waypoint to the first")->needs(to);
  walk.add_flag("--relative", arguments.is_relative, "The waypoints are offsets from where each is")
      ->needs(to);
}

void AddLodCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& move =
      AddCommand(app, "move", "Move entities", {"move 7 --to 120,-40", "move 7 --to ,,5"});
  AddIds(move, arguments);
  AddOption(move, "--to", "X,Y,Z", arguments.position, "Where; an axis that is left out stays")
      .required();

  CLI::App& pin =
      AddCommand(app, "pin", "Hold entities in a tier", {"pin 7 --lod high", "pin 7 --lod none"});
  AddTargets(pin, arguments);
  AddOption(pin, "--lod", "TIER", arguments.name, "high, medium, low or off; none unpins")
      .required();

  CLI::App& viewer = AddCommand(app, "viewer", "Place, remove or list viewers",
                                {"viewer player1 --at 250,-80", "viewer player1 --follow alice",
                                 "viewer player1 --remove", "viewer"});
  CLI::Option& name =
      AddOption(viewer, "name", "NAME", arguments.name, "The viewer; without it, list all");
  CLI::Option* at =
      AddOption(viewer, "--at", "X,Y,Z", arguments.position, "Where it stands").needs(&name);
  CLI::Option* follow = AddOption(viewer, "--follow", "ID|KEY", arguments.followed,
                                  "Or the entity that it stays with; key:KEY is always a key")
                            .needs(&name)
                            ->excludes(at);
  CLI::Option* ttl =
      AddOption(viewer, "--ttl", "DURATION", arguments.duration, "How long it lives, in world time")
          .needs(&name);
  viewer.add_flag("--remove", arguments.remove, "Remove it")
      ->needs(&name)
      ->excludes(at, follow, ttl);
}

void AddReadCommands(CLI::App& app, Arguments& arguments) {
  constexpr const char* kProjected = "Show the present, and not the last update";
  CLI::App& get = AddCommand(app, "get", "Show entities",
                             {"get 7", "get 1..5 --projected --json", "get alice --at-tick 900"});
  AddIds(get, arguments);
  AddAtTick(get, arguments);
  get.add_flag("-p,--projected", arguments.projected, kProjected);

  CLI::App& query = AddCommand(
      app, "query", "Find entities, or summarize them",
      {"query Health Hunger --where 'Hunger<20'",
       "query --near 0,0 --radius 50 --positions --tiers", "query --near alice --radius 20 --keys",
       "query --order-by Health --descending --limit 10", "query --entity-config wolf --summary",
       "query --csv > all.csv"});
  CLI::Option* attributes = AddOption(query, "attributes", "NAME", arguments.attributes,
                                      "The attributes to show (default all)")
                                .delimiter(',');
  AddList(query, "--ids", "ID|KEY", arguments.ids, "Only these ids, ranges or keys");
  AddKeys(query, arguments, "Only this key, even if it looks like an id");
  AddFilters(query, arguments, "--lod");
  AddAtTick(query, arguments);
  CLI::Option& order_by = AddOption(query, "--order-by", "NAME", arguments.order_by,
                                    "The attribute to sort by, least first");
  query.add_flag("--descending", arguments.descending, "Greatest first")->needs(&order_by);
  query.add_flag("-p,--projected", arguments.projected, kProjected);
  query.add_flag("--positions", arguments.with_positions, "Show positions too");
  query.add_flag("--keys", arguments.with_keys, "Show keys too");
  query.add_flag("--tiers", arguments.with_tiers, "Show tiers too");
  query.add_flag("--no-attributes", arguments.ids_only, "Show no attributes")->excludes(attributes);
  query.add_flag("--summary", arguments.summary, "Show just the count, min, max and mean");
  AddOption(query, "--limit", "N", arguments.count,
            "The most rows: 20 in a table, else all; 0 is all");
}

void AddEventFilters(CLI::App& command, Arguments& arguments) {
  AddOption(command, "entities", "ID|KEY", arguments.ids, "Only these ids, ranges or keys");
  AddKeys(command, arguments, "Only this key, even if it looks like an id");
  AddList(command, "-t,--type", "TYPE", arguments.types,
          "threshold (default), spawned, despawned, lod_changed, effect_applied, effect_ended, "
          "arrived, refused or all");
  AddList(command, "--threshold", "NAME", arguments.thresholds, "Only these thresholds");
  AddList(command, "-e,--entity-config", "NAME", arguments.entity_configs,
          "Only these kinds of entity");
}

void AddWatchCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& watch = AddCommand(app, "watch", "Print events as they happen",
                               {"watch --threshold starving",
                                "watch --type all --from oldest --json", "watch alice 7 --state"});
  AddEventFilters(watch, arguments);
  AddOption(watch, "--from", "CURSOR", arguments.cursor,
            "A cursor from --json, or `oldest` (default now)");
  watch.add_flag("--allow-gaps", arguments.allows_gaps,
                 "Go on past events that were not kept, and say how many");
  watch.add_flag("--state", arguments.with_state,
                 "Show the entities' values too, whenever they change");
  AddOption(watch, "--limit", "N", arguments.count, "Stop after this many rows");
}

void AddEventsCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& events = AddCommand(app, "events", "List the events that a world keeps, newest first",
                                {"events alice --type all", "events --threshold dead --limit 100"});
  AddEventFilters(events, arguments);
  AddOption(events, "--limit", "N", arguments.count,
            "The most rows: 20 in a table, else all; 0 is all");
}

void AddAreaCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& area = AddCommand(app, "area", "Print what is near a viewer, and then what changes",
                              {"area player1 --radius 50 --show Health -e wolf",
                               "area player1 --radius 50 --leave-radius 55 --everyone",
                               "area player1 --radius 50 --interval 1s --json"});
  AddOption(area, "viewer", "NAME", arguments.name, "The viewer to follow").required();
  AddOption(area, "--radius", "R", arguments.radius, "How far around it").required();
  AddOption(area, "--leave-radius", "R", arguments.leave_radius,
            "How far an entity must go to leave again (default --radius)");
  area.add_flag("--everyone", arguments.shows_everyone,
                "Print all that are near at each --interval (default 1s), extrapolated");
  AddList(area, "-e,--entity-config", "NAME", arguments.entity_configs,
          "Only these kinds of entity");
  AddList(area, "--show", "NAME", arguments.attributes, "The attributes to show (default all)");
  area.add_flag("--effects", arguments.with_effects, "Show each entity's effects too");
  area.add_flag("--thresholds", arguments.with_thresholds, "Show the thresholds that hold too");
  AddOption(area, "--interval", "DURATION", arguments.duration,
            "The least real time between updates");
  AddOption(area, "--limit", "N", arguments.count, "Stop after this many updates");
}

void AddForecastCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& forecast = AddCommand(
      app, "forecast", "Plot what will become of entities, on a server or from a world file",
      {"forecast alice --for 1h", "forecast config/minimal.yaml villager --for 2m --csv",
       "forecast config/survival.yaml villager --set Health=50 --effect poisoned --show Health"});
  AddOption(forecast, "entities", "ID|KEY", arguments.ids,
            "Ids or keys. After a .yaml, .yml or .json file, entity configs to spawn too");
  AddKeys(forecast, arguments, "A key, even if it looks like an id or a file");
  AddOption(forecast, "--file", "FILE", arguments.file, "A world file of any other name");
  CLI::Option& span =
      AddOption(forecast, "--for", "DURATION", arguments.duration, "How far ahead (default 1m)");
  AddOption(forecast, "--step", "DURATION", arguments.delta, "Or else the length of each step")
      .excludes(&span);
  AddOption(forecast, "-n,--steps", "N", arguments.count, "How many steps (default about 60)");
  AddList(forecast, "--show", "NAME", arguments.attributes, "The attributes to show (default all)");
  AddList(forecast, "--set", "NAME=VALUE", arguments.set, "With a file, a value to start from");
  AddList(forecast, "--effect", "NAME", arguments.effects, "With a file, an effect to start with");
}

void AddTransferCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& out = AddCommand(app, "export", "Save entities to a file that any world can import",
                             {"export alice --out alice.export --despawn",
                              "export -e wolf --near 0,0 --radius 50 --out pack.export"});
  AddTargets(out, arguments);
  AddOption(out, "-o,--out", "FILE", arguments.out, "The file to write").required();
  out.add_flag("--despawn", arguments.remove, "Remove them too, in the same change");
  out.add_flag("--force", arguments.overwrites, "Replace the file if it has something else");

  CLI::App& in =
      AddCommand(app, "import", "Add exported entities to a world",
                 {"import alice.export --world dungeon", "import alice.export --elapsed 8h"});
  AddOption(in, "file", "FILE", arguments.file, "What `export` wrote").required();
  AddOption(in, "--elapsed", "DURATION", arguments.duration, "Time for them to live through first");
  in.add_flag("--accept-loss", arguments.accept_loss,
              "Go ahead even if this world's config drops or clamps values");
  in.add_flag("--accept-clamping", arguments.accept_clamping, "Go ahead if it only clamps values");
}

void AddTestCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& test =
      AddCommand(app, "test", "Play scenario files, without a server",
                 {"test config/recipes/*.yaml", "test balance/*.yaml --junit report.xml"});
  AddOption(test, "files", "FILE", arguments.files, "Scenarios in YAML or JSON").required();
  AddOption(test, "--junit", "FILE", arguments.out, "Write a JUnit report too");
  test.add_flag("--strict", arguments.strict, "Fail on warnings too");
}

void AddApplyCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& apply = AddCommand(
      app, "apply", "Make several changes as one",
      {"apply batch.yaml", "apply - <<< 'commands: [{despawn: {ids: [7]}}, {step: {}}]'"});
  AddOption(apply, "file", "FILE", arguments.file,
            "An ApplyRequest in YAML or JSON; - is standard input")
      .required();
}

void AddDemoCommand(CLI::App& app, Arguments& arguments) {
  CLI::App& demo =
      AddCommand(app, "demo", "Walk a world's viewers about and deal hits, which changes it",
                 {"demo", "demo --duration 1m"});
  AddOption(demo, "--duration", "DURATION", arguments.duration, "How long (default until Ctrl-C)");
}

void AddTimeCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& step = AddCommand(app, "step", "Run frames of a world whose clock is manual",
                              {"step --frames 30", "step --delta 1h30m --hash"});
  AddOption(step, "-n,--frames", "N", arguments.count, "How many (default 1)");
  AddOption(step, "--delta", "DURATION", arguments.delta,
            "The length of each (default by the tick rate)");
  step.add_flag("--hash", arguments.hash, "Show the state hash afterwards");

  CLI::App& forward =
      AddCommand(app, "fast-forward", "Let time pass at once, on any clock", {"fast-forward 8h"});
  AddOption(forward, "duration", "DURATION", arguments.duration, "How much").required();
  AddCommand(app, "pause", "Stop a world's time", {"pause"});
  AddCommand(app, "resume", "End a pause", {"resume"});

  CLI::App& rewind =
      AddCommand(app, "rewind", "Take a world back, as far as its rewind_ticks", {"rewind 900"});
  AddOption(rewind, "tick", "TICK", arguments.tick, "To right after this tick's frame").required();
  AddCommand(app, "scheduled",
             "List the commands that wait for a later tick; `apply` schedules them", {"scheduled"});

  CLI::App& clock = AddCommand(app, "clock", "Switch the clock, or scale real time",
                               {"clock manual", "clock realtime --scale 60"});
  AddOption(clock, "clock", "CLOCK", arguments.name, "manual or realtime");
  AddOption(clock, "--scale", "FACTOR", arguments.scale, "World seconds to each real second");
}

void AddCopyCommands(CLI::App& app, Arguments& arguments) {
  constexpr const char* kClock = "manual or realtime (default as it was)";
  CLI::App& snapshot = AddCommand(app, "snapshot", "Save a world to a file",
                                  {"snapshot --out arena.snapshot --world arena"});
  AddOption(snapshot, "-o,--out,out", "FILE", arguments.out, "The file to write").required();
  AddAtTick(snapshot, arguments);

  CLI::App& restore = AddCommand(app, "restore", "Make a new world from a snapshot or a recording",
                                 {"restore arena.snapshot --world arena2"});
  AddOption(restore, "file", "FILE", arguments.file, "A snapshot or a recording").required();
  AddOption(restore, "--clock", "CLOCK", arguments.clock, kClock);

  CLI::App& fork =
      AddCommand(app, "fork", "Copy a world under a new name", {"fork experiment --clock manual"});
  AddOption(fork, "name", "NAME", arguments.name, "The copy's name").required();
  AddOption(fork, "--clock", "CLOCK", arguments.clock, kClock);
  AddAtTick(fork, arguments);

  CLI::App& record =
      AddCommand(app, "record", "Save a world's history, as far back as its journal reaches",
                 {"record --out match.recording",
                  "record --out live.recording --from-now --follow --hash-interval 30"});
  AddOption(record, "-o,--out,out", "FILE", arguments.out, "The file to write").required();
  record.add_flag("-f,--follow", arguments.follow, "Go on with new changes until Ctrl-C");
  record.add_flag("--from-now", arguments.from_now, "Leave out the past")->needs("--follow");
  AddOption(record, "--hash-interval", "N", arguments.count,
            "Keep the hash of every Nth tick (default 1)");
}

void AddClusterCommands(CLI::App& app, Arguments& arguments) {
  AddCommand(app, "nodes", "List a cluster's nodes, and the worlds of each", {"nodes"});

  CLI::App& migrate = AddCommand(app, "migrate", "Move a world to another node",
                                 {"migrate arena", "migrate arena --to 10.0.0.7:7420"});
  AddOption(migrate, "name", "NAME", arguments.name, "The world, if --world does not name it");
  AddOption(migrate, "--to", "HOST:PORT", arguments.node,
            "The node (default the least loaded of the others)");
}

void AddOfflineCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& replay = AddCommand(
      app, "replay", "Run a recording again and check its hashes, without a server",
      {"replay match.recording", "replay match.recording --until 900 --out 900.snapshot",
       "replay match.recording --commands", "replay match.recording --config harder.yaml"});
  AddOption(replay, "file", "FILE", arguments.file, "A recording").required();
  AddOption(replay, "--until", "TICK", arguments.tick, "Stop right after this tick's frame");
  AddOption(replay, "-o,--out", "FILE", arguments.out, "Save a snapshot of where it stops");
  AddOption(replay, "--config", "FILE", arguments.config_file,
            "Also run it under this world file, and compare the outcomes");
  replay.add_flag("--commands", arguments.list_commands, "Only print its changes, as JSON lines")
      ->excludes("--out", "--config");

  CLI::App& diff = AddCommand(app, "diff", "Find where two recordings or snapshots first differ",
                              {"diff host.recording guest.recording"});
  AddOption(diff, "a", "FILE", arguments.file, "A recording or a snapshot").required();
  AddOption(diff, "b", "FILE", arguments.other_file, "Another").required();

  CLI::App& check =
      AddCommand(app, "check", "Look for damage in a stopped server's data directory",
                 {"check tickwell-data", "check tickwell-data --repair --world arena"});
  AddOption(check, "directory", "DIR", arguments.file, "The data directory").required();
  check.add_flag("--repair", arguments.repair,
                 "Cut back to the last good record, keeping a copy of the files");
}

std::vector<std::string> ChoicesIn(const CLI::App& app, const CLI::App* command) {
  std::vector<std::string> choices;
  if (command == nullptr) {
    for (const CLI::App* choice : app.get_subcommands({})) choices.push_back(choice->get_name());
    return choices;
  }
  for (const CLI::App* owner : {command, &app}) {
    for (const CLI::Option* option : owner->get_options()) {
      for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
    }
  }
  return choices;
}

// CLI11 would only say that some arguments were not expected.
bool ReportMisspelling(CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
  const CLI::App* command = app.get_subcommands().empty() ? nullptr : app.get_subcommands().front();
  if (extras.empty() || extras[0].starts_with("--") != (command != nullptr)) return false;
  std::cerr << "tickwell: there is no " << (command != nullptr ? "option " : "command ")
            << Quoted(extras[0]) << "; " << SuggestName(extras[0], ChoicesIn(app, command)) << '\n';
  return true;
}

// In reverse, as CLI11 takes them. `help spawn` becomes `spawn --help`.
std::vector<std::string> WordsOf(int argc, const char* const* argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  return {words.rbegin(), words.rend()};
}

}  // namespace

std::optional<int> ParseArguments(int argc, const char* const* argv, Arguments& arguments) {
  CLI::App app("Calls a Tickwell server.", "tickwell");
  app.set_version_flag(
      "--version",
      fmt::format("tickwell {}\nformat version {} of journals, snapshots and recordings",
                  TICKWELL_VERSION, kFormatVersion));
  app.fallthrough()->require_subcommand(0, 1);
  AddCommonOptions(app, arguments);
  AddSecurityOptions(app, arguments);
  AddWorldCommands(app, arguments);
  AddEntityCommands(app, arguments);
  AddModifyCommand(app, arguments);
  AddWalkCommand(app, arguments);
  AddLodCommands(app, arguments);
  AddApplyCommand(app, arguments);
  AddReadCommands(app, arguments);
  AddWatchCommand(app, arguments);
  AddEventsCommand(app, arguments);
  AddAreaCommand(app, arguments);
  AddForecastCommand(app, arguments);
  AddTransferCommands(app, arguments);
  AddTimeCommands(app, arguments);
  AddDemoCommand(app, arguments);
  AddCopyCommands(app, arguments);
  AddClusterCommands(app, arguments);
  AddTestCommand(app, arguments);
  AddOfflineCommands(app, arguments);
  compat::KeepFootersAsWritten(app);
  app.footer(std::string("`tickwell COMMAND --help` has examples.\n\n") + kExitCodesHelp);
  try {
    app.parse(WordsOf(argc, argv));
    compat::CheckVariables(app);
  } catch (const CLI::ParseError& error) {
    if (ReportMisspelling(app)) return kExitUsage;
    return app.exit(error) == 0 ? kExitSuccess : kExitUsage;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kExitUsage;
  }
  arguments.command = app.get_subcommands().front()->get_name();
  return std::nullopt;
}

}  // namespace tickwell::cli
