#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <stop_token>
#include <string>
#include <system_error>
#include <thread>
#include <utility>

#include "cli/client_options.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/interrupts.h"
#include "cli/output.h"
#include "common/refusals.h"
#include "journal/files/new_file.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

// Writes a stream's pieces to a file, which gets its name only when it is whole.
class PieceWriter {
 public:
  static Result<PieceWriter> Open(const std::string& path) {
    TICKWELL_ASSIGN_OR_RETURN(journal::NewFile file, CreateOutput(path));
    return PieceWriter(std::move(file));
  }

  // Returns whether to go on.
  bool Write(const v1::FilePiece& piece) {
    unended_ += piece.data();
    if (may_end() && piece.ending().empty() && !piece.is_last()) return true;
    failure_ = file_.Append(std::exchange(unended_, {}));
    last_ = piece;
    return failure_.ok();
  }

  bool may_end() const { return last_.is_last() || !last_.ending().empty(); }

  // Keeps the file, up to the last point where it may end. Returns a row about it.
  Result<Table> Commit(const std::string& path) {
    TICKWELL_RETURN_IF_ERROR(failure_);
    if (!may_end()) return InvalidArgument("it was stopped too early, so nothing was saved");
    TICKWELL_RETURN_IF_ERROR(file_.Append(last_.ending()));
    TICKWELL_RETURN_IF_ERROR(file_.Commit());
    return Table{{"file", "first_tick", "last_tick", "bytes"},
                 {{path, last_.first_tick(), last_.last_tick(), file_.size()}}};
  }

  const v1::FilePiece& last() const { return last_; }

 private:
  explicit PieceWriter(journal::NewFile file) : file_(std::move(file)) {}

  journal::NewFile file_;
  std::string unended_;  // What has come since the file could last end.
  v1::FilePiece last_;
  Status failure_;
};

// How far a recording has come, for another thread to see.
struct Written {
  std::atomic<std::uint64_t> sequence = 0;
  std::atomic<std::uint64_t> tick = 0;

  bool IsBefore(const v1::ResponseHeader& header) const {
    return sequence < header.sequence() || tick < header.tick();
  }
};

// So that a recording has every change that was acknowledged before it was interrupted. A long step
// is not waited for.
void AwaitThePresent(const Context& context, const Written& written) {
  constexpr std::chrono::seconds kMaxWait(2);
  Result<ClientOptions> options = ClientOptionsOf(context.arguments);
  if (!options.ok()) return;
  options->timeout = kMaxWait;
  options->retry_for = {};
  const Client client(*options);
  const auto world = client.GetWorld(context.NewRequest<v1::GetWorldRequest>());
  const auto deadline = std::chrono::steady_clock::now() + kMaxWait;
  while (world.ok() && written.IsBefore(world->header()) &&
         std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

Result<v1::Clock> ParseClockOption(const std::string& text) {
  if (text.empty()) return v1::CLOCK_UNSPECIFIED;
  TICKWELL_ASSIGN_OR_RETURN(
      const int clock, ForOption("--clock", worldfile::ParseEnum(text, *v1::Clock_descriptor())));
  return static_cast<v1::Clock>(clock);
}

template <typename Response>
void PrintCopy(const Arguments& arguments, const Response& reply, const std::string& deed) {
  Print(arguments.format, reply,
        fmt::format("{} at {}, hash {}", deed, Moment(reply.header()), reply.hash()),
        arguments.format == Format::kCsv ? HashTable(reply.header(), reply.hash()) : Table());
}

}  // namespace

Status Snapshot(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(const auto request, context.NewRequestAtTick<v1::SnapshotRequest>());
  const Interrupts interrupts;
  TICKWELL_ASSIGN_OR_RETURN(PieceWriter file, PieceWriter::Open(arguments.out));
  TICKWELL_RETURN_IF_ERROR(context.client.Snapshot(request, [&](const v1::FilePiece& piece) {
    return file.Write(piece) && !interrupts.token().stop_requested();
  }));
  TICKWELL_ASSIGN_OR_RETURN(const Table table, file.Commit(arguments.out));
  PrintResult(arguments.format,
              fmt::format("saved world {} at tick {} to {}", WorldName(arguments),
                          file.last().last_tick(), arguments.out),
              table);
  return {};
}

Status Record(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::RecordRequest>();
  request.set_follow(arguments.follow);
  request.set_from_now(arguments.from_now);
  TICKWELL_ASSIGN_OR_RETURN(const std::uint32_t interval,
                            ParseCount("--hash-interval", arguments.count));
  request.set_hash_interval(interval);

  const Interrupts interrupts;
  TICKWELL_ASSIGN_OR_RETURN(PieceWriter file, PieceWriter::Open(arguments.out));
  Written written;
  std::stop_source stop;
  const std::stop_callback on_interrupt(interrupts.token(), [&] {
    if (arguments.follow) AwaitThePresent(context, written);
    stop.request_stop();
  });
  const auto write = [&](const v1::FilePiece& piece) {
    if (arguments.follow && !file.may_end() && !piece.ending().empty())
      std::cerr << "recording from tick " << piece.first_tick() << "; Ctrl-C ends it\n";
    const bool goes_on = file.Write(piece);
    written.sequence = file.last().last_sequence();
    written.tick = file.last().last_tick();
    return goes_on;
  };
  Status outcome = context.client.Record(request, write, stop.get_token());
  // What was recorded before a server went away is worth keeping.
  if (!file.may_end()) TICKWELL_RETURN_IF_ERROR(outcome);
  TICKWELL_ASSIGN_OR_RETURN(const Table table, file.Commit(arguments.out));
  const v1::FilePiece& last = file.last();
  PrintResult(arguments.format,
              fmt::format("recorded ticks {} to {} of world {} to {}", last.first_tick(),
                          last.last_tick(), WorldName(arguments), arguments.out),
              table);
  if (!arguments.follow && last.first_tick() == last.last_tick() && last.last_tick() > 0)
    std::cerr << "(this world has no journal from before that tick)\n";
  if (outcome.code() != StatusCode::kUnavailable) return outcome;
  return {outcome.code(), "the recording ends there, since the server has gone"};
}

Status Restore(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::RestoreRequest>();
  TICKWELL_ASSIGN_OR_RETURN(const v1::Clock clock, ParseClockOption(arguments.clock));
  request.set_clock(clock);
  std::ifstream file(arguments.file, std::ios::binary);
  if (file.peek(); file.fail())
    return InvalidArgument("cannot read {}: {}", arguments.file,
                           std::generic_category().message(errno));
  file.clear();
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Restore(request, file));
  PrintCopy(arguments, reply, "restored world " + WorldName(arguments));
  return {};
}

Status Fork(const Context& context) {
  const Arguments& arguments = context.arguments;
  TICKWELL_ASSIGN_OR_RETURN(auto request, context.NewRequestAtTick<v1::ForkWorldRequest>());
  request.set_new_world(arguments.name);
  TICKWELL_ASSIGN_OR_RETURN(const v1::Clock clock, ParseClockOption(arguments.clock));
  request.set_clock(clock);
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.ForkWorld(request));
  PrintCopy(arguments, reply,
            fmt::format("forked world {} as {}", WorldName(arguments), arguments.name));
  return {};
}

}  // namespace tickwell::cli
