#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "calls/limits.h"
#include "calls/schedule.h"
#include "engine/hosting.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/worlds.pb.h"
#include "wire/values.h"

namespace tickwell::calls {

struct WorldState;

// Holds one live world to the limits. Memory is reckoned from what the world holds, and not
// measured, so that a call can be refused before it allocates, and gets the same answer each time.
class Quota {
 public:
  // A stored world keeps room for the copy that its snapshots take.
  Quota(const Limits& limits, std::shared_ptr<UsageCounter> memory, bool is_stored);

  // Each refuses what is past a limit, or else sets aside the memory that it will take.
  Status Reserve(const World& world, const v1::SpawnRequest& request);
  Status Reserve(const World& world, const v1::Selector& selector);
  Status Reserve(const World& world, const v1::UpdateViewersRequest& request);
  Status Reserve(const World& world, const v1::StepRequest& request) const;
  Status Reserve(const World& world, const v1::UpdateConfigRequest& request);
  Status ReserveImport(const World& world, const World& exported);
  // For finding entities of these entity configs, or of all, by where they stand.
  Status ReserveSpatialIndex(const World& world, const std::vector<std::string>& entity_configs,
                             std::string_view field_name);
  Status ReserveRequestId();
  Status ReserveScheduled(std::size_t bytes);
  Status ReserveNewWorld(const v1::WorldConfig& config);
  // To be called again after each part of a snapshot that is loaded.
  Status ReserveCopy(const World& world, const Schedule& schedule);

  template <typename Request>
    requires requires(Request request) { request.ids(); }
  Status Reserve(const World& world, const Request& request) {
    return ReserveForTargets(world, request, CountNamed(request), "ids");
  }
  // Other calls ask for nothing.
  static Status Reserve(const World& /*world*/, const google::protobuf::Message& /*request*/) {
    return {};
  }

  // For a call on `count` entities, which its field `field_name` names or selects.
  template <typename Request>
  Status ReserveForTargets(const World& world, const Request& request, std::uint64_t count,
                           std::string_view field_name) {
    TICKWELL_RETURN_IF_ERROR(limits_.Check(&Limits::ids, count, field_name));
    count = std::min<std::uint64_t>(count, world.entity_count());
    // Of those that do not walk, a move saves only positions, which take as much as its request.
    constexpr bool kIsMove = std::is_same_v<Request, v1::MoveRequest>;
    if constexpr (kIsMove) count = std::min<std::uint64_t>(count, CountWalkers(world));
    if constexpr (kIsMove || requires { request.select(); })
      TICKWELL_RETURN_IF_ERROR(ReserveUndo(world, count, field_name));
    return ReserveForEach(world, request, count);
  }

  // Replaces what was set aside with what the world now takes.
  void Recount(const WorldState& state);
  std::uint64_t bytes() const { return memory_.amount(); }

 private:
  template <typename Request>
  static std::uint64_t CountNamed(const Request& request) {
    return static_cast<std::uint64_t>(request.ids_size()) +
           static_cast<std::uint64_t>(request.keys_size());
  }

  Status ReserveForEach(const World& world, const v1::ModifyRequest& request, std::uint64_t count);
  Status ReserveForEach(const World& world, const v1::PinLodRequest& request, std::uint64_t count);
  Status ReserveForEach(const World& world, const v1::WalkRequest& request, std::uint64_t count);
  // Other calls add nothing to their entities.
  static Status ReserveForEach(const World& /*world*/, const google::protobuf::Message& /*request*/,
                               std::uint64_t /*count*/) {
    return {};
  }

  Status ReserveUndo(const World& world, std::uint64_t count, std::string_view field_name);
  Footprint FootprintOf(const World& world) const { return {world, is_stored_}; }
  Status CheckConfig(const v1::WorldConfig& config) const;
  Status CheckNames(const google::protobuf::Message& message) const;
  Status RaiseMemoryTo(std::uint64_t bytes, std::string_view field_name);

  Limits limits_;
  Reservation memory_;
  bool is_stored_;
  std::uint64_t undo_bytes_ = 0;  // That are set aside for the present transaction.
  std::uint64_t config_bytes_ = 0;
  std::optional<std::uint64_t> config_sequence_;  // Of the config that `config_bytes_` is for.
};

}  // namespace tickwell::calls
