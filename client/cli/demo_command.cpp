// Stands in for a game, so that a world has something to show.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <limits>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "cli/commands.h"
#include "common/text.h"
#include "wire/values.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

constexpr Micros kBeat = 100'000;
constexpr std::int64_t kBeatsBetweenHits = 5;
constexpr int kMaxWalkers = 16;

bool IsInSchemas(const v1::Schemas& schemas, const std::string& name) {
  const auto is_it = [&](const v1::Attribute& own) {
    return LowerCase(own.name()) == LowerCase(name);
  };
  return std::ranges::any_of(schemas.vital().attributes(), is_it) ||
         std::ranges::any_of(schemas.combat().attributes(), is_it) ||
         std::ranges::any_of(schemas.support().attributes(), is_it);
}

// The first attribute that grows back, or else the first that has any rule.
std::string AttributeToHit(const v1::WorldConfig& config) {
  std::string any;
  for (const v1::RegenerationProfile& profile : config.regeneration_profiles()) {
    for (const v1::RegenerationRule& rule : profile.rules()) {
      // A world skips such a rule, with only a warning.
      if (!IsInSchemas(config.schemas(), rule.target())) continue;
      if (rule.constant_rate() > 0) return rule.target();
      if (any.empty()) any = rule.target();
    }
  }
  return any;
}

// How far the High tier reaches, which sets the scale of everything else.
double ReachIn(const v1::GetWorldResponse& world) {
  double reach = 0;
  for (const v1::Population& population : world.populations()) {
    if (!population.tier_distances().empty()) reach = std::max(reach, population.tier_distances(0));
  }
  return reach > 0 ? reach : 50;
}

class Game {
 public:
  Game(const Context& context, const v1::GetWorldResponse& world)
      : context_(context),
        attribute_(AttributeToHit(world.config())),
        reach_(ReachIn(world)),
        steps_(world.clock() == v1::CLOCK_MANUAL && !world.paused()),
        homes_(world.viewers().begin(),
               world.viewers().begin() + std::min(world.viewers_size(), kMaxWalkers)) {
    if (!homes_.empty()) return;
    v1::Viewer& guest = homes_.emplace_back();
    guest.set_name("demo");
    guest.mutable_ttl()->set_seconds(10);
  }

  void Announce() const {
    const auto count = std::ranges::count(homes_, std::uint64_t{0}, &v1::Viewer::follow);
    std::cout << fmt::format("walking {} viewer{}{}; Ctrl-C stops", count, count == 1 ? "" : "s",
                             attribute_.empty() ? "" : ", and hitting " + Quoted(attribute_))
              << '\n'
              << std::flush;
  }

  Status Play(std::int64_t beat) {
    v1::ApplyRequest batch;
    batch.set_world(context_.arguments.world);
    const std::vector<v1::Viewer> viewers = ViewersAt(beat);
    v1::UpdateViewersRequest& moves = *batch.add_commands()->mutable_update_viewers();
    for (const v1::Viewer& viewer : viewers) {
      if (viewer.follow() == 0) *moves.add_set() = viewer;
    }
    if (!attribute_.empty() && beat % kBeatsBetweenHits == 0) {
      const v1::Viewer& attacker =
          viewers[static_cast<std::size_t>(beat / kBeatsBetweenHits) % viewers.size()];
      TICKWELL_ASSIGN_OR_RETURN(*batch.add_commands()->mutable_modify(), HitAround(attacker));
    }
    if (steps_) *batch.add_commands()->mutable_step()->mutable_delta() = wire::ToDuration(kBeat);
    return context_.client.Apply(batch).status();
  }

 private:
  // Each walks a circle that starts where it stood, unless it follows an entity.
  std::vector<v1::Viewer> ViewersAt(std::int64_t beat) const {
    const double radius = 6 * reach_;
    const double angle = static_cast<double>(beat) / 200;
    std::vector<v1::Viewer> viewers = homes_;
    for (v1::Viewer& viewer : viewers) {
      if (viewer.follow() != 0) continue;
      v1::Position& position = *viewer.mutable_position();
      position.set_x(position.x() + radius * std::sin(angle));
      position.set_y(position.y() + radius * (1 - std::cos(angle)));
    }
    return viewers;
  }

  // About half of those nearby lose up to four fifths of what they have.
  Result<v1::ModifyRequest> HitAround(const v1::Viewer& attacker) {
    auto nearby = context_.NewRequest<v1::QueryRequest>();
    nearby.add_attributes(attribute_);
    nearby.set_page_size(200);
    nearby.mutable_near()->set_entity(attacker.follow());
    if (attacker.follow() == 0) *nearby.mutable_near()->mutable_center() = attacker.position();
    nearby.mutable_near()->set_radius(2 * reach_);
    const Result<v1::QueryResponse> reply = context_.client.Query(nearby);
    // The entity that it followed has been despawned.
    if (!reply.ok() && reply.status().code() == StatusCode::kNotFound) return v1::ModifyRequest();
    TICKWELL_ASSIGN_OR_RETURN(const v1::QueryResponse found, reply);
    v1::ModifyRequest hits;
    hits.set_skip_missing(true);
    v1::AttributeColumn damage;
    damage.set_attribute(attribute_);
    for (int i = 0; i < found.ids_size(); ++i) {
      if (found.ids(i) == attacker.follow() || (i > 0 && random_() % 2 == 0)) continue;
      hits.add_ids(found.ids(i));
      damage.add_values(-found.columns(0).values(i) *
                        std::uniform_real_distribution(0.1, 0.8)(random_));
    }
    if (!hits.ids().empty()) *hits.add_add() = damage;
    return hits;
  }

  const Context& context_;
  std::string attribute_;
  double reach_;
  bool steps_;
  std::vector<v1::Viewer> homes_;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

Status Demo(const Context& context) {
  std::int64_t beats = std::numeric_limits<std::int64_t>::max();
  if (!context.arguments.duration.empty()) {
    TICKWELL_ASSIGN_OR_RETURN(
        const auto duration,
        ForOption("--duration", worldfile::ParseDuration(context.arguments.duration)));
    beats = wire::ToMicros(duration) / kBeat;
  }
  TICKWELL_ASSIGN_OR_RETURN(const auto world,
                            context.client.GetWorld(context.NewRequest<v1::GetWorldRequest>()));
  Game game(context, world);
  game.Announce();
  for (std::int64_t beat = 0; beat < beats; ++beat) {
    const auto next = std::chrono::steady_clock::now() + std::chrono::microseconds(kBeat);
    TICKWELL_RETURN_IF_ERROR(game.Play(beat));
    std::this_thread::sleep_until(next);
  }
  return {};
}

}  // namespace tickwell::cli
