#include "host/event_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <random>
#include <system_error>
#include <utility>

#include "engine/names.h"

namespace tickwell::host {
namespace {

std::string RandomPrefix() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}-", random(), random());
}

}  // namespace

EventLog::EventLog() : cursor_prefix_(RandomPrefix()) {}

void EventLog::Append(std::uint64_t sequence, std::vector<Event> events, std::size_t entity_count) {
  capacity_ = std::max(capacity_, kLeastKept + entity_count);
  if (!events.empty()) Add({.sequence = sequence, .first = end_, .events = std::move(events)});
}

void EventLog::Retire(std::uint64_t sequence, CompiledConfig config) {
  Add({.sequence = sequence,
       .first = end_,
       .retired_config = std::make_unique<CompiledConfig>(std::move(config))});
}

Result<std::span<const Event>> EventLog::Read(std::uint64_t position) const {
  if (position < begin()) return TooOld();
  const auto batch = std::ranges::partition_point(batches_, [&](const Batch& earlier) {
    return earlier.first + earlier.events.size() <= position;
  });
  if (batch == batches_.end()) return std::span<const Event>();
  return std::span(batch->events).subspan(position - batch->first);
}

std::string EventLog::CursorAt(std::uint64_t position) const {
  return cursor_prefix_ + std::to_string(position);
}

Result<std::uint64_t> EventLog::PositionOf(std::string_view cursor) const {
  if (cursor == "oldest") return begin();
  const std::string_view number = cursor.substr(std::min(cursor_prefix_.size(), cursor.size()));
  std::uint64_t position = 0;
  const auto [last, error] = std::from_chars(number.begin(), number.end(), position);
  if (error != std::errc() || last != number.end() || cursor[cursor_prefix_.size() - 1] != '-') {
    return InvalidArgument(
        "cursor: {} is no cursor; pass a message's `cursor` as it is, or `oldest`", Quoted(cursor));
  }
  if (!cursor.starts_with(cursor_prefix_) || position > end_) {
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
  return batch != batches_.end() ? batch->first : end_;
}

void EventLog::Add(Batch batch) {
  end_ += batch.events.size();
  weight_ += batch.weight();
  batches_.push_back(std::move(batch));
  while (weight_ - batches_.front().weight() >= capacity_) {
    weight_ -= batches_.front().weight();
    last_dropped_sequence_ = batches_.front().sequence;
    batches_.pop_front();
  }
}

Status EventLog::TooOld() const {
  return Refusal(StatusCode::kOutOfRange,
                 "the next events of this watch are no longer kept; read the state afresh, or go "
                 "on with a gap from the oldest cursor, which is {}",
                 CursorAt(begin()));
}

}  // namespace tickwell::host
