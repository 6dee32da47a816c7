#include "calls/frame_meter.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <span>

#include "engine/hosting.h"

namespace tickwell::calls {

Status FrameMeter::RunFrame(World& world, std::optional<Micros> delta, Transaction* inputs) {
  FrameTimes sample{};
  auto start = now_();
  const auto on_finished = [&](Processor processor) {
    const auto end = now_();
    (processor == Processor::kLod ? sample.lod : sample.regeneration) +=
        end - std::exchange(start, end);
  };
  TICKWELL_ASSIGN_OR_RETURN(latest_,
                            tickwell::RunFrame(world, delta, std::cref(on_finished), inputs));
  samples_[totals_.frames++ % samples_.size()] = sample;
  totals_.times.lod += sample.lod;
  totals_.times.regeneration += sample.regeneration;
  totals_.chunks_due += latest_.chunks_due;
  totals_.chunks_skipped += latest_.chunks_skipped;
  if (on_frame_) on_frame_(sample);
  return {};
}

v1::FrameTimings FrameMeter::Report() const {
  const auto samples =
      std::span(samples_).first(std::min<std::size_t>(totals_.frames, samples_.size()));
  FrameTimes total;
  std::chrono::nanoseconds longest{};
  for (const FrameTimes& sample : samples) {
    total.lod += sample.lod;
    total.regeneration += sample.regeneration;
    longest = std::max(longest, sample.lod + sample.regeneration);
  }

  using google::protobuf::util::TimeUtil;
  const auto mean = [&](std::chrono::nanoseconds sum) {
    return TimeUtil::NanosecondsToDuration(samples.empty() ? 0 : sum.count() / std::ssize(samples));
  };
  v1::FrameTimings timings;
  timings.set_frames(static_cast<std::uint32_t>(samples.size()));
  *timings.mutable_mean() = mean(total.lod + total.regeneration);
  *timings.mutable_max() = TimeUtil::NanosecondsToDuration(longest.count());
  *timings.mutable_mean_lod() = mean(total.lod);
  *timings.mutable_mean_regeneration() = mean(total.regeneration);
  timings.set_overruns(totals_.overruns);
  timings.set_chunks_due(static_cast<std::uint32_t>(latest_.chunks_due));
  timings.set_chunks_skipped(static_cast<std::uint32_t>(latest_.chunks_skipped));
  return timings;
}

void FrameMeter::ListFrames(v1::FrameTimings& timings) const {
  using Seconds = std::chrono::duration<float>;
  const std::uint64_t kept = std::min<std::uint64_t>(totals_.frames, samples_.size());
  for (std::uint64_t frame = totals_.frames - kept; frame < totals_.frames; ++frame) {
    const FrameTimes& sample = samples_[frame % samples_.size()];
    timings.add_lod_seconds(Seconds(sample.lod).count());
    timings.add_regeneration_seconds(Seconds(sample.regeneration).count());
  }
}

}  // namespace tickwell::calls
