#pragma once

#include <google/protobuf/message.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/status.h"
#include "tickwell/v1/stored.pb.h"

namespace tickwell::calls {

// The replies to the latest changes that carried a request id, so that a retry applies nothing.
//
// An id's age counts from when this process first held it. So no date is stored, a wrong system
// clock does no harm, and a restart only makes it last longer.
//
// A client that counts its ids in lanes (see service.proto) sends a batch only when it has stopped
// retrying the one before. So the latest batch of a lane stands for the whole range of ids below
// it, and memory follows the number of lanes and not the rate of calls.
class IdempotencyCache {
 public:
  using Entry = std::shared_ptr<const v1::RememberedRequest>;
  using Time = std::chrono::steady_clock::time_point;

  static constexpr std::chrono::minutes kDefaultLifetime{5};
  // Within these bounds, ids are kept past their lifetime too.
  static constexpr std::size_t kKeptRequests = 65'536;
  static constexpr std::size_t kKeptReplyBytes = std::size_t{64} << 20;

  // Nothing if the request is new, or has no id. For a repeat, the first outcome, with the first
  // reply in `response`. A refusal if the id is unusable, or was that of another request.
  std::optional<Status> Recall(const std::string& id, const google::protobuf::Message& request,
                               google::protobuf::Message& response) const;

  bool Contains(const std::string& id) const { return by_id_.contains(id); }

  // Keeps the outcome of a new request that has an id: OK, or the cancellation of a step. A refused
  // request is not kept, but judged afresh when it comes again.
  void Remember(const std::string& id, const google::protobuf::Message& request,
                const Status& outcome, const google::protobuf::Message& response);

  // What Remember would keep.
  static v1::RememberedRequest EntryFor(const std::string& id,
                                        const google::protobuf::Message& request,
                                        const Status& outcome,
                                        const google::protobuf::Message& response);

  // Starts the lifetime of the ids that are new, and forgets those that need not be kept. Returns
  // when it can forget more, if it is past its bounds.
  std::optional<Time> Expire(Time now, std::chrono::microseconds lifetime);

  // Whether young ids keep it past its bounds, so that only the limit on memory holds it back.
  bool is_crowded() const {
    return entries_.size() > kKeptRequests || reply_bytes_ - optional_bytes_ > kKeptReplyBytes;
  }

  // For a snapshot, which reads the entries on another thread. Oldest first.
  std::deque<Entry> Entries() const;
  std::size_t size() const { return entries_.size(); }
  const v1::RememberedRequest& newest() const { return *entries_.rbegin()->second; }
  std::size_t bytes() const { return entries_.size() * kBytesOfEntry + reply_bytes_; }
  // It takes the place of any with the same id.
  void Add(v1::RememberedRequest entry);

  static constexpr std::size_t kBytesOfEntry = 448;

 private:
  // Entries are numbered as they are added. Those below `end` have lived long enough at `time`.
  struct Expiry {
    Time time;
    std::uint64_t end = 0;
  };

  // The entries of a lane's latest batch.
  struct Lane {
    std::uint64_t batch = 0;
    std::vector<std::uint64_t> numbers;
  };

  bool IsPastBounds() const {
    return entries_.size() > kKeptRequests || reply_bytes_ > kKeptReplyBytes;
  }
  Status CheckNotSuperseded(const std::string& id) const;
  void AddToLane(const std::string& id, std::uint64_t number);
  void Insert(std::uint64_t number, v1::RememberedRequest entry);
  void Erase(std::uint64_t number);
  void DropOldestReply();
  void ForgetOldest();

  std::map<std::uint64_t, Entry> entries_;  // By number.
  std::uint64_t next_number_ = 0;
  // A key points into its entry.
  std::unordered_map<std::string_view, std::map<std::uint64_t, Entry>::iterator> by_id_;
  std::map<std::string, Lane, std::less<>> lanes_;
  std::size_t reply_bytes_ = 0;

  std::set<std::uint64_t> optional_replies_;
  std::size_t optional_bytes_ = 0;

  std::deque<Expiry> expiries_;
  std::uint64_t expired_end_ = 0;
};

// Whether it has the form that the client libraries count their ids in.
bool IsCountedId(std::string_view id);

// Whether the reply to the request will hold the only copy of some entities.
bool ExportsAndDespawns(const google::protobuf::Message& request);

// XXH3 of the message's type and content.
std::uint64_t Fingerprint(const google::protobuf::Message& message);

}  // namespace tickwell::calls
