#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "engine/rules/effect.h"
#include "engine/types.h"

namespace tickwell {

// One application of an effect on one entity. It is packed into half a cache line.
//
// Its progress toward a pulse is stored so that time does not change it. While that progress grows,
// the clock holds the time at which it was 0. Otherwise the clock holds the progress itself.
struct Instance {
  Name source;
  double strength = 1;

  EffectIndex effect : 12 = 0;
  // Its end less 1, which takes 53 bits even for kNever. No field can cross into the next word.
  std::uint64_t low_end : 52 = kLowBits;
  bool high_end : 1 = true;

  // All but the clock follow from the rest of the entity, as of its last threshold check.
  bool is_in_front : 1 = true;
  bool is_awake : 1 = false;
  std::uint64_t packed_clock : 53 = 0;
  std::uint8_t failed_conditions = 0;  // A bit for each.

  bool operator==(const Instance& other) const = default;

  static constexpr std::uint64_t kLowBits = (std::uint64_t{1} << 52) - 1;
  static EffectIndex IndexOf(const Instance& instance) { return instance.effect; }

  Micros ends_at() const {
    return static_cast<Micros>(std::uint64_t{high_end} << 52 | std::uint64_t{low_end}) + 1;
  }
  void set_ends_at(Micros time) {
    low_end = static_cast<std::uint64_t>(time - 1) & kLowBits;
    high_end = time - 1 > Micros{kLowBits};
  }
  // It has a sign, since an imported instance may have begun its progress before its world began.
  Micros clock() const { return static_cast<Micros>(std::uint64_t{packed_clock} << 11) >> 11; }
  void set_clock(Micros time) {
    packed_clock = static_cast<std::uint64_t>(time) & (2 * kLowBits + 1);
  }

  // Each of these takes the instance's own effect.
  bool IsProgressing(const Effect& own) const { return is_awake && own.every; }
  Micros ProgressAt(const Effect& own, Micros now) const {
    return IsProgressing(own) ? now - clock() : clock();
  }
  Micros NextPulse(const Effect& own) const {
    return IsProgressing(own) ? clock() + *own.every : kNever;
  }

  void SetAwake(const Effect& own, bool awake, Micros now) {
    // This turns a progress into the time at which it was 0, and that time back into a progress.
    if (own.every && awake != is_awake) set_clock(now - clock());
    is_awake = awake;
  }
};
static_assert(sizeof(Instance) == 32);
static_assert(kMaxEffects == 1 << 12);
static_assert(kMaxConditions <= 8 * sizeof(Instance::failed_conditions));

// One entity's instances, by their effect's index in the config and then oldest first.
//
// It is a single pointer, to a block that grows by just one instance at a time. With a std::vector,
// an entity's only instance would cost more in overhead than in content.
class InstanceList {
 public:
  InstanceList() = default;
  InstanceList(const InstanceList& other) { *this = other; }
  InstanceList(InstanceList&& other) noexcept = default;
  // It keeps its block if that is large enough.
  InstanceList& operator=(const InstanceList& other);
  InstanceList& operator=(InstanceList&& other) noexcept = default;
  ~InstanceList() = default;

  std::span<Instance> items() const {
    return block_ ? std::span(block_->data(), block_->size) : std::span<Instance>();
  }
  bool empty() const { return items().empty(); }
  std::size_t capacity() const { return block_ ? block_->capacity : 0; }
  // Where its memory starts, which can be prefetched without reading any of it.
  const void* address() const { return block_.get(); }

  // With the allocator's overhead.
  static std::size_t BytesFor(std::size_t capacity) {
    return capacity > 0 ? 2 * sizeof(Block) + capacity * sizeof(Instance) : 0;
  }

  void Assign(std::span<const Instance> instances);
  void Insert(std::size_t index, Instance instance);
  // These keep the memory.
  void Erase(std::size_t index);
  void Clear();

  void ShrinkToFit() { Reallocate(items().size()); }

 private:
  // `capacity` instances follow it, all of them constructed.
  struct Block {
    std::uint32_t size = 0;
    std::uint32_t capacity = 0;

    Instance* data() { return reinterpret_cast<Instance*>(this + 1); }
  };
  struct Free {
    void operator()(Block* block) const;
  };

  void Reallocate(std::size_t capacity);

  std::unique_ptr<Block, Free> block_;
};

inline bool HasEffect(std::span<const Instance> instances, EffectIndex effect) {
  return std::ranges::binary_search(instances, effect, {}, Instance::IndexOf);
}

// Whether the instances make their entity prompt.
inline bool LeadToAura(std::span<const Instance> instances, std::span<const Effect> effects) {
  return std::ranges::any_of(
      instances, [&](const Instance& instance) { return effects[instance.effect].leads_to_aura; });
}

}  // namespace tickwell
