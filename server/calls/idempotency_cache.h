#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::calls {

// The replies to the latest changes that carried a request id, so that a retry applies nothing.
class IdempotencyCache {
 public:
  using Entries = std::deque<std::shared_ptr<const v1::RememberedRequest>>;

  static constexpr std::size_t kMostRequests = 65'536;
  static constexpr std::size_t kMostReplyBytes = std::size_t{64} << 20;

  // Nothing if the request is new, or has no id. For a repeat, the first outcome, with the first
  // reply in `response`. A refusal if the id is unusable, or was that of another request.
  std::optional<Status> Recall(const std::string& id, const google::protobuf::Message& request,
                               google::protobuf::Message& response) const;

  // Keeps the outcome of a new request that has an id: OK, or the cancellation of a step. A refused
  // request is not kept, but judged afresh when it comes again.
  void Remember(const std::string& id, const google::protobuf::Message& request,
                const Status& outcome, const google::protobuf::Message& response);

  // What Remember would keep.
  static v1::RememberedRequest EntryFor(const std::string& id,
                                        const google::protobuf::Message& request,
                                        const Status& outcome,
                                        const google::protobuf::Message& response);

  // For a snapshot, which reads the entries on another thread. Oldest first.
  const Entries& entries() const { return entries_; }
  std::size_t bytes() const;
  void Add(v1::RememberedRequest entry);

 private:
  Entries entries_;
  std::unordered_map<std::string_view, const v1::RememberedRequest*> by_id_;
  std::size_t reply_bytes_ = 0;
};

}  // namespace tickwell::calls
