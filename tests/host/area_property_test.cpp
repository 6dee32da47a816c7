#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <variant>

#include "engine/hosting.h"
#include "engine/world/world_impl.h"
#include "host/area_reader.h"
#include "reference/random_world.h"
#include "reference/twins.h"
#include "support/property.h"

namespace tickwell::host {
namespace {

using reference::Pick;
using reference::PickOne;

WorldConfig ConfigThatRewinds() {
  WorldConfig config = reference::RandomConfig(reference::Chaining::kAllowed);
  config.rewind_ticks = 3;
  return config;
}

// A hosted world with a config that was drawn at random. The twins draw commands that are valid.
class RandomPlay {
 public:
  RandomPlay() {
    Must(server_.Create(""));
    Change([&](calls::WorldState& state) { state.world = TestWorld(configs_.back()); });
    for (int i = 0; i < 3; ++i) Play(reference::RandomSpawn(configs_.back(), 40));
    Play(UpdateViewersCommand{.set = {{"eye"}}});
    for (int i = 0; i < 3; ++i) AddArea();
    for (int i = 0; i < 2; ++i) AddAreasOfAll();
  }

  void PlayOne() {
    const int choice = Pick(0, 22);
    if (choice == 0) {
      Reload();
    } else if (choice < 4) {
      eye_[Pick(0, 2) == 0 ? 0 : 1] += PickOne<double>({0.5, -0.5, 3, -3, 25, -25});
      Play(UpdateViewersCommand{.set = {{"eye", eye_}}});
    } else if (choice < 6) {
      const std::string name = "eye " + std::to_string(Pick(0, 4));
      const Position position = {10.0 * Pick(-6, 6), 10.0 * Pick(-2, 2), 0};
      Play(Pick(0, 4) == 0 ? UpdateViewersCommand{.remove = {name}}
                           : UpdateViewersCommand{.set = {{name, position}}});
    } else if (choice < 8) {
      RewindAtRandom();
    } else if (choice < 11) {
      Play(StepCommand{PickOne<Micros>({30'000, 400'000})});
    } else {
      Play(reference::RandomCommand(twins_.naive().config(), twins_.naive()));
    }
  }

  // Also without a message, since silence says that nothing has changed.
  void ReadAndCompare() {
    for (std::size_t i = 0; i < readers_.size(); ++i) {
      const bool is_slow = i == 0;
      if (is_slow && Pick(0, 6) > 0) continue;
      readers_[i].Read();
      RC_ASSERT(readers_[i].end.message() == "");
      Compare(readers_[i].mirror.Entities(Now()), specs_[i], eye_);
      if (i < kAreasWithStates) CompareStates(readers_[i].mirror);
    }
    for (std::size_t i = 0; i < readers_of_all_.size(); ++i) {
      if (i == 0 && Pick(0, 6) > 0) continue;
      readers_of_all_[i].Read();
      RC_ASSERT(readers_of_all_[i].end.message() == "");
      CompareAll(readers_of_all_[i].mirror);
    }
  }

 private:
  static constexpr std::size_t kAreasWithStates = 2;

  void AddArea() {
    v1::WatchAreaRequest request;
    request.set_with_effects(readers_.size() < kAreasWithStates);
    request.set_with_thresholds(request.with_effects());
    request.set_viewer("eye");
    request.set_radius(PickOne<double>({12, 40, 90, 1e6}));
    QuerySpec spec = reference::RandomQuery(configs_.back());
    if (Pick(0, 3) == 0) spec.attributes.reset();
    if (spec.attributes)
      request.mutable_attributes()->Add(spec.attributes->begin(), spec.attributes->end());
    request.mutable_entity_configs()->Add(spec.entity_configs.begin(), spec.entity_configs.end());
    specs_.push_back({.attributes = spec.attributes,
                      .projected = true,
                      .entity_configs = spec.entity_configs,
                      .near = Sphere{{}, request.radius()}});
    readers_.emplace_back(server_, request);
  }

  // It has the viewers that random commands make, too.
  void AddAreasOfAll() {
    v1::WatchAreasRequest request;
    request.set_radius(radius_of_all_);
    readers_of_all_.emplace_back(server_, request);
  }

  AreaMirror::WorldTime Now() { return AreaMirror::WorldTime(twins_.engine().time()); }

  template <typename Function>
  void Change(const Function& function) {
    Must(server_.Run([&](calls::WorldState& state) {
      ClearEvents(state.world);
      function(state);
      state.Publish(state.world.events());
      ++state.sequence;
      return Status();
    }));
  }

  void Play(reference::Command command) {
    auto* step = std::get_if<StepCommand>(&command);
    const std::uint32_t frames = step != nullptr ? std::exchange(step->frames, 1) : 1;
    for (std::uint32_t i = 0; i < frames; ++i) {
      PlayOnce(command);
      if (step != nullptr)
        ticks_.insert_or_assign(twins_.engine().tick(), std::pair(twins_.naive(), eye_));
    }
  }

  void RewindAtRandom() {
    const std::optional<std::uint64_t> earliest = EarliestRewindTick(twins_.engine());
    const auto tick = twins_.engine().tick() - static_cast<std::uint64_t>(Pick(0, 4));
    if (!earliest || tick < *earliest || tick > twins_.engine().tick() || !ticks_.contains(tick))
      return;
    twins_.Rewind(tick, ticks_.at(tick).first);
    eye_ = ticks_.at(tick).second;
    Change([&](calls::WorldState& state) { Must(Rewind(state.world, tick)); });
  }

  void PlayOnce(const reference::Command& command) {
    twins_.Apply(command);
    Change([&](calls::WorldState& state) {
      std::visit([&](const auto& own) { Run(state, own); }, command);
    });
  }

  static void Run(calls::WorldState& state, const StepCommand& step) {
    // The twins have had their turn, so this cannot be left for another slice.
    const Status outcome = RunFrame(state.world, step.delta).status();
    RC_PRE(!IsUnfinished(outcome));
    Must(outcome);
  }
  static void Run(calls::WorldState& state, const ModifyCommand& command) {
    std::ignore = Modify(state.world, command);
  }
  static void Run(calls::WorldState& state, const SpawnCommand& command) {
    std::ignore = Spawn(state.world, command);
  }
  static void Run(calls::WorldState& state, const DespawnCommand& command) {
    Must(Despawn(state.world, command));
  }
  static void Run(calls::WorldState& state, const MoveCommand& command) {
    Must(Move(state.world, command));
  }
  static void Run(calls::WorldState& state, const WalkCommand& command) {
    Must(Walk(state.world, command));
  }
  static void Run(calls::WorldState& state, const PinLodCommand& command) {
    Must(PinLod(state.world, command));
  }
  static void Run(calls::WorldState& state, const UpdateViewersCommand& command) {
    Must(UpdateViewers(state.world, command));
  }

  void Reload() {
    const WorldConfig& config =
        configs_.emplace_back((Pick(0, 2) == 0 ? reference::RandomEdit : reference::RandomRetuning)(
            twins_.naive().config()));
    if (!twins_.UpdateConfig(config)) return;
    Change([&](calls::WorldState& state) {
      Problems problems;
      Must(UpdateConfig(state.world, config, problems, {.accept_loss = true}));
      state.config_sequence = state.sequence + 1;
    });
  }

  void CompareAll(const AreaMirror& mirror) {
    const ViewersByName& viewers = twins_.engine().viewers();
    RC_ASSERT(std::ranges::equal(mirror.Viewers(), std::views::keys(viewers)));
    std::set<std::uint64_t> in_any;
    for (const auto& [name, viewer] : viewers) {
      Compare(mirror.EntitiesNear(name, Now()),
              {.projected = true, .near = Sphere{{}, radius_of_all_}}, viewer.position);
      for (const std::uint64_t id : mirror.IdsNear(name)) in_any.insert(id);
    }
    RC_ASSERT(std::ranges::equal(mirror.Entities(), in_any, {}, &AreaMirror::Entity::id));
  }

  void Compare(const std::vector<AreaMirror::Entity>& mirrored, QuerySpec spec,
               const Position& center) {
    const World& world = twins_.engine();
    spec.near->center = center;
    const Page page = Must(Query(world, spec, {.with_positions = true}));
    RC_ASSERT(mirrored.size() == page.ids.size());
    for (std::size_t row = 0; row < mirrored.size(); ++row) {
      const EntityId id = page.ids[row];
      const Archetype& archetype = world.impl().entities[id].archetype();
      RC_ASSERT(mirrored[row].id == ToNumber(id));
      RC_ASSERT(mirrored[row].entity_config == archetype.name);
      const double allowed = world.impl().entities[id].walks() ? 1e-9 : 0;
      for (std::size_t axis = 0; axis < kAxes; ++axis)
        RC_ASSERT(std::abs(mirrored[row].position[axis] - page.positions[axis][row]) <= allowed);
      for (const auto& [slot, values] : page.columns) {
        const bool is_chained = archetype.RuleFor(slot) != archetype.RunFor(slot);
        const double expected = is_chained ? Must(world.ReadAttribute(id, slot)) : values[row];
        const double got = mirrored[row].values.at(world.attribute_names()[slot]);
        RC_ASSERT(std::abs(got - expected) <= std::max(1e-9, 1e-15 * std::abs(expected)));
      }
    }
  }

  void CompareStates(const AreaMirror& mirror) {
    const World& world = twins_.engine();
    for (const auto& mirrored : mirror.Entities(AreaMirror::WorldTime(world.time()))) {
      const auto read = [&](bool projected) {
        return Must(GetEntities(world, {{EntityId{mirrored.id}}, projected})).entities.at(0);
      };
      const EntityInfo present = read(true);
      RC_ASSERT(std::ranges::equal(mirrored.effects, present.effects, IsSameEffect));
      const Archetype& archetype = world.impl().entities[present.id].archetype();
      std::vector<std::string> holding;
      for (std::size_t i = 0; i < archetype.thresholds.size(); ++i) {
        const Slot slot = archetype.thresholds[i].attribute;
        const bool is_chained = archetype.RuleFor(slot) != archetype.RunFor(slot);
        if ((is_chained ? read(false) : present).thresholds[i].holds)
          holding.emplace_back(present.thresholds[i].name.text());
      }
      RC_ASSERT(mirrored.thresholds == holding);
    }
  }

  static bool IsSameEffect(const AreaMirror::Effect& got, const EffectState& wanted) {
    return got.name == wanted.name.text() && got.strength == wanted.strength &&
           got.source == wanted.source.text() && got.dormant == wanted.dormant &&
           got.time_left.value_or(AreaMirror::WorldTime(kNever)).count() ==
               wanted.time_left.value_or(kNever);
  }

  FakeClock clock_;
  TestHost server_{clock_};
  std::deque<WorldConfig> configs_ = {ConfigThatRewinds()};
  reference::Twins twins_{configs_.back(), {}};
  Position eye_{};
  std::map<std::uint64_t, std::pair<reference::NaiveWorld, Position>> ticks_;  // With the eye.
  std::vector<QuerySpec> specs_;
  std::deque<AreaReader> readers_;
  double radius_of_all_ = PickOne<double>({12, 40, 90});
  std::deque<AreasReader> readers_of_all_;
};

TEST(WatchedArea, AgreesWithAProjectedQueryUnderRandomPlay) {
  CheckProperty(
      [] {
        RandomPlay play;
        for (int i = 0; i < 60; ++i) {
          play.PlayOne();
          play.ReadAndCompare();
        }
      },
      0.25);
}

}  // namespace
}  // namespace tickwell::host
