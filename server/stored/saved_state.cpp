#include "stored/saved_state.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "engine/engine.h"
#include "wire/values.h"

namespace tickwell::stored {
namespace {

template <typename Number>
void Fill(const std::vector<Number>& numbers, google::protobuf::RepeatedField<Number>* field) {
  field->Add(numbers.begin(), numbers.end());
}

template <typename Number>
std::vector<Number> ToVector(const google::protobuf::RepeatedField<Number>& field) {
  return {field.data(), field.data() + field.size()};
}

Result<Tier> ToSavedTier(int lod) {
  const auto tier = wire::ToTier(lod, "lod");
  if (!tier.ok() || !*tier) return Impossible("tier");
  return **tier;
}

void DescribeRoute(const SavedRoute& route, v1::SavedRoute& saved) {
  const auto& [id, waypoints, loop, speed, start, anchor] = route;
  saved.set_id(ToNumber(id));
  for (const Position& point : waypoints)
    saved.mutable_coordinates()->Add(point.begin(), point.end());
  saved.set_loop(loop);
  if (speed) saved.set_speed(*speed);
  saved.set_start(start);
  saved.set_anchor(anchor);
}

SavedRoute ToSavedRoute(const v1::SavedRoute& saved) {
  SavedRoute route{.id = EntityId{saved.id()},
                   .loop = saved.loop(),
                   .speed = wire::If(saved.has_speed(), saved.speed()),
                   .start = saved.start(),
                   .anchor = saved.anchor()};
  for (int i = 0; i + 2 < saved.coordinates_size(); i += kAxes)
    route.waypoints.push_back(
        {saved.coordinates(i), saved.coordinates(i + 1), saved.coordinates(i + 2)});
  return route;
}

void DescribeSideTables(const SavedEntities& entities, v1::SavedEntities& message) {
  for (const auto& [id, key] : entities.keys) {
    v1::SavedKey& saved = *message.add_keys();
    saved.set_id(ToNumber(id));
    saved.set_key(key);
  }
  for (const auto& [id, tier] : entities.pins) {
    v1::SavedPin& saved = *message.add_pins();
    saved.set_id(ToNumber(id));
    saved.set_lod(wire::ToLod(tier));
  }
  for (const auto& [id, effect, strength, ends_at, source, progress] : entities.effects) {
    v1::SavedEffect& saved = *message.add_effects();
    saved.set_id(ToNumber(id));
    saved.set_effect(static_cast<std::uint32_t>(effect));
    saved.set_strength(strength);
    saved.set_ends_at(ends_at);
    saved.set_source(std::string(source.text()));
    saved.set_progress(progress);
  }
  for (const SavedRoute& route : entities.routes) DescribeRoute(route, *message.add_routes());
}

// These two take the fields that SavedWorld and SavedTick have in common.
template <typename Message>
void DescribeMoment(const SavedHead& head, Message& saved) {
  saved.set_tick(head.tick);
  saved.set_time(head.time);
  saved.set_paused(head.paused);
  saved.set_next_id(ToNumber(head.next_id));
  Fill(head.groups_updated_at, saved.mutable_groups_updated_at());
  for (const auto& [name, state] : head.viewers) {
    v1::SavedViewer& viewer = *saved.add_viewers();
    viewer.set_name(name);
    *viewer.mutable_position() = wire::ToMessage(state.position);
    viewer.set_expires_at(state.expires_at);
    viewer.set_follow(ToNumber(state.follow));
  }
}

template <typename Message>
SavedHead ToMoment(const Message& saved) {
  SavedHead head{.tick = saved.tick(),
                 .time = saved.time(),
                 .paused = saved.paused(),
                 .next_id = EntityId{saved.next_id()},
                 .groups_updated_at = ToVector(saved.groups_updated_at())};
  for (const v1::SavedViewer& viewer : saved.viewers()) {
    head.viewers[viewer.name()] = {wire::ToPosition(viewer.position()), viewer.expires_at(),
                                   EntityId{viewer.follow()}};
  }
  return head;
}

}  // namespace

void Describe(const SavedHead& head, v1::SavedWorld& saved) {
  saved.set_hash(head.hash);
  // Older versions lack the field, and an export that is replayed must keep its size.
  if (head.format_version >= 3) saved.set_format_version(head.format_version);
  DescribeMoment(head, saved);
}

SavedHead ToSavedHead(const v1::SavedWorld& saved) {
  SavedHead head = ToMoment(saved);
  head.hash = saved.hash();
  head.format_version = std::max(saved.format_version(), 2U);
  return head;
}

void Describe(const SavedTick& tick, v1::SavedTick& message) {
  DescribeMoment(tick.head, message);
  message.mutable_new_viewers()->Add(tick.new_viewers.begin(), tick.new_viewers.end());
  if (tick.entities) Describe(*tick.entities, *message.mutable_entities());
  for (const EntityId id : tick.moved_ids) message.add_moved_ids(ToNumber(id));
  wire::Describe(tick.origins, *message.mutable_origins());
}

Result<SavedTick> ToSavedTick(const v1::SavedTick& message) {
  SavedTick tick{.head = ToMoment(message),
                 .new_viewers = wire::ToStrings(message.new_viewers()),
                 .moved_ids = wire::ToIds(message.moved_ids()),
                 .origins = wire::ToColumns(message.origins())};
  if (message.has_entities()) {
    TICKWELL_ASSIGN_OR_RETURN(tick.entities, ToSavedEntities(message.entities()));
  }
  return tick;
}

void Describe(const SavedEntities& entities, v1::SavedEntities& message) {
  message.set_entity_config(static_cast<std::uint32_t>(entities.entity_config));
  message.set_lod(wire::ToLod(entities.tier));
  for (const EntityId id : entities.ids) message.add_ids(ToNumber(id));
  wire::Describe(entities.positions, *message.mutable_positions());
  Fill(entities.updated_at, message.mutable_updated_at());
  Fill(entities.updated_alone_at, message.mutable_updated_alone_at());
  for (const auto& values : entities.attributes)
    Fill(values, message.add_attributes()->mutable_values());
  for (const auto& [anchors, rates] : entities.runs) {
    v1::SavedRuns& runs = *message.add_runs();
    Fill(anchors, runs.mutable_anchors());
    Fill(rates, runs.mutable_rates());
  }
  for (const auto& values : entities.bases) Fill(values, message.add_bases()->mutable_values());
  for (const auto& [first_id, rolls] : entities.dice) {
    message.add_dice(ToNumber(first_id));
    message.add_rolls(rolls);
  }
  DescribeSideTables(entities, message);
}

Result<SavedEntities> ToSavedEntities(const v1::SavedEntities& message) {
  SavedEntities entities{.entity_config = message.entity_config(),
                         .ids = wire::ToIds(message.ids()),
                         .positions = wire::ToColumns(message.positions()),
                         .updated_at = ToVector(message.updated_at()),
                         .updated_alone_at = ToVector(message.updated_alone_at())};
  TICKWELL_ASSIGN_OR_RETURN(entities.tier, ToSavedTier(message.lod()));
  for (const auto& column : message.attributes())
    entities.attributes.push_back(ToVector(column.values()));
  for (const auto& column : message.bases()) entities.bases.push_back(ToVector(column.values()));
  for (const auto& runs : message.runs())
    entities.runs.push_back({ToVector(runs.anchors()), ToVector(runs.rates())});
  for (const auto& key : message.keys()) entities.keys.push_back({EntityId{key.id()}, key.key()});
  for (const auto& pin : message.pins()) {
    TICKWELL_ASSIGN_OR_RETURN(const Tier tier, ToSavedTier(pin.lod()));
    entities.pins.push_back({EntityId{pin.id()}, tier});
  }
  for (const auto& effect : message.effects()) {
    entities.effects.push_back({EntityId{effect.id()}, effect.effect(), effect.strength(),
                                effect.ends_at(), Name(effect.source()), effect.progress()});
  }
  entities.routes = wire::ConvertEach(message.routes(), ToSavedRoute);
  if (message.dice_size() != message.rolls_size()) return Impossible("dice");
  for (int i = 0; i < message.dice_size(); ++i)
    entities.dice.push_back({EntityId{message.dice(i)}, message.rolls(i)});
  return entities;
}

}  // namespace tickwell::stored
