#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/status.h"

namespace tickwell::host {

// The replies to the latest changes that carried a request id, so that a retry applies nothing.
class RequestMemory {
 public:
  static constexpr std::size_t kMostRequests = 65'536;
  static constexpr std::size_t kMostReplyBytes = std::size_t{64} << 20;

  // Nothing if the request is new, or has no id. For a repeat, the first outcome, with the first
  // reply in `response`. A refusal if the id is unusable, or was that of another request.
  std::optional<Status> Recall(const std::string& id, const google::protobuf::Message& request,
                               google::protobuf::Message& response) const;

  // Keeps the outcome of a new request, if that has an id and changed anything. A refused request
  // is judged afresh when it comes again.
  void Remember(const std::string& id, const google::protobuf::Message& request,
                const Status& outcome, const google::protobuf::Message& response);

 private:
  struct Entry {
    std::string id;
    std::uint64_t fingerprint = 0;
    Status outcome;
    std::string reply;
  };

  std::deque<Entry> entries_;  // Oldest first.
  std::unordered_map<std::string_view, const Entry*> by_id_;
  std::size_t reply_bytes_ = 0;
};

}  // namespace tickwell::host
