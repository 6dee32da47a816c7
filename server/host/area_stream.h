#pragma once

#include <cstdint>
#include <list>
#include <memory>

#include "calls/limits.h"
#include "host/area_index.h"
#include "host/context.h"
#include "host/listing.h"
#include "host/pull_stream.h"
#include "tickwell/v1/area.pb.h"

namespace tickwell::host {

// One call of WatchArea or WatchAreas. Its messages have the type of that call's.
class AreaStream final : public PullStream {
 public:
  template <typename Request>
  AreaStream(std::shared_ptr<HostedWorld> world, const Request& request, const Context& context);

 private:
  Result<Interval> Begin(const calls::WorldState& state) override;
  Result<bool> FillMessage(const calls::WorldState& state, bool even_without_news,
                           Message& response) override;
  bool MayHaveNews() const override { return subscription_->has_news || !unsent_.empty(); }
  Status DescribeNews(const calls::WorldState& state, bool even_without_news);
  Status FollowConfig(const calls::WorldState& state);
  Result<const AreaUpdate*> Update();

  const AreaSpec spec_;
  const Result<Interval> longest_silence_;
  const Result<Interval> interval_;
  const calls::Limits limits_;
  calls::Reservation memory_;
  std::shared_ptr<WatchPosition> listed_;  // Counts it among the world's watchers.
  AreaIndex::Handle subscription_;
  std::uint64_t config_sequence_ = 0;
  WallTime not_before_;
  bool is_first_message_ = true;
  double sent_time_scale_ = 0;
  std::list<v1::WatchAreasResponse> unsent_;  // An update may take several messages.
};

}  // namespace tickwell::host
