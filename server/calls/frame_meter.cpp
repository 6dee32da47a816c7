#include "calls/frame_meter.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <span>

#include "engine/step.h"

namespace tickwell::calls {

void FrameMeter::RunFrame(World& world, std::optional<Micros> delta) {
  Sample& sample = samples_[frames_++ % samples_.size()];
  const auto start = now_();
  const auto on_finished = [&](Processor processor) {
    (processor == Processor::kLod ? sample.lod : sample.whole) = now_() - start;
  };
  latest_ = tickwell::RunFrame(world, delta, std::cref(on_finished));
}

v1::FrameTimings FrameMeter::Report() const {
  const auto samples = std::span(samples_).first(std::min(frames_, samples_.size()));
  Sample total;
  std::chrono::nanoseconds longest{};
  for (const Sample& sample : samples) {
    total.lod += sample.lod;
    total.whole += sample.whole;
    longest = std::max(longest, sample.whole);
  }

  using google::protobuf::util::TimeUtil;
  const auto mean = [&](std::chrono::nanoseconds sum) {
    return TimeUtil::NanosecondsToDuration(samples.empty() ? 0 : sum.count() / std::ssize(samples));
  };
  v1::FrameTimings timings;
  timings.set_frames(static_cast<std::uint32_t>(samples.size()));
  *timings.mutable_mean() = mean(total.whole);
  *timings.mutable_max() = TimeUtil::NanosecondsToDuration(longest.count());
  *timings.mutable_mean_lod() = mean(total.lod);
  *timings.mutable_mean_regeneration() = mean(total.whole - total.lod);
  timings.set_overruns(overruns_);
  timings.set_chunks_due(static_cast<std::uint32_t>(latest_.chunks_due));
  timings.set_chunks_skipped(static_cast<std::uint32_t>(latest_.chunks_skipped));
  return timings;
}

}  // namespace tickwell::calls
