// The entities' share of the state hash is a sum of terms, so a change replaces only its own. When
// an entity was last updated enters as `weight(id) * hash(time)`, so that moving a whole cohort's
// clock on takes one multiplication.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace tickwell {

// Of any number of entities. The sums wrap around.
struct HashSums {
  std::uint64_t terms = 0;
  std::uint64_t weights = 0;
  std::uint64_t weighted_times = 0;

  HashSums& operator+=(const HashSums& other) {
    terms += other.terms;
    weights += other.weights;
    weighted_times += other.weighted_times;
    return *this;
  }
  HashSums operator-() const { return {-terms, -weights, -weighted_times}; }

  std::uint64_t total() const { return terms + weighted_times; }
};

// One cohort's sums. They are kept from one hash to the next only while that is cheaper than
// starting over, so a world that nobody hashes pays nothing.
class CohortHash {
 public:
  bool is_kept() const { return sums_.has_value(); }

  void KeepFromZero() {
    sums_.emplace();
    entities_hashed_ = 0;
  }
  void Drop() { sums_.reset(); }

  // It took hashing `entities` of the cohort's `size` to work out the change.
  void Add(const HashSums& change, std::size_t entities, std::size_t size) {
    if (!sums_) return;
    *sums_ += change;
    entities_hashed_ += entities;
    if (entities_hashed_ > size + kSlack) Drop();
  }

  void SetAllUpdatedAt(std::uint64_t hash_of_time) {
    if (sums_) sums_->weighted_times = sums_->weights * hash_of_time;
  }

  // The sums must be kept.
  std::uint64_t Read() {
    entities_hashed_ = 0;
    return sums_->total();
  }

 private:
  static constexpr std::size_t kSlack = 64;

  std::optional<HashSums> sums_;
  std::size_t entities_hashed_ = 0;  // Since the last Read.
};

}  // namespace tickwell
