#include "calls/idempotency_cache.h"

#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"
#include "engine/types.h"
#include "wire/values.h"

namespace tickwell::calls {
namespace {

constexpr std::size_t kBulkyReplyBytes = 4 << 10;

struct CountedId {
  std::string_view lane;
  std::uint64_t batch = 0;
};

// Nothing unless it has the form `~LANE.BATCH.INDEX`.
std::optional<CountedId> ParseCountedId(std::string_view id) {
  constexpr std::size_t kLaneEnd = 25;
  if (!id.starts_with('~') || id.find_first_not_of("0123456789abcdef", 1) != kLaneEnd ||
      id[kLaneEnd] != '.')
    return std::nullopt;
  CountedId counted{id.substr(0, kLaneEnd)};
  const char* const end = id.data() + id.size();
  const auto [rest, error] = std::from_chars(id.data() + kLaneEnd + 1, end, counted.batch);
  return wire::If(error == std::errc() && rest != end && *rest == '.', counted);
}

}  // namespace

bool IsCountedId(std::string_view id) { return ParseCountedId(id).has_value(); }

bool ExportsAndDespawns(const google::protobuf::Message& request) {
  if (const auto* batch = dynamic_cast<const v1::ApplyRequest*>(&request)) {
    return std::ranges::any_of(batch->commands(), [](const v1::Command& command) {
      return command.export_entities().despawn();
    });
  }
  const auto* exporting = dynamic_cast<const v1::ExportEntitiesRequest*>(&request);
  return exporting != nullptr && exporting->despawn();
}

std::uint64_t Fingerprint(const google::protobuf::Message& message) {
  const std::string bytes = std::string(message.GetTypeName()) + wire::SerializeInOrder(message);
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::optional<Status> IdempotencyCache::Recall(const std::string& id,
                                               const google::protobuf::Message& request,
                                               google::protobuf::Message& response) const {
  if (id.size() > kMaxNameBytes) {
    return InvalidArgument("request_id: it is {} bytes long; shorten it to {}", id.size(),
                           kMaxNameBytes);
  }
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) {
    TICKWELL_RETURN_IF_ERROR(CheckNotSuperseded(id));
    return std::nullopt;
  }
  const v1::RememberedRequest& first = *found->second->second;
  if (first.fingerprint() != Fingerprint(request)) {
    return InvalidArgument(
        "request_id: {} was that of a different request; give each change its own", Quoted(id));
  }
  if (first.is_reply_dropped() && first.cancellation().empty()) {
    return Refusal(StatusCode::kAlreadyExists,
                   "request_id: the change {} was made, but its reply was too large to keep; do "
                   "not make it again, and read the world for what came of it",
                   Quoted(id));
  }
  if (!response.ParseFromString(first.reply()))
    return Refusal(StatusCode::kDataLoss, "request_id: the reply that is kept for {} is damaged",
                   Quoted(id));
  return first.cancellation().empty() ? Status()
                                      : Status(StatusCode::kCancelled, first.cancellation());
}

void IdempotencyCache::Remember(const std::string& id, const google::protobuf::Message& request,
                                const Status& outcome, const google::protobuf::Message& response) {
  if (!id.empty()) Add(EntryFor(id, request, outcome, response));
}

v1::RememberedRequest IdempotencyCache::EntryFor(const std::string& id,
                                                 const google::protobuf::Message& request,
                                                 const Status& outcome,
                                                 const google::protobuf::Message& response) {
  v1::RememberedRequest entry;
  entry.set_id(id);
  entry.set_fingerprint(Fingerprint(request));
  entry.set_reply(response.SerializeAsString());
  entry.set_cancellation(outcome.message());
  entry.set_is_reply_optional(entry.reply().size() > kBulkyReplyBytes &&
                              !ExportsAndDespawns(request));
  return entry;
}

std::optional<IdempotencyCache::Time> IdempotencyCache::Expire(Time now,
                                                               std::chrono::microseconds lifetime) {
  if (next_number_ > (expiries_.empty() ? expired_end_ : expiries_.back().end)) {
    // All ids of one second share an expiry.
    const Time time = std::chrono::ceil<std::chrono::seconds>(now + lifetime);
    if (expiries_.empty() || expiries_.back().time != time) expiries_.push_back({time});
    expiries_.back().end = next_number_;
  }
  for (; !expiries_.empty() && expiries_.front().time <= now; expiries_.pop_front())
    expired_end_ = expiries_.front().end;
  while (IsPastBounds() && entries_.begin()->first < expired_end_) ForgetOldest();
  return IsPastBounds() ? std::optional(expiries_.front().time) : std::nullopt;
}

std::deque<IdempotencyCache::Entry> IdempotencyCache::Entries() const {
  std::deque<Entry> entries;
  for (const auto& [number, entry] : entries_) entries.push_back(entry);
  return entries;
}

void IdempotencyCache::Add(v1::RememberedRequest entry) {
  if (const auto same = by_id_.find(entry.id()); same != by_id_.end()) Erase(same->second->first);
  AddToLane(entry.id(), next_number_);
  Insert(next_number_++, std::move(entry));
  while (optional_bytes_ > kKeptReplyBytes) DropOldestReply();
}

Status IdempotencyCache::CheckNotSuperseded(const std::string& id) const {
  const std::optional<CountedId> counted = ParseCountedId(id);
  const auto lane = counted ? lanes_.find(counted->lane) : lanes_.end();
  if (lane == lanes_.end() || lane->second.batch <= counted->batch) return {};
  return Refusal(StatusCode::kAlreadyExists,
                 "request_id: {} may have been made, and its lane has gone on to batch {}; do not "
                 "make it again, and read the world for what came of it",
                 Quoted(id), lane->second.batch);
}

void IdempotencyCache::AddToLane(const std::string& id, std::uint64_t number) {
  const std::optional<CountedId> counted = ParseCountedId(id);
  if (!counted) return;
  auto found = lanes_.find(counted->lane);
  if (found == lanes_.end()) found = lanes_.emplace(counted->lane, Lane()).first;
  Lane& lane = found->second;
  if (std::exchange(lane.batch, counted->batch) != counted->batch) {
    for (const std::uint64_t earlier : std::exchange(lane.numbers, {})) Erase(earlier);
  }
  lane.numbers.push_back(number);
}

void IdempotencyCache::Insert(std::uint64_t number, v1::RememberedRequest entry) {
  reply_bytes_ += entry.reply().size();
  if (entry.is_reply_optional()) {
    optional_replies_.insert(number);
    optional_bytes_ += entry.reply().size();
  }
  const auto inserted = entries_.emplace_hint(
      entries_.end(), number, std::make_shared<v1::RememberedRequest>(std::move(entry)));
  by_id_.emplace(inserted->second->id(), inserted);
}

// Does nothing if it is gone already.
void IdempotencyCache::Erase(std::uint64_t number) {
  const auto found = entries_.find(number);
  if (found == entries_.end()) return;
  const v1::RememberedRequest& entry = *found->second;
  reply_bytes_ -= entry.reply().size();
  if (optional_replies_.erase(number) > 0) optional_bytes_ -= entry.reply().size();
  by_id_.erase(entry.id());
  entries_.erase(found);
}

// The entry is replaced, since a snapshot may be reading it.
void IdempotencyCache::DropOldestReply() {
  const std::uint64_t number = *optional_replies_.begin();
  const v1::RememberedRequest& whole = *entries_.at(number);
  v1::RememberedRequest rest;
  rest.set_id(whole.id());
  rest.set_fingerprint(whole.fingerprint());
  rest.set_cancellation(whole.cancellation());
  rest.set_is_reply_dropped(true);
  Erase(number);
  Insert(number, std::move(rest));
}

void IdempotencyCache::ForgetOldest() {
  const auto& [number, entry] = *entries_.begin();
  if (const std::optional<CountedId> counted = ParseCountedId(entry->id())) {
    const auto lane = lanes_.find(counted->lane);
    if (lane->second.numbers.back() == number) lanes_.erase(lane);
  }
  Erase(number);
}

}  // namespace tickwell::calls
