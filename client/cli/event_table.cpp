#include "cli/event_table.h"

#include <fmt/format.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "cli/output.h"

namespace tickwell::cli {
namespace {

// From `event` to `rate`.
std::vector<Cell> WhatHappened(const v1::Event& event) {
  switch (event.type()) {
    case v1::EVENT_TYPE_THRESHOLD:
      return {event.entered() ? "entered" : "left", event.threshold(), event.value(), ""};
    case v1::EVENT_TYPE_SPAWNED:
      return {"spawned", "count", std::uint64_t{event.count()}, ""};
    case v1::EVENT_TYPE_DESPAWNED:
      return {"despawned", event.threshold(), "", ""};
    case v1::EVENT_TYPE_LOD_CHANGED:
      return {"lod_changed", NameOf(event.lod()), "", ""};
    case v1::EVENT_TYPE_EFFECT_ENDED:
      return {"effect_ended", event.effect(), event.source(), ""};
    case v1::EVENT_TYPE_EFFECT_APPLIED:
      return {"effect_applied", event.effect(), event.source(), ""};
    case v1::EVENT_TYPE_ARRIVED: {
      const v1::Position& at = event.position();
      return {"arrived", fmt::format("at {},{},{}", at.x(), at.y(), at.z()), "", ""};
    }
    case v1::EVENT_TYPE_REFUSED:
      return {"refused", event.reason(), "", ""};
    case v1::EVENT_TYPE_REWOUND:
      return {"rewound", "", "", ""};
    default:
      return {"unknown", "", "", ""};
  }
}

}  // namespace

Table TabulateEvents(const google::protobuf::RepeatedPtrField<v1::Event>& events) {
  Table table{{"tick", "time", "id", "key", "entity_config", "event", "name", "value", "rate",
               "effect", "source"}};
  for (const v1::Event& event : events) {
    std::vector<Cell> row = {event.tick(), event.time(), event.id(), event.key(),
                             event.entity_config()};
    for (Cell& cell : WhatHappened(event)) row.push_back(std::move(cell));
    row.insert(row.end(), {event.cause().effect(), event.cause().source()});
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace tickwell::cli
