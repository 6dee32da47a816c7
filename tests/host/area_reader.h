#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "host/area_stream.h"
#include "host/test_host.h"
#include "tickwell/area_mirror.h"

namespace tickwell::host {

// A client of WatchArea or WatchAreas that reads only when it is told to.
template <typename Message>
class BasicAreaReader {
 public:
  BasicAreaReader(TestHost& server, const v1::WatchAreaRequest& request)
      : server_(server), stream_(Must(server.host_.WatchArea(request))) {}
  BasicAreaReader(TestHost& server, const v1::WatchAreasRequest& request)
      : server_(server), stream_(Must(server.host_.WatchAreas(request))) {}
  BasicAreaReader(const BasicAreaReader&) = delete;
  ~BasicAreaReader() {
    stream_->Cancel();
    server_.RunUntilIdle();
  }

  // All messages that are ready. It leaves a read waiting, unless it is to `pause` afterwards.
  std::vector<Message> Read(bool pause = false) {
    std::vector<Message> messages;
    while (end.ok()) {
      if (!std::exchange(is_waiting_, true)) stream_->Next(message_, TestHost::Into(outcome_));
      server_.RunUntilIdle();
      if (!outcome_) break;
      is_waiting_ = false;
      end = *std::exchange(outcome_, std::nullopt);
      if (end.ok()) mirror.Apply(messages.emplace_back(message_));
      if (pause && EntitiesOf(message_).complete()) break;
    }
    return messages;
  }

  AreaMirror mirror;
  Status end;

 private:
  static const v1::WatchAreaResponse& EntitiesOf(const v1::WatchAreaResponse& own) { return own; }
  static const v1::WatchAreaResponse& EntitiesOf(const v1::WatchAreasResponse& own) {
    return own.entities();
  }

  TestHost& server_;
  std::shared_ptr<AreaStream> stream_;
  Message message_;
  std::optional<Status> outcome_;
  bool is_waiting_ = false;
};

using AreaReader = BasicAreaReader<v1::WatchAreaResponse>;
using AreasReader = BasicAreaReader<v1::WatchAreasResponse>;

}  // namespace tickwell::host
