#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/outcome.h"
#include "cli/output.h"
#include "common/refusals.h"
#include "engine/world.h"
#include "journal/replay/trial.h"
#include "journal/snapshot.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

constexpr std::uint64_t kNoLastTick = std::numeric_limits<std::uint64_t>::max();

// A line on standard error, which a terminal overwrites and a log gets now and then.
class Progress {
 public:
  ~Progress() {
    if (has_shown_ && is_terminal_) std::cerr << "\r\033[K";
  }

  void Show(journal::Player& player) {
    const auto now = std::chrono::steady_clock::now();
    if (now - shown_at_ < std::chrono::milliseconds(is_terminal_ ? 100 : 2'000)) return;
    shown_at_ = now;
    has_shown_ = true;
    std::cerr << fmt::format("replaying: {}{}", Moment(player.state().Header()),
                             is_terminal_ ? "\033[K\r" : "\n");
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  bool has_shown_ = false;
  std::chrono::steady_clock::time_point shown_at_ = std::chrono::steady_clock::now();
};

// Calls `after_change` or `after_frame` after each, and stops at the first wrong hash.
template <typename AfterChange, typename AfterFrame>
Status PlayUntil(journal::Player& player, std::uint64_t last_tick, const AfterChange& after_change,
                 const AfterFrame& after_frame) {
  const World& world = player.state().world;
  if (world.tick() > last_tick)
    return InvalidArgument("--until: the recording starts later, at tick {}", world.tick());
  for (Progress progress; world.tick() < last_tick && player.replayer().mismatch().ok();
       progress.Show(player)) {
    TICKWELL_ASSIGN_OR_RETURN(const bool has_changed, player.PlayChange());
    if (has_changed) {
      after_change();
    } else if (player.replayer().has_frames()) {
      player.PlayFrame();
      after_frame();
    } else if (last_tick == kNoLastTick) {
      break;
    } else {
      return InvalidArgument("--until: the recording ends earlier, at tick {}", world.tick());
    }
  }
  return player.replayer().mismatch();
}

Status SaveIfAsked(const Arguments& arguments, calls::WorldState& state) {
  if (arguments.out.empty()) return {};
  const journal::PartSource image = journal::TakeImage(
      state, journal::Scope::kSimulation, google::protobuf::util::TimeUtil::GetCurrentTime());
  return AsFileError(journal::WriteParts(journal::PosixFileSystem(), arguments.out,
                                         stored::FileKind::kSnapshot, image)
                         .status());
}

Status ListChanges(const std::string& path, std::uint64_t last_tick) {
  auto reader = journal::RecordingReader::Open(journal::PosixFileSystem(), path);
  TICKWELL_RETURN_IF_ERROR(AsFileError(reader.status()));
  while (true) {
    TICKWELL_ASSIGN_OR_RETURN(const auto record, reader->NextChange());
    if (!record || record->tick() >= last_tick) return {};
    PrintJsonLine(*record);
  }
}

Status Verify(const Arguments& arguments, journal::Player& player, std::uint64_t last_tick) {
  calls::WorldState& state = player.state();
  const std::uint64_t first_tick = state.world.tick();
  TICKWELL_RETURN_IF_ERROR(PlayUntil(player, last_tick, [] {}, [] {}));
  TICKWELL_RETURN_IF_ERROR(SaveIfAsked(arguments, state));
  // The starting snapshot's is the first.
  const std::uint64_t hashes = player.replayer().hashes_checked() + 1;
  const std::uint64_t hash = StateHash(state.world);
  PrintResult(arguments.format,
              fmt::format("replayed from tick {} to {}, hash {}; {} reproduced{}", first_tick,
                          Moment(state.Header()), hash, CountOf(hashes, "hash", "hashes"),
                          arguments.out.empty() ? "" : "; saved " + arguments.out),
              {{"first_tick", "tick", "time", "hash", "hashes_reproduced"},
               {{first_tick, state.world.tick(), state.Header().time(), hash, hashes}}});
  if (const auto since = player.replayer().UncheckedSince())
    std::cerr << fmt::format("(there was no hash to check after that of tick {})\n", *since);
  return {};
}

Status TryConfig(const Arguments& arguments, journal::Player& player, std::uint64_t last_tick) {
  TICKWELL_ASSIGN_OR_RETURN(const v1::WorldConfig config, LoadConfig(arguments.config_file));
  TICKWELL_ASSIGN_OR_RETURN(const auto copy, OpenPlayer(arguments.file));
  TICKWELL_ASSIGN_OR_RETURN(journal::Trial trial,
                            journal::Trial::Begin(std::move(copy->state()), config));
  Outcome recorded;
  Outcome tried;
  const auto count_events = [&] {
    recorded.CountEvents(player.state().log);
    tried.CountEvents(trial.state().log);
  };
  const auto after_change = [&] {
    if (calls::IsRewind(player.replayer().record())) {
      trial.TakeSchedule(player.state().schedule);
      recorded.SkipEvents(player.state().log);
      return;
    }
    if (player.replayer().record().has_update_config())
      std::cerr << fmt::format("(the trial leaves out the reload after tick {})\n",
                               player.state().world.tick());
    trial.TryChange(player.replayer().record());
    count_events();
  };
  const auto after_frame = [&] {
    trial.RunFrameUntil(player.state().world.time());
    count_events();
  };
  TICKWELL_RETURN_IF_ERROR(PlayUntil(player, last_tick, after_change, after_frame));
  TICKWELL_RETURN_IF_ERROR(SaveIfAsked(arguments, trial.state()));

  recorded.MeasureEnd(player.state().world);
  tried.MeasureEnd(trial.state().world);
  const Table table = Outcome::SideBySide(recorded, tried);
  PrintResult(
      arguments.format,
      fmt::format("reran to {} under {}; {}", Moment(trial.state().Header()), arguments.config_file,
                  table.rows.empty() ? "no count or mean differs" : "these differ:"),
      table);
  if (arguments.format == Format::kTable && !table.rows.empty()) PrintAligned(table, std::cout);
  if (trial.refusals() > 0) {
    std::cerr << fmt::format("({} refused under that config, first {})\n",
                             CountOf(trial.refusals(), "change was", "changes were"),
                             trial.first_refusal().message());
  }
  return {};
}

}  // namespace

Status Replay(const Context& context) {
  const Arguments& arguments = context.arguments;
  std::uint64_t last_tick = kNoLastTick;
  if (!arguments.tick.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(last_tick, ParseTick("--until", arguments.tick));
  }
  if (arguments.list_commands) return ListChanges(arguments.file, last_tick);
  if (!arguments.out.empty()) TICKWELL_RETURN_IF_ERROR(CheckOutput(arguments.out));
  if (std::error_code ignored; std::filesystem::equivalent(arguments.file, arguments.out, ignored))
    return InvalidArgument("--out: {} is the recording itself; name another file", arguments.out);
  TICKWELL_ASSIGN_OR_RETURN(const auto player, OpenPlayer(arguments.file));
  return arguments.config_file.empty() ? Verify(arguments, *player, last_tick)
                                       : TryConfig(arguments, *player, last_tick);
}

}  // namespace tickwell::cli
