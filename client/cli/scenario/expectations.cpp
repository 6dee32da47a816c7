#include "cli/scenario/expectations.h"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "calls/event_filter.h"
#include "cli/scenario/compare_fields.h"
#include "common/refusals.h"
#include "common/text.h"
#include "engine/engine.h"
#include "tickwell/v1/watch.pb.h"
#include "wire/events.h"
#include "wire/reads.h"

namespace tickwell::cli {
namespace {

template <typename Item>
std::string ListOf(const wire::Repeated<Item>& items) {
  constexpr int kMaxShown = 10;
  std::string text;
  for (int i = 0; i < std::min(items.size(), kMaxShown); ++i) text += "\n  " + ToFlowYaml(items[i]);
  return (items.empty() ? "" : ":") + text + (items.size() > kMaxShown ? "\n  ..." : "");
}

class Checker {
 public:
  Checker(const v1::Expectation& expect, const FieldPath& path,
          const worldfile::SourceMap& source_map, const calls::WorldState& state,
          Problems& failures)
      : expect_(expect), path_(path), source_map_(source_map), state_(state), failures_(failures) {}

  Status CheckEntities() {
    if (expect_.has_position() && !IsWritten("position.x") && !IsWritten("position.y") &&
        !IsWritten("position.z"))
      return InvalidArgument("position: it checks nothing; give `x`, `y` or `z`");
    TICKWELL_ASSIGN_OR_RETURN(QuerySpec spec, wire::ToFilters(expect_));
    spec.projected = true;
    spec.attributes.emplace();
    TICKWELL_ASSIGN_OR_RETURN(const Page page, Query(state_.world, spec));
    if (expect_.has_count() && page.ids.size() != expect_.count())
      AddError(failures_, path_ / "count", "expected {}, got {}", expect_.count(), page.ids.size());
    if (expect_.values().empty() && expect_.thresholds().empty() && !IsWritten("effects") &&
        !expect_.has_position())
      return {};
    if (!expect_.has_count()) CheckAllAreThere(page.ids);

    constexpr std::size_t kMaxFailures = 20;
    const std::size_t failures_before = failures_.all().size();
    for (const EntityId id : page.ids) {
      if (failures_.all().size() >= failures_before + kMaxFailures) break;
      TICKWELL_RETURN_IF_ERROR(CheckEntity(id));
    }
    return {};
  }

  Status CheckEvents(std::uint64_t position) {
    if (!IsWritten("events")) return {};
    if (expect_.events().empty() && !expect_.has_count())
      TICKWELL_RETURN_IF_ERROR(CheckNamedExist());
    TICKWELL_ASSIGN_OR_RETURN(const calls::EventFilter filter, FilterOfEvents());
    bool are_all_kept = position >= state_.log.KeptFrom(filter.types());
    wire::Repeated<v1::Event> events;
    calls::EventLog::Reader reader(state_.log, position, filter.types());
    while (const calls::LoggedEvent* logged = reader.Next()) {
      if (!filter.Matches(logged->event)) continue;
      are_all_kept = are_all_kept && !logged->event.is_folded();
      wire::Describe(logged->event, *events.Add());
    }
    if (!are_all_kept)
      return ResourceExhausted("events: there were more than a world keeps; check them more often");
    // A frame's events go by entity, so their order would depend on how long the frames were.
    std::stable_sort(events.pointer_begin(), events.pointer_end(),
                     [](const v1::Event* a, const v1::Event* b) { return a->time() < b->time(); });
    CompareLists(expect_.events(), events, path_ / "events", "");
    return {};
  }

 private:
  bool IsWritten(const char* field) const { return source_map_.IsWritten(path_ / field); }

  // Else a mistyped key, or an entity that has died, would pass every check.
  void CheckAllAreThere(const std::vector<EntityId>& found) {
    const auto is_found = [&](EntityId id) { return std::ranges::binary_search(found, id); };
    for (const std::uint64_t id : expect_.ids()) {
      if (!is_found(EntityId{id}))
        AddError(failures_, path_ / "ids", "expected entity {}, but it is gone or filtered out",
                 id);
    }
    for (const std::string& key : expect_.keys()) {
      if (!is_found(state_.world.FindKey(key).value_or(EntityId{})))
        AddError(failures_, path_ / "keys", "expected {}, but it is gone or filtered out",
                 Quoted(key));
    }
    if (found.empty() && expect_.ids().empty() && expect_.keys().empty())
      AddError(failures_, path_, "expected an entity to check, but none matches");
  }

  Status CheckEntity(EntityId id) {
    TICKWELL_ASSIGN_OR_RETURN(const GetEntitiesResult result,
                              GetEntities(state_.world, {.ids = {id}, .projected = true}));
    const EntityInfo& info = result.entities.front();
    const std::string subject =
        info.key.empty() ? fmt::format("entity {}: ", ToNumber(id)) : Quoted(info.key) + ": ";
    TICKWELL_RETURN_IF_ERROR(CheckValues(info, subject));
    v1::Entity entity;
    wire::Describe(info, state_.world.attribute_names(), entity);
    Compare(expect_.position(), entity.position(), path_ / "position", subject);
    if (IsWritten("effects"))
      CompareLists(expect_.effects(), entity.effects(), path_ / "effects", subject);
    return CheckThresholds(info, entity, subject);
  }

  Status CheckValues(const EntityInfo& info, const std::string& subject) {
    for (const auto& [name, expected] :
         std::map(expect_.values().begin(), expect_.values().end())) {
      const FieldPath field = FieldPath("values") / Printable(name);
      const std::optional<Slot> slot = state_.world.FindAttribute(name);
      if (!slot) {
        return InvalidArgument("{}: attribute {} is in no schema; {}", field.text(), Quoted(name),
                               SuggestName(name, state_.world.attribute_names()));
      }
      const bool has_it = *slot < info.attributes.size();
      if (has_it && std::abs(info.attributes[*slot] - expected) <= expect_.within()) continue;
      AddError(failures_, path_ / field.text(), "{}expected {}{}, got {}", subject, expected,
               expect_.within() > 0 ? fmt::format(" within {}", expect_.within()) : "",
               has_it ? fmt::format("{}", info.attributes[*slot]) : "no attributes");
    }
    return {};
  }

  Status CheckThresholds(const EntityInfo& info, const v1::Entity& entity,
                         const std::string& subject) {
    for (std::size_t i = 0; const v1::ThresholdState& expected : expect_.thresholds()) {
      const FieldPath field = FieldPath("thresholds")[i++];
      const auto got =
          std::ranges::find(entity.thresholds(), expected.name(), &v1::ThresholdState::name);
      if (got == entity.thresholds().end()) {
        return InvalidArgument(
            "{}.name: {} has no threshold {}; {}", field.text(), Quoted(info.entity_config),
            Quoted(expected.name()),
            SuggestName(expected.name(), NamesOf(info.thresholds, &ThresholdState::name)));
      }
      Compare(expected, *got, path_ / field.text(), subject);
    }
    return {};
  }

  // Likewise, nothing ever happens to an entity that is not there.
  Status CheckNamedExist() const {
    const Skipped missing = GetEntities(state_.world, {.ids = wire::ToIds(expect_.ids()),
                                                       .keys = wire::ToStrings(expect_.keys()),
                                                       .skip_missing = true})
                                ->skipped;
    if (missing.ids.empty() && missing.keys.empty()) return {};
    return InvalidArgument(
        "events: {} is not there, so it can have none; add `count: 0` if that is meant",
        missing.keys.empty() ? fmt::format("entity {}", ToNumber(missing.ids[0]))
                             : Quoted(missing.keys[0]));
  }

  Result<calls::EventFilter> FilterOfEvents() const {
    v1::ListEventsRequest request;
    *request.mutable_ids() = expect_.ids();
    *request.mutable_keys() = expect_.keys();
    *request.mutable_entity_configs() = expect_.entity_configs();
    request.add_types(v1::EVENT_TYPE_THRESHOLD);
    for (const v1::Event& event : expect_.events()) {
      if (event.type() != v1::EVENT_TYPE_UNSPECIFIED) request.add_types(event.type());
    }
    return calls::EventFilter::Of(request);
  }

  template <typename Item>
  void CompareLists(const wire::Repeated<Item>& expected, const wire::Repeated<Item>& got,
                    const FieldPath& path, const std::string& subject) {
    if (expected.size() != got.size()) {
      AddError(failures_, path, "{}expected {}, got {}{}", subject, expected.size(), got.size(),
               ListOf(got));
      return;
    }
    for (int i = 0; i < expected.size(); ++i)
      Compare(expected[i], got[i], path[static_cast<std::size_t>(i)], subject);
  }

  void Compare(const google::protobuf::Message& expected, const google::protobuf::Message& got,
               const FieldPath& path, const std::string& subject) {
    for (const Mismatch& mismatch :
         CompareWrittenFields(expected, got, path, source_map_, expect_.within())) {
      AddError(failures_, mismatch.path, "{}expected {}, got {}", subject, mismatch.expected,
               mismatch.got);
    }
  }

  const v1::Expectation& expect_;
  const FieldPath& path_;
  const worldfile::SourceMap& source_map_;
  const calls::WorldState& state_;
  Problems& failures_;
};

}  // namespace

Status CheckExpectation(const v1::Expectation& expect, const FieldPath& path,
                        const worldfile::SourceMap& source_map, const LocalWorld& world,
                        std::uint64_t first_event, Problems& failures) {
  Checker checker(expect, path, source_map, world.state(), failures);
  TICKWELL_RETURN_IF_ERROR(checker.CheckEntities());
  return checker.CheckEvents(first_event);
}

}  // namespace tickwell::cli
