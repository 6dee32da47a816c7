// The engine foresees when an entity can cross an aura's edge, and the model looks at every beat.
// Here they meet crowds at scales where rounding, cells and leaves all matter.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/base/random.h"
#include "reference/twins.h"
#include "support/property.h"

namespace tickwell::reference {
namespace {

class Crowd {
 public:
  Crowd()
      : config_(Config()),
        twins_(config_, {.workers = {OnThreads(2), PickOne<std::size_t>({0, 100'000})}}) {
    twins_.Apply(SpawnCommand{"unit", kSize, Points(kSize, side_, origin_)});
    twins_.Apply(UpdateViewersCommand{.set = {{.name = "eye", .follow = kFirst}}});
    twins_.Apply(WalkCommand{Some(PickOne<std::size_t>({10, kSize})), Route()});
    twins_.Apply(
        ModifyCommand{.ids = Some(PickOne<std::size_t>({1, 30})), .apply_effects = {{"fire"}}});
  }

  void PlayOne() {
    const std::vector<EntityId> ids = Some(PickOne<std::size_t>({1, 5, 5, kSize}));
    const int kind = Pick(0, 8);
    if (kind == 0) twins_.Apply(MoveCommand{ids, Points(ids.size(), side_, origin_)});
    if (kind == 1) twins_.Apply(WalkCommand{ids, Route()});
    if (kind == 2) twins_.Apply(ModifyCommand{.ids = ids, .set = {{"Power", {Pick(0, 4) * 1.0}}}});
    if (kind == 3)
      twins_.Apply(
          ModifyCommand{.ids = Some(3), .apply_effects = {{"fire", Pick(1, 3) * 1.0, Us(9s)}}});
    if (kind == 4) twins_.Apply(DespawnCommand{Some(5)});
    twins_.Apply(PickOne<StepCommand>({{Us(1s), 3}, {Us(250ms), 9}, {Us(6s), 1}}));
    twins_.CompareHashes();
  }

 private:
  static constexpr std::size_t kSize = 400;

  WorldConfig Config() const {
    WorldConfig config =
        Pick(0, 2) == 0 ? ConfigWith({{.target = "Pool"}}) : LodConfigWith({{.target = "Pool"}});
    config.viewers.clear();
    config.aura_interval = Us(500ms);
    config.effects = {
        {.name = "fire", .aura = {{"warm", PickOne<double>({0, 1, 5, 5, 40}) * unit_}}},
        {.name = "warm", .modifiers = {{.target = "Pool", .rate_bonus = 1}}}};
    UnitOf(config).movement = {unit_ * PickOne<double>({0.125, 1, 30}), "Power"};
    if (!UnitOf(config).simulation_lod) return config;
    for (TierConfig* tier : {&LodOf(config).high, &LodOf(config).medium, &LodOf(config).low})
      *tier->distance *= unit_;
    LodOf(config).off.policy = static_cast<OffPolicy>(Pick(0, 3));
    return config;
  }

  // Often on a grid, so that many are exactly at an edge.
  PositionColumns Points(std::size_t count, double side, double offset) const {
    const double grid = PickOne<double>({1e-3, 1});
    PositionColumns points;
    for (std::size_t axis = 0; axis < axes_; ++axis) {
      const RandomColumn column(static_cast<std::uint64_t>(Pick(0, 1 << 30)), axis,
                                {-side / 2, side / 2});
      for (std::size_t i = 0; i < count; ++i)
        points[axis].push_back(offset + std::round(column[i] / grid) * grid * unit_);
    }
    return points;
  }

  RouteSpec Route() const {
    RouteSpec route{.loop = Pick(0, 2) == 0, .relative = true};
    for (int i = Pick(1, 4); i > 0; --i)
      route.waypoints.push_back(Points(1, PickOne<double>({10, 300}), 0));
    return route;
  }

  std::vector<EntityId> Some(std::size_t count) const {
    std::vector<EntityId> ids;
    for (const auto& [id, entity] : twins_.naive().entities()) ids.push_back(id);
    std::ranges::rotate(ids, ids.begin() + Pick(0, static_cast<int>(ids.size())));
    ids.resize(std::min(count, ids.size()));
    return ids;
  }

  double unit_ = PickOne<double>({1, 1, 1e-4, 1e6});
  double origin_ = unit_ * PickOne<double>({0, 0, 1e9, 1e15});
  double side_ = PickOne<double>({30, 200, 2'000});
  std::size_t axes_ = PickOne<std::size_t>({1, 2, 2, 3});
  WorldConfig config_;
  Twins twins_;
};

TEST(AuraEdges, AreCrossedAtTheSameBeatsAsInTheModel) {
  CheckProperty(
      [] {
        Crowd crowd;
        for (int i = 0; i < 10; ++i) crowd.PlayOne();
      },
      0.25);
}

}  // namespace
}  // namespace tickwell::reference
