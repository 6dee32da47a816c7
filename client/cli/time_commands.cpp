#include <fmt/format.h>

#include <cstdint>
#include <iostream>
#include <string>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "common/refusals.h"
#include "common/text.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

template <typename Response>
void WarnOfStep(const Response& reply) {
  WarnIfOutOfCuts(reply.updates_out_of_cuts());
  for (const v1::Event& refusal : reply.refusals()) {
    std::cerr << fmt::format("warning: {} was refused for tick {}: {}\n", Quoted(refusal.key()),
                             refusal.tick() + 1, refusal.reason());
  }
}

}  // namespace

Status Step(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::StepRequest>();
  TICKWELL_ASSIGN_OR_RETURN(const std::uint32_t frames, ParseCount("--frames", arguments.count));
  request.set_frames(frames);
  request.set_with_hash(arguments.hash);
  if (!arguments.delta.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(*request.mutable_delta(),
                              ForOption("--delta", worldfile::ParseDuration(arguments.delta)));
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Step(request));
  WarnOfStep(reply);
  if (arguments.hash && arguments.format == Format::kCsv) {
    Print(arguments.format, reply, "", HashTable(reply.header(), reply.hash()));
    return {};
  }
  const std::string hash = arguments.hash ? fmt::format(", hash {}", reply.hash()) : "";
  PrintEvents(arguments, reply, "stepped to " + Moment(reply.header()) + hash, reply.events(),
              reply.event_count());
  return {};
}

Status FastForward(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::FastForwardRequest>();
  TICKWELL_ASSIGN_OR_RETURN(*request.mutable_duration(),
                            ForOption("duration", worldfile::ParseDuration(arguments.duration)));
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.FastForward(request));
  WarnOfStep(reply);
  PrintEvents(arguments, reply, "fast-forwarded to " + Moment(reply.header()), reply.events(),
              reply.event_count());
  return {};
}

Status Pause(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(const auto reply,
                            context.client.Pause(context.NewRequest<v1::PauseRequest>()));
  PrintDone(context.arguments.format, reply, reply.header(), "paused at " + Moment(reply.header()));
  return {};
}

Status Resume(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(const auto reply,
                            context.client.Resume(context.NewRequest<v1::ResumeRequest>()));
  PrintDone(context.arguments.format, reply, reply.header(),
            "resumed at " + Moment(reply.header()));
  return {};
}

Status SetClock(const Context& context) {
  const Arguments& arguments = context.arguments;
  if (arguments.name.empty() && arguments.scale.empty()) {
    return InvalidArgument("say what to change: `manual`, `realtime` or --scale");
  }
  auto request = context.NewRequest<v1::SetClockRequest>();
  if (!arguments.name.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(const int clock,
                              worldfile::ParseEnum(arguments.name, *v1::Clock_descriptor()));
    request.set_clock(static_cast<v1::Clock>(clock));
  }
  if (!arguments.scale.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(const double scale,
                              ForOption("--scale", worldfile::ParseNumber(arguments.scale)));
    request.set_time_scale(scale);
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.SetClock(request));
  PrintDone(arguments.format, reply, reply.header(), "set the clock at " + Moment(reply.header()));
  return {};
}

Status Rewind(const Context& context) {
  auto request = context.NewRequest<v1::RewindRequest>();
  TICKWELL_ASSIGN_OR_RETURN(const std::uint64_t tick, ParseTick("tick", context.arguments.tick));
  request.set_tick(tick);
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, context.client.Rewind(request));
  PrintDone(context.arguments.format, reply, reply.header(),
            "rewound to " + Moment(reply.header()));
  return {};
}

Status ListScheduled(const Context& context) {
  auto request = context.NewRequest<v1::ListScheduledRequest>();
  v1::ListScheduledResponse all;
  do {
    TICKWELL_ASSIGN_OR_RETURN(const auto page, context.client.ListScheduled(request));
    *all.mutable_header() = page.header();
    all.mutable_scheduled()->MergeFrom(page.scheduled());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  Table table{{"tick", "key", "commands"}};
  for (const v1::ScheduleRequest& waiting : all.scheduled()) {
    table.rows.push_back(
        {waiting.tick(), waiting.key(), static_cast<std::uint64_t>(waiting.commands_size())});
  }
  Print(context.arguments.format, all, table.rows.empty() ? "nothing is scheduled" : "", table);
  return {};
}

}  // namespace tickwell::cli
