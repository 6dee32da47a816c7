#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "calls/limits.h"
#include "calls/reservation.h"
#include "engine/status.h"
#include "engine/world/world_impl.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/config.pb.h"
#include "tickwell/v1/worlds.pb.h"

namespace tickwell::calls {

struct WorldState;

// Holds one live world to the limits. Memory is reckoned from what the world holds, and not
// measured, so that a call can be refused before it allocates, and gets the same answer each time.
class Quota {
 public:
  // A stored world keeps room for the copy that its snapshots take.
  Quota(const Limits& limits, std::shared_ptr<UsageCounter> memory, bool is_stored);

  // Each refuses what is past a limit, or else sets aside the memory that it will take.
  Status Reserve(const WorldImpl& world, const v1::SpawnRequest& request);
  Status Reserve(const WorldImpl& world, const v1::ModifyRequest& request);
  Status Reserve(const WorldImpl& world, const v1::PinLodRequest& request);
  Status Reserve(const WorldImpl& world, const v1::UpdateViewersRequest& request);
  Status Reserve(const WorldImpl& world, const v1::StepRequest& request) const;
  Status Reserve(const WorldImpl& world, const v1::UpdateConfigRequest& request);
  Status ReserveNewWorld(const v1::WorldConfig& config);
  // To be called again after each part of a snapshot that is loaded.
  Status ReserveCopy(const WorldImpl& world);

  template <typename Request>
  Status Reserve(const WorldImpl& /*world*/, const Request& request) const {
    if constexpr (requires { request.ids(); }) return CheckIds(request);
    return {};
  }

  // Replaces what was set aside with what the world now takes.
  void Recount(const WorldState& state);
  std::uint64_t bytes() const { return memory_.amount(); }

 private:
  template <typename Request>
  Status CheckIds(const Request& request) const {
    const auto count = static_cast<std::uint64_t>(request.ids_size()) +
                       static_cast<std::uint64_t>(request.keys_size());
    return limits_.Check(&Limits::ids, count, "ids");
  }

  Status CheckConfig(const v1::WorldConfig& config) const;
  Status CheckNames(const google::protobuf::Message& message) const;
  Status RaiseMemoryTo(std::uint64_t bytes, std::string_view field_name);

  Limits limits_;
  Reservation memory_;
  std::uint64_t copies_;
  std::uint64_t config_bytes_ = 0;
  std::optional<std::uint64_t> config_sequence_;  // Of the config that `config_bytes_` is for.
};

}  // namespace tickwell::calls
