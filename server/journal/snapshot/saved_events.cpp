#include "journal/snapshot/saved_events.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/snapshot/check_saved.h"
#include "wire/events.h"
#include "wire/values.h"

namespace tickwell::journal {
namespace {

constexpr std::uint64_t kEventsInPart = 32'768;

// Adds events to a part, and to its patterns those that are new.
class EventColumns {
 public:
  explicit EventColumns(v1::SavedEvents& saved) : saved_(saved) {}

  void Add(const Event& event, std::uint64_t sequence, bool starts_batch) {
    const auto [pattern, is_new] =
        patterns_.try_emplace({event.type, event.entered, event.tier, event.previous_tier,
                               event.count, event.kind, event.threshold, event.effect},
                              saved_.patterns_size());
    if (is_new) {
      wire::Describe({event.type,
                      event.entered,
                      event.tier,
                      event.previous_tier,
                      event.count,
                      {},
                      event.kind,
                      event.threshold,
                      event.effect},
                     *saved_.add_patterns());
    }
    saved_.add_pattern(pattern->second);
    saved_.add_ids(ToNumber(event.id));
    saved_.add_values(event.value);
    saved_.add_times(event.time);
    saved_.add_ticks(event.tick);
    saved_.add_keys(event.key ? *event.key : "");
    saved_.add_sequences(sequence);
    saved_.add_starts_batch(starts_batch);
  }

 private:
  using Pattern = std::tuple<EventType, bool, Tier, Tier, std::uint32_t, const EntityTemplate*,
                             const Threshold*, const Effect*>;

  v1::SavedEvents& saved_;
  std::map<Pattern, std::uint32_t> patterns_;
};

Result<Event> ToPattern(const v1::Event& message, calls::EventNames& names) {
  constexpr std::array kTypes = {EventType::kSpawned, EventType::kTierChanged,
                                 EventType::kEffectEnded, EventType::kThreshold,
                                 EventType::kDespawned};
  const auto* type = std::ranges::find(kTypes, message.type(),
                                       [](EventType of) { return wire::TypeOf({.type = of}); });
  const auto tier = wire::ToTier(message.lod(), "lod");
  const auto previous_tier = wire::ToTier(message.previous_lod(), "lod");
  if (type == kTypes.end() || !tier.ok() || !previous_tier.ok()) return Impossible("events");
  const bool has_threshold = *type == EventType::kThreshold || !message.threshold().empty();
  return Event{.type = *type,
               .entered = message.entered(),
               .tier = tier->value_or(Tier::kHigh),
               .previous_tier = previous_tier->value_or(Tier::kHigh),
               .count = std::max(message.count(), 1U),
               .kind = names.KindNamed(message.entity_config()),
               .threshold = has_threshold ? names.ThresholdNamed(message.threshold()) : nullptr,
               .effect = message.effect().empty() ? nullptr : names.EffectNamed(message.effect())};
}

}  // namespace

std::uint64_t SaveEvents(const calls::EventLog& log, std::uint64_t position,
                         v1::SavedEvents& saved) {
  EventColumns columns(saved);
  const std::uint64_t end = std::min(log.end(), position + kEventsInPart);
  auto batch =
      std::ranges::upper_bound(log.batches(), position, {}, &calls::EventLog::Batch::first) - 1;
  for (; position < end; ++position) {
    if (position == (*batch)->first + (*batch)->events.size()) ++batch;
    const auto& [sequence, first, events] = **batch;
    columns.Add(events[position - first], sequence, position == first);
  }
  return end;
}

Status LoadEvents(const v1::SavedEvents& saved, calls::EventLog& log) {
  for (const int size :
       {saved.ids_size(), saved.values_size(), saved.times_size(), saved.ticks_size(),
        saved.keys_size(), saved.sequences_size(), saved.starts_batch_size()}) {
    if (size != saved.pattern_size()) return Impossible("events");
  }
  std::vector<Event> patterns;
  for (const v1::Event& message : saved.patterns()) {
    TICKWELL_ASSIGN_OR_RETURN(Event pattern, ToPattern(message, log.names()));
    patterns.push_back(std::move(pattern));
  }
  for (int i = 0; i < saved.pattern_size(); ++i) {
    if (saved.pattern(i) >= patterns.size()) return Impossible("events");
    Event event = patterns[saved.pattern(i)];
    event.id = EntityId{saved.ids(i)};
    event.value = saved.values(i);
    event.time = saved.times(i);
    event.tick = saved.ticks(i);
    if (!saved.keys(i).empty()) event.key = std::make_shared<const std::string>(saved.keys(i));
    log.AddSaved(std::move(event), saved.sequences(i), saved.starts_batch(i));
  }
  return {};
}

}  // namespace tickwell::journal
