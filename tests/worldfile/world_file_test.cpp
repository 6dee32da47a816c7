#include "worldfile/world_file.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "support/messages.h"
#include "wire/values.h"
#include "worldfile/message_writer.h"

namespace tickwell::worldfile {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const std::string kClean = R"(clock: realtime
schemas:
  vital:
    attributes:
      - {name: Health, max: 100, clamp: false}
  combat: {}
  support: {}
regeneration_profiles:
  - id: p
    rules:
      - {target: Health, constant_rate: 2.5, tick_interval: 0.5s}
)";

const std::string kCleanAsJson = R"({"clock":"CLOCK_REALTIME","schemas":{"vital":{"attributes":[
	{"name":"Health","max":100,"clamp":false}]},"combat":{},"support":{}},"regenerationProfiles":[
	{"id":"p","rules":[{"target":"Health","constantRate":2.5,"tickInterval":"0.500s"}]}]})";

std::string With(const std::string& from, const std::string& to) {
  std::string text = std::regex_replace(kClean, std::regex(from), to);
  EXPECT_NE(text, kClean);
  return text;
}

std::vector<std::string> Complaints(const WorldFile& file) {
  std::vector<std::string> lines;
  lines.reserve(file.diagnostics.size());
  for (const Diagnostic& diagnostic : file.diagnostics)
    lines.push_back(diagnostic.ToString("w.yaml"));
  return lines;
}

v1::WorldConfig Read(const std::string& text) {
  const WorldFile file = ParseWorldFile(text);
  EXPECT_THAT(Complaints(file), IsEmpty());
  return file.config.value_or(v1::WorldConfig());
}

std::vector<std::string> Errors(const std::string& text) {
  const WorldFile file = ParseWorldFile(text);
  EXPECT_FALSE(file.config.has_value());
  return Complaints(file);
}

auto At(const std::string& place, const std::string& words) {
  return AllOf(StartsWith("w.yaml:" + place + ": error: "), HasSubstr(words));
}

std::string Utf16(const std::string& ascii, bool big_endian) {
  std::string wide;
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST(WorldFile, ReadsYamlAndJsonAlike) {
  EXPECT_THAT(Read(kClean), IsMessage(kCleanAsJson));
  EXPECT_THAT(Read(kCleanAsJson), IsMessage(kCleanAsJson));
}

TEST(WorldFile, ReadsTheEncodingsAndLineEndsThatEditorsSave) {
  for (const std::string& text :
       {"\xef\xbb\xbf" + kClean, "\xff\xfe" + Utf16(With("\n", "\r\n"), false),
        "\xfe\xff" + Utf16(kClean, true), Utf16(kClean, false), With("\n", "\r\n"),
        With("\n", "\r"), "# caf\xe9\n" + kClean, With("  ", "\u00a0\u00a0"), With(" ", "\u00a0"),
        With("0\\.5s", "500\u00a0ms"), With("schemas", "\ufeffschemas")}) {
    EXPECT_THAT(Read(text), IsMessage(kCleanAsJson)) << text;
  }
}

TEST(WorldFile, ReadsWhatPeopleType) {
  for (const std::string& text :
       {With("constant_rate", "constantRate"), With("constant_rate", "Constant-Rate"),
        With("false", "No"), With("2\\.5", "'2.5'"), With("100", "+1e2"),
        With("combat: \\{\\}", "combat:"), With("realtime", "RealTime"),
        With("realtime", "clock_realtime"), With("0\\.5s", "500 ms"), With("0\\.5s", ".5"),
        "---\n" + kClean + "---\n"}) {
    EXPECT_THAT(Read(text), IsMessage(kCleanAsJson)) << text;
  }
}

TEST(WorldFile, ReadsAnchorsAndMergesWhereOwnKeysWin) {
  const std::string text =
      "x-base: &base {maX: 5, clamp: no}\n" + With("max: 100, clamp: false", "<<: *base, max: 100");
  EXPECT_THAT(Read(text), IsMessage(kCleanAsJson));
}

TEST(WorldFile, ReadsJsonEscapesOfAnyCharacter) {
  EXPECT_EQ(Read(R"({"viewers": [{"name": "\u00e9 \ud83d\ude00"}]})").viewers(0).name(), "é 😀");
}

TEST(WorldFile, KeepsEveryCharacterBetweenQuotes) {
  const auto name_in = [](const std::string& written) {
    return Read("viewers:\n  - name: " + written + "\n").viewers(0).name();
  };
  for (const std::string name :
       {" a", "a ", "a\u00a0b", "\u00a0a:\u00a0", "a\ufeff", "\u201ca\u201d", "// a"}) {
    EXPECT_EQ(name_in('"' + name + '"'), name);
    EXPECT_EQ(name_in("'" + name + "'"), name);
  }
  EXPECT_EQ(name_in(R"('\ud83d\ude00')"), R"(\ud83d\ude00)");
  EXPECT_EQ(name_in("\"\\\"\u00a0\\_\""), "\"\u00a0\u00a0");
  EXPECT_EQ(name_in("Jean\u00a0Luc's\u00a0 # a comment"), "Jean\u00a0Luc's");
  EXPECT_EQ(name_in(">\n      folded"), "folded");
}

TEST(WorldFile, BracketsInJsonStringsAreText) {
  EXPECT_EQ(Read("{\n\t\"x-a\": \"]]}#\",\n\t\"viewers\": [\n\t\t{\"name\": \"]\"}\n\t]\n}")
                .viewers(0)
                .name(),
            "]");
  EXPECT_EQ(Read(R"({"x-a": ")" + std::string(2'000, '[') + R"(", "tick_rate": 5})").tick_rate(),
            5);
}

TEST(WorldFile, RefusesANullInAnyList) {
  for (const char* text :
       {R"({"viewers": [null]})", "viewers:\n  -\n", "entity_configs: [{name: a, effects: [~]}]",
        "effects: [{name: a, while: [null]}]", "viewers: [, {name: a}]"})
    EXPECT_THAT(Errors(text), ElementsAre(HasSubstr("[0]: this item is null or empty"))) << text;
}

TEST(WorldFile, ReportsEveryProblemAtOnceWithItsPlaceAndFix) {
  EXPECT_THAT(
      Errors(
          With("constant_rate: 2.5, tick_interval: 0.5s", "constant_rte: 2, tick_interval: -1s") +
          "tick_rate: fast\n"
          "entity_configs:\n"
          "  - nme: a\n"
          "    attributes: {initial: {Helth: 5}}\n"
          "    thresholds: [{name: t, attribute: health, below: 1, above: 2}]\n"),
      ElementsAre(At("11:26", "unknown key `constant_rte`; did you mean `constant_rate`?"),
                  At("11:58", "-1s is negative"), At("12:12", "`fast` is not a whole number"),
                  At("14:5", "did you mean `name`?"), At("15:28", "did you mean `Health`?"),
                  At("16:57", "`below` and `above` exclude each other")));
}

TEST(WorldFile, WarningsHaveAPlaceAndLeaveTheFileUsable) {
  const WorldFile file =
      ParseWorldFile(With("target: Health", "target: Helth") +
                     "entity_configs: [{name: e, attributes: , regeneration: {profile: p}}]\n");
  EXPECT_TRUE(file.config.has_value());
  EXPECT_THAT(Complaints(file), ElementsAre(StartsWith("w.yaml:11:18: warning: ")));
}

TEST(WorldFile, RefusesARepeatedKeyInAnySpelling) {
  EXPECT_THAT(Errors("tick_rate: 30\ntickRate: 60\n"),
              ElementsAre(At("2:1", "repeated from line 1")));
}

TEST(WorldFile, RefusesAnEmptyFile) {
  for (const char* text : {"", "\n\n", "# nothing\n", "\xef\xbb\xbf", "---\n"})
    EXPECT_THAT(Errors(text), ElementsAre(At("1:1", "empty")));
}

TEST(WorldFile, RefusesAbsurdNesting) {
  EXPECT_THAT(Errors(std::string(100'000, '[')), ElementsAre(HasSubstr("nesting")));
  EXPECT_THAT(Errors("a: " + std::string(50, '[') + std::string(50, ']')),
              ElementsAre(HasSubstr("nesting")));
}

TEST(WorldFile, RefusesAbsurdAliasExpansion) {
  std::string text = "x-0: &a0 [x, x]\n";
  for (int i = 1; i < 30; ++i)
    text += fmt::format("x-{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(Errors(text), ElementsAre(HasSubstr("aliases expand")));
  EXPECT_THAT(Errors("viewers: &a [*a]"), ElementsAre(At("1:14", "inside its own anchor")));
}

TEST(WorldFile, NamesTheCauseOfCommonSlips) {
  EXPECT_THAT(Errors("schemas:\n\tvital: {}\n"), ElementsAre(At("2:1", "tab")));
  EXPECT_THAT(Errors("viewers: [{name: a}\n"), ElementsAre(HasSubstr("closing bracket")));
  EXPECT_THAT(Errors("viewers: {name: a}\n"), ElementsAre(At("1:10", "start each item with `- `")));
  EXPECT_THAT(Errors("viewers: [{name:a}]\n"),
              testing::Contains(HasSubstr("space after the colon")));
  EXPECT_THAT(Errors("viewers: [{name: caf\xe9}]\n"),
              ElementsAre(At("1:18", "save the file as UTF-8")));
  EXPECT_THAT(Errors("clock: manual\n---\nclock: manual\n"),
              ElementsAre(At("3:1", "second document")));
  EXPECT_THAT(Errors("```yaml\n" + kClean + "```\n"), ElementsAre(At("1:1", "code fence")));
  EXPECT_THAT(Errors("{\n  // why\n  \"clock\": \"manual\"}"), ElementsAre(At("2:3", "`#`")));
  EXPECT_THAT(Errors("x-keys: [\"a\", // why\n  \"b\"]"), ElementsAre(At("1:15", "`#`")));
  EXPECT_THAT(Errors("viewers: [{name: \u201ca\u201d}]"), ElementsAre(HasSubstr("curly quotes")));
  EXPECT_THAT(Errors(With("2\\.5", "'2,5'")), ElementsAre(HasSubstr("use a point")));
  EXPECT_THAT(Errors(With("id: p", "id: \"p")), ElementsAre(At("9:9", "never closed")));
  EXPECT_THAT(Errors(With("false\\}", "false")), ElementsAre(HasSubstr("bracket")));
  EXPECT_THAT(Errors(With("100", "1,000")), ElementsAre(HasSubstr("without commas")));
  EXPECT_THAT(Errors("viewers: [{name: a, position: [1, 2]}]"),
              ElementsAre(HasSubstr("{x: ..., y: ...")));
  EXPECT_THAT(Errors(","), ElementsAre(HasSubstr("stray")));
  EXPECT_THAT(Errors(std::string("PK\3\4\0\0", 6)), ElementsAre(HasSubstr("not a text file")));
}

TEST(WorldFile, RefusesAFileThatIsTooLargeOrUnreadable) {
  EXPECT_THAT(Complaints(LoadWorldFile("/dev/zero")), ElementsAre(HasSubstr("limit of 4 MiB")));
  EXPECT_THAT(Complaints(LoadWorldFile("config")), ElementsAre(HasSubstr("Is a directory")));
  EXPECT_THAT(Complaints(LoadWorldFile("config/none.yaml")),
              ElementsAre(HasSubstr("No such file")));
}

TEST(WorldFile, ExampleInTheManualHasNoProblems) {
  std::ostringstream page;
  page << std::ifstream("docs/world-files.md").rdbuf();
  const std::string example = page.str().substr(page.str().find("```yaml\n") + 8);
  EXPECT_EQ(Read(example.substr(0, example.find("```"))).viewers_size(), 2);
}

TEST(WorldFile, WhatIsWrittenReadsBackTheSame) {
  for (const char* path : {"config/survival.yaml", "config/combat.yaml", "config/factory.yaml"}) {
    v1::WorldConfig config = LoadWorldFile(path).config.value();
    for (const char* name : {"null", "~", "- a: #b", "\"x\" 'y'", "12", "*é&", " a ",
                             "\u00a0b,\u00a0", "// c", "\u201cd", "e\ufeff"})
      config.add_effects()->set_name(name);
    config.mutable_effects()->rbegin()->mutable_duration()->set_nanos(1'000);
    *config.add_viewers() =
        FromJson<v1::Viewer>("{name: 'eye', position: {x: 0.30000000000000004}}");
    EXPECT_EQ(wire::SerializeInOrder(Read(ToYaml(config))), wire::SerializeInOrder(config))
        << ToYaml(config);
  }
}

TEST(WorldFile, ShippedExamplesHaveNoProblems) {
  for (const char* path : {"config/minimal.yaml", "config/survival.yaml", "config/combat.yaml",
                           "config/factory.yaml"}) {
    const WorldFile file = LoadWorldFile(path);
    EXPECT_THAT(Complaints(file), IsEmpty());
    EXPECT_TRUE(file.config.has_value());
  }
}

}  // namespace
}  // namespace tickwell::worldfile
