#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tickwell::cli {

enum class Format : std::uint8_t { kTable, kJson, kCsv };

// The command line as typed. An empty text was not given. Each command reads its own fields.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is only one.
struct Arguments {
  std::string command;
  std::string server = "127.0.0.1:7420";
  std::string world;
  std::string timeout = "1m";
  std::string request_id;
  Format format = Format::kTable;

  std::string token;
  std::string token_file;
  bool tls = false;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;

  std::string file;
  std::string name;              // Of an entity config, a viewer, a tier or a clock.
  std::vector<std::string> ids;  // Or keys, where they can't be taken for ids.
  std::vector<std::string> keys;
  bool skip_missing = false;
  std::vector<std::string> set;
  std::vector<std::string> add;
  std::string position;
  std::string count;
  std::string seed;
  std::string delta;
  std::string scale;
  bool hash = false;
  bool remove = false;
  bool overwrites = false;
  bool projected = false;

  std::vector<std::string> waypoints;
  std::string speed;
  bool loops = false;
  bool is_relative = false;
  std::string followed;

  std::vector<std::string> attributes;
  std::vector<std::string> where;
  std::vector<std::string> entity_configs;
  std::vector<std::string> tiers;
  std::string radius;
  std::string leave_radius;
  bool shows_everyone = false;
  bool with_effects = false;
  bool with_thresholds = false;
  bool selects_all = false;
  std::string order_by;
  bool descending = false;
  bool with_positions = false;
  bool with_tiers = false;
  bool ids_only = false;
  bool summary = false;
  bool with_keys = false;

  std::vector<std::string> effects;
  std::vector<std::string> removed_effects;
  std::vector<std::string> removed_sources;
  std::vector<std::string> reduced_strengths;
  std::vector<std::string> reduced_instances;
  std::vector<std::string> require;
  std::string source;
  std::string strength;
  std::string duration;

  std::vector<std::string> types;
  std::vector<std::string> thresholds;
  std::string cursor;
  bool with_state = false;
  bool allows_gaps = false;

  bool dry_run = false;
  bool accept_loss = false;
  bool accept_clamping = false;

  std::string other_file;
  std::string out;
  std::string config_file;
  std::string clock;
  std::string tick;
  std::string node;
  bool follow = false;
  bool from_now = false;
  bool list_commands = false;
  bool repair = false;
  bool strict = false;
  std::vector<std::string> files;
};

// Returns the code to exit with if there is no command to run, having printed the help or an error.
std::optional<int> ParseArguments(int argc, const char* const* argv, Arguments& arguments);

}  // namespace tickwell::cli
