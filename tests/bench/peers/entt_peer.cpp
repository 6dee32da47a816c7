// EnTT with a component for each attribute, all in one owning group, so that their pages line up
// and the systems can run over them as plain arrays.
#include <memory>

#include "bench/peers/peer.h"

#ifdef TICKWELL_HAS_ENTT

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <entt/entity/registry.hpp>
#include <vector>

namespace tickwell::bench {
enum class EnttId : std::uint32_t {};
}  // namespace tickwell::bench

// The default 32-bit id has room for only a million entities, and a 64-bit one costs more memory.
template <>
struct entt::internal::entt_traits<tickwell::bench::EnttId> {
  using value_type = tickwell::bench::EnttId;
  using entity_type = std::uint32_t;
  using version_type = std::uint8_t;
  static constexpr entity_type entity_mask = 0x3ff'ffff;  // NOLINT(readability-identifier-naming)
  static constexpr entity_type version_mask = 0x3f;       // NOLINT(readability-identifier-naming)
};

namespace tickwell::bench {
namespace {

template <std::size_t Index>
struct Number {
  double value = 0;
};

class EnttRegistry {
 public:
  EnttRegistry(const Values& start, bool has_lod) : has_lod_(has_lod) {
    if (has_lod) {
      registry_.group<Number<0>, Number<1>, Number<2>, Number<3>, Number<4>, Number<5>, Position,
                      LodState, Micros>();
    } else {
      registry_.group<Number<0>, Number<1>, Number<2>, Number<3>, Number<4>, Number<5>>();
    }
    std::vector<EnttId> ids(start[0].size());
    registry_.create(ids.begin(), ids.end());
    Insert<Number<0>>(ids, [&](std::size_t i) { return Number<0>{start[0][i]}; });
    Insert<Number<1>>(ids, [&](std::size_t i) { return Number<1>{start[1][i]}; });
    Insert<Number<2>>(ids, [&](std::size_t i) { return Number<2>{start[2][i]}; });
    Insert<Number<3>>(ids, [&](std::size_t i) { return Number<3>{start[3][i]}; });
    Insert<Number<4>>(ids, [&](std::size_t i) { return Number<4>{start[4][i]}; });
    Insert<Number<5>>(ids, [&](std::size_t) { return Number<5>(); });
    Insert<Position>(ids, [&](std::size_t i) { return Position{start[5][i], start[6][i]}; });
    if (!has_lod) return;
    Insert<LodState>(ids, [](std::size_t i) {
      return LodState{.spread_group = static_cast<std::uint8_t>((i + 1) % 8)};
    });
    Insert<Micros>(ids, [](std::size_t) { return Micros{0}; });
  }

  std::vector<Block> Blocks() {
    std::vector<Block> blocks;
    for (std::size_t first = 0; first < health_.size(); first += kPageSize) {
      Block& block = blocks.emplace_back(AtIndex(first));
      block.size = std::min(kPageSize, health_.size() - first);
      block.first = first;
      block.position = &Element(positions_, first);
      if (!has_lod_) continue;
      block.lod = &Element(registry_.storage<LodState>(), first);
      block.updated_at = &Element(registry_.storage<Micros>(), first);
    }
    return blocks;
  }

  // In an owning group, one look-up serves every component.
  Block At(EntityId id) { return AtIndex(health_.index(ToEnttId(id))); }
  std::size_t IndexOf(EntityId id) const { return health_.index(ToEnttId(id)); }
  Position& PositionOf(EntityId id) { return positions_.get(ToEnttId(id)); }

 private:
  using Registry = entt::basic_registry<EnttId>;
  template <typename Component>
  using Storage = Registry::storage_for_type<Component>;

  static constexpr std::size_t kPageSize = entt::component_traits<Number<0>, EnttId>::page_size;

  static EnttId ToEnttId(EntityId id) { return static_cast<EnttId>(ToNumber(id) - 1); }

  template <typename Pool>
  static typename Pool::value_type& Element(Pool& pool, std::size_t index) {
    return pool.raw()[index / kPageSize][index % kPageSize];
  }

  template <typename Component, typename Make>
  void Insert(const std::vector<EnttId>& ids, const Make& make) {
    auto& pool = registry_.storage<Component>();
    pool.reserve(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) pool.emplace(ids[i], make(i));
  }

  Block AtIndex(std::size_t i) {
    return {1,
            &Element(health_, i).value,
            &Element(stamina_, i).value,
            &Element(hunger_, i).value,
            &Element(mana_, i).value,
            &Element(power_, i).value,
            &Element(remainders_, i).value};
  }

  bool has_lod_;
  Registry registry_;
  Storage<Number<0>>& health_ = registry_.storage<Number<0>>();
  Storage<Number<1>>& stamina_ = registry_.storage<Number<1>>();
  Storage<Number<2>>& hunger_ = registry_.storage<Number<2>>();
  Storage<Number<3>>& mana_ = registry_.storage<Number<3>>();
  Storage<Number<4>>& power_ = registry_.storage<Number<4>>();
  Storage<Number<5>>& remainders_ = registry_.storage<Number<5>>();
  Storage<Position>& positions_ = registry_.storage<Position>();
};

}  // namespace

std::unique_ptr<Contender> MakeEnttPeer(const Workload& workload, const Values& start,
                                        const Workers& workers) {
  return std::make_unique<Peer<EnttRegistry>>(workload, start, workers);
}

}  // namespace tickwell::bench

#else

std::unique_ptr<tickwell::bench::Contender> tickwell::bench::MakeEnttPeer(
    const Workload& /*workload*/, const Values& /*start*/, const Workers& /*workers*/) {
  return nullptr;
}

#endif
