#include "host/request_memory.h"

#include <xxhash.h>

#include "engine/limits.h"
#include "engine/names.h"
#include "wire/values.h"

namespace tickwell::host {
namespace {

std::uint64_t Fingerprint(const google::protobuf::Message& request) {
  const std::string bytes = request.GetTypeName() + wire::SerializeInOrder(request);
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

std::optional<Status> RequestMemory::Recall(const std::string& id,
                                            const google::protobuf::Message& request,
                                            google::protobuf::Message& response) const {
  if (id.size() > kMaxNameBytes) {
    return InvalidArgument("request_id: it is {} bytes long; shorten it to {}", id.size(),
                           kMaxNameBytes);
  }
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return std::nullopt;
  const Entry& first = *found->second;
  if (first.fingerprint != Fingerprint(request)) {
    return InvalidArgument(
        "request_id: {} was that of a different request; give each change its own", Quoted(id));
  }
  response.ParseFromString(first.reply);
  return first.outcome;
}

void RequestMemory::Remember(const std::string& id, const google::protobuf::Message& request,
                             const Status& outcome, const google::protobuf::Message& response) {
  // A step that was cancelled has run some of its frames.
  if (id.empty() || (!outcome.ok() && outcome.code() != StatusCode::kCancelled)) return;
  const Entry& entry =
      entries_.emplace_back(Entry{id, Fingerprint(request), outcome, response.SerializeAsString()});
  by_id_.emplace(entry.id, &entry);
  reply_bytes_ += entry.reply.size();
  while (entries_.size() > kMostRequests || reply_bytes_ > kMostReplyBytes) {
    reply_bytes_ -= entries_.front().reply.size();
    by_id_.erase(entries_.front().id);
    entries_.pop_front();
  }
}

}  // namespace tickwell::host
