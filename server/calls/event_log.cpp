#include "calls/event_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <random>
#include <system_error>
#include <utility>

#include "engine/names.h"

namespace tickwell::calls {
namespace {

std::uint64_t RandomIdentity() {
  std::random_device random;
  return std::uint64_t{random()} << 32 | random();
}

}  // namespace

EventLog::EventLog(std::uint64_t sequence)
    : identity_(RandomIdentity()), last_dropped_sequence_(sequence) {}

EventLog::EventLog(const v1::SavedEventLog& saved)
    : identity_(saved.identity()),
      end_(saved.begin()),
      last_dropped_sequence_(saved.last_dropped_sequence()),
      capacity_(saved.capacity()) {}

void EventLog::Append(std::uint64_t sequence, std::vector<Event> events, std::size_t entity_count) {
  capacity_ = std::max(capacity_, kLeastKept + entity_count);
  if (events.empty()) return;
  names_->Adopt(events);
  const std::uint64_t first = std::exchange(end_, end_ + events.size());
  if (!batches_.empty() && batches_.back()->sequence == sequence &&
      batches_.back()->events.size() < 4 * capacity_) {
    std::ranges::move(events, std::back_inserter(batches_.back()->events));
  } else {
    batches_.push_back(std::make_shared<Batch>(Batch{sequence, first, std::move(events)}));
  }
  DropOldBatches();
}

Result<std::span<const Event>> EventLog::Read(std::uint64_t position) const {
  if (position < begin()) return TooOld();
  const auto batch = std::ranges::partition_point(batches_, [&](const auto& earlier) {
    return earlier->first + earlier->events.size() <= position;
  });
  if (batch == batches_.end()) return std::span<const Event>();
  return std::span<const Event>((*batch)->events).subspan(position - (*batch)->first);
}

std::string EventLog::CursorAt(std::uint64_t position) const {
  return CursorPrefix() + std::to_string(position);
}

Result<std::uint64_t> EventLog::PositionOf(std::string_view cursor) const {
  if (cursor == "oldest") return begin();
  const std::string prefix = CursorPrefix();
  const std::string_view number = cursor.substr(std::min(prefix.size(), cursor.size()));
  std::uint64_t position = 0;
  const auto [last, error] = std::from_chars(number.begin(), number.end(), position);
  if (error != std::errc() || last != number.end() || cursor[prefix.size() - 1] != '-') {
    return InvalidArgument(
        "cursor: {} is no cursor; pass a message's `cursor` as it is, or `oldest`", Quoted(cursor));
  }
  if (!cursor.starts_with(prefix) || position > end_) {
    return Refusal(StatusCode::kOutOfRange,
                   "cursor: {} is from another world, perhaps an earlier one of this name; the "
                   "oldest cursor of this one is {}",
                   Quoted(cursor), CursorAt(begin()));
  }
  return position;
}

Result<std::uint64_t> EventLog::PositionAfter(std::uint64_t sequence) const {
  if (sequence < last_dropped_sequence_) return TooOld();
  const auto batch = std::ranges::upper_bound(batches_, sequence, {}, &Batch::sequence);
  return batch != batches_.end() ? (*batch)->first : end_;
}

v1::SavedEventLog EventLog::Save() const {
  v1::SavedEventLog saved;
  saved.set_identity(identity_);
  saved.set_begin(begin());
  saved.set_last_dropped_sequence(last_dropped_sequence_);
  saved.set_capacity(capacity_);
  return saved;
}

void EventLog::AddSaved(Event event, std::uint64_t sequence, bool starts_batch) {
  if (starts_batch || batches_.empty())
    batches_.push_back(std::make_shared<Batch>(Batch{sequence, end_}));
  batches_.back()->events.push_back(std::move(event));
  ++end_;
}

std::string EventLog::CursorPrefix() const { return fmt::format("{:016x}-", identity_); }

void EventLog::DropOldBatches() {
  while (batches_.size() > 1 && end_ - batches_[1]->first >= capacity_) {
    last_dropped_sequence_ = batches_.front()->sequence;
    batches_.pop_front();
  }
}

Status EventLog::TooOld() const {
  return Refusal(StatusCode::kOutOfRange,
                 "the next events of this watch are no longer kept; read the state afresh, or go "
                 "on with a gap from the oldest cursor, which is {}",
                 CursorAt(begin()));
}

}  // namespace tickwell::calls
