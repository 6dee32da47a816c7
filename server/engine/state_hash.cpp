#include "engine/state_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/lod/schedule.h"
#include "engine/regeneration/entity_state.h"

namespace tickwell {
namespace {

static_assert(std::endian::native == std::endian::little, "words are hashed as they lie in memory");

class Words {
 public:
  void Add(std::uint64_t word) { words_.push_back(word); }
  void AddNumber(double number) { Add(std::bit_cast<std::uint64_t>(number)); }
  void AddTime(Micros time) { Add(static_cast<std::uint64_t>(time)); }
  void AddText(std::string_view text) { Add(XXH3_64bits(text.data(), text.size())); }

  std::uint64_t TakeHash() {
    const std::uint64_t hash = XXH3_64bits(words_.data(), words_.size() * sizeof(std::uint64_t));
    words_.clear();
    return hash;
  }

 private:
  std::vector<std::uint64_t> words_;
};

std::uint64_t HashEntity(const World& world, const ConstEntity& entity, Words& words) {
  const EntityTemplate& kind = entity.kind();
  const EntityState state{kind, entity.row(), entity.updated_at()};
  const auto pin = world.lod.PinOf(kind, state.row.id());
  words.Add(ToNumber(state.row.id()));
  words.Add(kind.index);
  words.Add(IndexOf(entity.cohort.tier));
  words.Add(pin ? IndexOf(*pin) : kTiers.size());
  words.AddTime(IsFrozen(entity.cohort) ? 0 : world.time - state.updated_at);
  for (const double coordinate : state.row.position()) words.AddNumber(coordinate);
  for (Slot slot = 0; slot < kind.initial.size(); ++slot)
    words.AddNumber(state.row.attribute(slot));
  // Times count from the entity's last update, since a frozen entity's are moved on when it thaws.
  const auto add_time = [&](Micros time) {
    words.AddTime(time == kNever ? kNever : time - state.updated_at);
  };
  for (const Rule& rule : kind.rules) add_time(state.Anchor(rule));
  if (const ActiveEffects* effects = world.entities.effects().Find(state.row.id())) {
    for (const auto& [effect, strength, ends_at] : *effects) {
      words.AddText(effect->name);
      words.AddNumber(strength);
      add_time(ends_at);
    }
  }
  if (const Key key = world.entities.keys().Of(state.row.id())) words.AddText(*key);
  return words.TakeHash();
}

}  // namespace

std::uint64_t StateHash(const World& world) {
  Words words;
  // A sum, so that the order of the rows makes no difference.
  std::uint64_t entities = 0;
  for (const Cohort& cohort : world.entities.cohorts()) {
    for (const Chunk& chunk : cohort.chunks) {
      for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
        entities += HashEntity(world, {cohort, chunk, row}, words);
      }
    }
  }
  words.Add(entities);
  words.Add(world.tick);
  words.AddTime(world.time);
  words.Add(world.paused ? 1 : 0);
  words.Add(ToNumber(world.entities.next_id()));
  for (const auto& [name, viewer] : world.viewers.by_name()) {
    words.AddText(name);
    words.AddTime(viewer.expires_at);
    for (const double coordinate : viewer.position) words.AddNumber(coordinate);
  }
  return words.TakeHash();
}

}  // namespace tickwell
