// Each mistake in an effect is reported where it stands, and doing as the message says mends it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "worldfile/world_file.h"

namespace tickwell::worldfile {
namespace {

struct Mistake {
  std::string line;    // The last of the file.
  std::string at;      // The key or item that the message is about.
  std::string advice;  // Some of the message.
  std::string mended;
};

// It is open for more keys of the entity config, or of the world.
constexpr const char* kStart = R"(schemas:
  vital: {attributes: [{name: Health, max_attribute: MaxHealth}, {name: MaxHealth}]}
  combat: {attributes: [{name: Armor, max_attribute: MaxHealth}]}
  support: {attributes: [{name: Ore}, {name: Bars}, {name: Coins}]}
regeneration_profiles:
  - {id: p, rules: [{target: Health, constant_rate: 1}, {target: Ore, constant_rate: 1},
                    {target: Coins, constant_rate: 1, tick_interval: 1s}]}
entity_configs:
  - name: e
    attributes: {}
    regeneration: {profile: p}
)";

std::string Effect(const std::string& keys) { return "effects: [{name: x, " + keys + "}]"; }
std::string Threshold(const std::string& keys) {
  return "    thresholds: [{name: t, " + keys + "}]";
}

std::vector<Mistake> Mistakes() {
  const std::string pulse = "every: 1s, add: [{attribute: Bars, amount: 1}]";
  const std::string buff = "modifiers: [{target: MaxHealth, value_bonus: 5}]";
  const std::string smelt = Effect(pulse + ", while: [{attribute: Ore, at_least: 1}]");
  return {
      {Effect("stacking: queue"), "stacking", "add a `duration`",
       Effect("stacking: queue, duration: 1s")},
      {Effect("stacking: strongest, max_strength: 2"), "max_strength", "`max_instances`",
       Effect("stacking: strongest, max_instances: 2")},
      {Effect("stacking: independent, max_instances: 0"), "max_instances", "1 or more",
       Effect("stacking: independent, max_instances: 1")},
      {Effect("stacking: independent, max_instances: 1025"), "max_instances", "1024",
       Effect("stacking: independent, max_instances: 1024")},
      {Effect("max_instances: 3"), "max_instances", "remove it", Effect("")},
      {Effect("keep_progress: true"), "keep_progress", "remove it", Effect("")},
      {Effect("add: [{attribute: Bars, amount: 1}]"), "add:", "`every`", Effect(pulse)},
      {Effect("every: 1s"), "every", "`add`", Effect(pulse)},
      {Effect("every: 999us, add: [{attribute: Bars, amount: 1}]"), "every", "1ms",
       Effect("every: 1ms, add: [{attribute: Bars, amount: 1}]")},
      {Effect("every: 1s, add: [{attribute: Barz, amount: 1}]"), "attribute", "`Bars`",
       Effect(pulse)},
      {Effect("every: 1s, add: [{attribute: Bars, amount: 0}]"), "amount", "how much",
       Effect(pulse)},
      {Effect("duration: 0.5s, " + pulse), "every", "never pulses",
       Effect("duration: 1s, " + pulse)},
      {Effect("while: [{lacks_effect: x}]"), "lacks_effect", "`require`", Effect("")},
      {Effect("while: [{has_effect: y}]"), "has_effect", "`x`", Effect("while: [{has_effect: x}]")},
      {Effect("while: [{attribute: Ore, has_effect: x}]"), "has_effect", "entry of its own",
       Effect("while: [{has_effect: x}, {attribute: Ore, above: 0}]")},
      {Effect("while: [{attribute: Bars, above: 1, of: Ore}]"), "of:", "no rule targets",
       Effect("while: [{attribute: Bars, above: 1, of: MaxHealth}]")},
      {Effect("modifiers: [{target: Ore, value_bonus: 5}]"), "value_bonus", "`rate_bonus`",
       Effect("modifiers: [{target: Ore, rate_bonus: 5}]")},
      {Effect("modifiers: [{target: Armor, value_percent: 5}]"), "value_percent", "that maximum",
       Effect(buff)},
      {Effect("modifiers: [{target: Bars, value_bonus: 5, rate_bonus: 1}]"), "value_bonus",
       "remove", Effect("modifiers: [{target: Bars, value_bonus: 5}]")},
      {Effect(buff + ", while: [{attribute: Ore, above: 1}]"), "value_bonus", "`has_effect`",
       Effect(buff + ", while: [{has_effect: x}]")},
      {Effect("modifiers: [{target: MaxHealth, rate_bonus: 5}]"), "modifiers", "`value_bonus`",
       Effect(buff)},
      {Threshold("attribute: Ore, above: 1, " + buff), "value_bonus", "to an effect", Effect(buff)},
      {Threshold("attribute: Ore, above: 1, modifiers: [{target: MaxHealth, rate_bonus: 5}]"),
       "modifiers", "to an effect", Effect(buff)},
      {"    effects: [x]", "x]", "none to choose from", "    effects: [x]\n" + Effect("")},
      {Threshold("attribute: Coins, above: 5, modifiers: [{target: Coins, rate_bonus: -2}]"),
       "modifiers", "cut limit", smelt},
      {"    thresholds: [{name: t, attribute: Ore, above: 5, modifiers: [{target: Health, "
       "rate_bonus: -2}]}, {name: u, attribute: Health, below: 5, modifiers: [{target: Ore, "
       "rate_scale: -1}]}]",
       "modifiers", "use a pulse", smelt},
      {Effect("while: [{attribute: Ore, above: 1}], modifiers: [{target: Ore, rate_bonus: -2}, "
              "{target: Health, rate_bonus: 1}]"),
       "modifiers", "brings `Ore` to rest", smelt}};
}

TEST(Advice, PointsAtTheMistakeAndLeadsToAFileWithoutComplaints) {
  for (const auto& [line, at, advice, mended] : Mistakes()) {
    SCOPED_TRACE(line);
    const WorldFile wrong = ParseWorldFile(kStart + line);
    ASSERT_EQ(wrong.diagnostics.size(), 1);
    // It points to the key's value, unless that is a list.
    std::size_t column = line.find(at);
    if (!at.ends_with(']') && at != "add:" && at != "modifiers")
      column = line.find(": ", column) + 2;
    EXPECT_THAT(wrong.diagnostics[0].ToString("f"),
                testing::AllOf(testing::StartsWith(fmt::format("f:12:{}: ", column + 1)),
                               testing::HasSubstr(advice)));
    EXPECT_EQ(ParseWorldFile(kStart + mended).diagnostics.size(), 0);
  }
}

}  // namespace
}  // namespace tickwell::worldfile
