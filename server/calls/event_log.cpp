#include "calls/event_log.h"

#include <charconv>
#include <iterator>
#include <random>
#include <utility>

#include "common/refusals.h"
#include "common/text.h"

namespace tickwell::calls {
namespace {

std::uint64_t RandomIdentity() {
  std::random_device random;
  return std::uint64_t{random()} << 32 | random();
}

std::size_t QueueOf(const Event& event) {
  return static_cast<std::size_t>(wire::TypeOf(event)) - 1;
}

// Before format version 3, all types but one shared a queue, and there were no rewinds.
const v1::DroppedEvents& DroppedOf(const v1::SavedEventQueues& saved, int queue) {
  if (queue < saved.dropped_size()) return saved.dropped(queue);
  if (queue + 1 == v1::EVENT_TYPE_REWOUND) return v1::DroppedEvents::default_instance();
  return queue + 1 == v1::EVENT_TYPE_LOD_CHANGED ? saved.dropped_tier_changes()
                                                 : saved.dropped_others();
}

}  // namespace

std::size_t EventQueue::bytes() const {
  constexpr std::size_t kBytesOfBatch = 128;
  return batches_.size() * kBytesOfBatch + CountFrom(batches_.begin()) * sizeof(LoggedEvent);
}

void EventQueue::Add(std::uint64_t sequence, std::vector<LoggedEvent> events) {
  if (events.empty()) return;
  for (const LoggedEvent& logged : events) {
    if (logged.event.is_folded()) folded_end_ = logged.end();
  }
  events.shrink_to_fit();
  const std::uint64_t index = std::exchange(taken_, taken_ + events.size());
  batches_.push_back(std::make_shared<const Batch>(Batch{sequence, index, std::move(events)}));
}

void EventQueue::Trim(std::size_t least, std::size_t most) {
  while (batches_.size() > 1) {
    const Batch& oldest = *batches_.front();
    const std::uint64_t newer = CountFrom(batches_.begin() + 1);
    if (newer < least || (newer < most && CountFrom(FirstAfter(oldest.sequence)) < least)) return;
    dropped_ = {oldest.events.back().end(), oldest.sequence};
    batches_.pop_front();
  }
}

const EventQueue::Batch* EventQueue::BatchAt(std::uint64_t position) const {
  const auto batch = std::ranges::partition_point(
      batches_, [&](const auto& earlier) { return earlier->events.back().end() <= position; });
  return batch != batches_.end() ? batch->get() : nullptr;
}

const EventQueue::Batch* EventQueue::BatchBefore(std::uint64_t position) const {
  const auto after = std::ranges::partition_point(
      batches_, [&](const auto& earlier) { return earlier->events.front().end() <= position; });
  return after != batches_.begin() ? std::prev(after)->get() : nullptr;
}

std::optional<std::uint64_t> EventQueue::PositionAfter(std::uint64_t sequence) const {
  const auto batch = FirstAfter(sequence);
  if (batch == batches_.end()) return std::nullopt;
  return (*batch)->events.front().position;
}

EventQueue::Batches::const_iterator EventQueue::FirstAfter(std::uint64_t sequence) const {
  return std::ranges::upper_bound(batches_, sequence, {}, &Batch::sequence);
}

std::uint64_t EventQueue::CountFrom(const Batches::const_iterator& batch) const {
  return batch != batches_.end() ? taken_ - (*batch)->index : 0;
}

EventLog::Reader::Reader(const EventLog& log, std::uint64_t position, wire::EventTypes types,
                         Direction direction)
    : is_forward_(direction == Direction::kForward) {
  for (const EventQueue* queue : log.Select(types)) {
    QueueCursor cursor{queue};
    Seek(cursor, position);
    if (!cursor.rest.empty()) cursors_.push_back(cursor);
  }
}

const LoggedEvent* EventLog::Reader::Next() {
  if (cursors_.empty()) return nullptr;
  const auto cursor = std::ranges::min_element(cursors_, [this](const auto& a, const auto& b) {
    return (NextOf(a).position < NextOf(b).position) == is_forward_;
  });
  const LoggedEvent& next = NextOf(*cursor);
  batch_ = cursor->batch;
  cursor->rest = cursor->rest.subspan(is_forward_ ? 1 : 0, cursor->rest.size() - 1);
  if (cursor->rest.empty()) Seek(*cursor, is_forward_ ? next.end() : next.position);
  if (cursor->rest.empty()) cursors_.erase(cursor);
  return &next;
}

void EventLog::Reader::Seek(QueueCursor& cursor, std::uint64_t position) const {
  cursor.batch =
      is_forward_ ? cursor.queue->BatchAt(position) : cursor.queue->BatchBefore(position);
  if (cursor.batch == nullptr) return;
  const std::span<const LoggedEvent> events = cursor.batch->events;
  const auto split = std::ranges::upper_bound(events, position, {}, &LoggedEvent::end);
  cursor.rest = is_forward_ ? std::span(split, events.end()) : std::span(events.begin(), split);
}

EventLog::EventLog(std::uint64_t sequence)
    : identity_(RandomIdentity()), queues_(kQueues, EventQueue({0, sequence})) {}

EventLog::EventLog(const v1::SavedEventQueues& saved)
    : identity_(saved.identity()),
      end_(saved.end()),
      kept_events_(saved.kept_events()),
      max_entities_(saved.most_entities()) {
  for (int queue = 0; std::cmp_less(queue, kQueues); ++queue) {
    const v1::DroppedEvents& dropped = DroppedOf(saved, queue);
    queues_.emplace_back(EventQueue::Dropped{dropped.end(), dropped.sequence()});
  }
}

std::uint64_t EventLog::KeptFrom(wire::EventTypes types) const {
  std::uint64_t position = 0;
  for (std::size_t queue = 0; queue < kQueues; ++queue) {
    if (types[queue + 1]) position = std::max(position, queues_[queue].dropped().end);
  }
  return position;
}

std::uint64_t EventLog::FoldedUntil() const {
  return std::ranges::max_element(queues_, {}, &EventQueue::folded_until)->folded_until();
}

std::size_t EventLog::bytes() const {
  std::size_t bytes = 0;
  for (const EventQueue& queue : queues_) bytes += queue.bytes();
  return bytes;
}

void EventLog::Append(std::uint64_t sequence, std::span<const Event> events,
                      std::size_t max_of_step) {
  if (events.empty()) return;
  std::array<std::size_t, kQueues> counts{};
  for (const Event& event : events) {
    if (event.type != EventType::kOutOfCuts) ++counts[QueueOf(event)];
  }
  Batches batches;
  for (std::size_t queue = 0; queue < kQueues; ++queue) batches[queue].reserve(counts[queue]);
  for (const Event& event : events) {
    if (event.type == EventType::kOutOfCuts) continue;
    end_ = batches[QueueOf(event)].emplace_back(LoggedEvent{end_, event}).end();
  }
  Add(sequence, std::move(batches));
  for (EventQueue& queue : queues_) queue.Trim(capacity(), capacity() + max_of_step);
}

std::string EventLog::CursorAt(std::uint64_t position) const {
  return CursorPrefix() + std::to_string(position);
}

Result<std::uint64_t> EventLog::PositionOf(std::string_view cursor) const {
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
                   "cursor: {} is from another world, perhaps an earlier one of this name",
                   Quoted(cursor));
  }
  return position;
}

std::optional<std::uint64_t> EventLog::PositionAfter(std::uint64_t sequence,
                                                     wire::EventTypes types) const {
  std::uint64_t position = end_;
  for (const EventQueue* queue : Select(types)) {
    if (sequence < queue->dropped().sequence) return std::nullopt;
    position = std::min(position, queue->PositionAfter(sequence).value_or(end_));
  }
  return position;
}

v1::SavedEventQueues EventLog::Save() const {
  v1::SavedEventQueues saved;
  saved.set_identity(identity_);
  saved.set_end(end_);
  saved.set_kept_events(kept_events_);
  saved.set_most_entities(max_entities_);
  for (const EventQueue& queue : queues_) {
    v1::DroppedEvents& dropped = *saved.add_dropped();
    dropped.set_end(queue.dropped().end);
    dropped.set_sequence(queue.dropped().sequence);
  }
  return saved;
}

bool EventLog::AddSaved(std::uint64_t sequence, std::span<const LoggedEvent> events) {
  Batches batches;
  for (const LoggedEvent& logged : events) {
    if (logged.position < loaded_end_ || logged.end() < logged.position) return false;
    batches[QueueOf(logged.event)].emplace_back(logged);
    loaded_end_ = logged.end();
  }
  end_ = std::max(end_, loaded_end_);
  Add(sequence, std::move(batches));
  return true;
}

std::vector<const EventQueue*> EventLog::Select(wire::EventTypes types) const {
  std::vector<const EventQueue*> selected;
  for (std::size_t queue = 0; queue < kQueues; ++queue) {
    if (types[queue + 1]) selected.push_back(&queues_[queue]);
  }
  return selected;
}

void EventLog::Add(std::uint64_t sequence, Batches batches) {
  for (std::size_t queue = 0; queue < kQueues; ++queue)
    queues_[queue].Add(sequence, std::move(batches[queue]));
}

std::string EventLog::CursorPrefix() const { return fmt::format("{:016x}-", identity_); }

}  // namespace tickwell::calls
