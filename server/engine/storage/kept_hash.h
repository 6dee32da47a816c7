// The entities' share of the state hash is a sum of terms, so a change replaces only its own. When
// an entity was last updated enters as `weight(id) * hash(time)`, so that moving a whole cohort's
// clock on takes one multiplication.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/storage/cohort.h"

namespace tickwell {

// Of any number of entities. The sums wrap around.
struct HashSums {
  std::uint64_t terms = 0;
  // `terms` leaves out these two: those of the targets of chained rules, and those of positions.
  std::uint64_t chained_terms = 0;
  std::uint64_t position_terms = 0;
  std::uint64_t weights = 0;
  std::uint64_t weighted_times = 0;

  HashSums& operator+=(const HashSums& other) {
    terms += other.terms;
    chained_terms += other.chained_terms;
    position_terms += other.position_terms;
    weights += other.weights;
    weighted_times += other.weighted_times;
    return *this;
  }
  HashSums operator-() const {
    return {-terms, -chained_terms, -position_terms, -weights, -weighted_times};
  }

  std::uint64_t total() const { return terms + chained_terms + position_terms + weighted_times; }
};

// The sums of a world's entities. They are kept from one hash to the next only while that is
// cheaper than starting over, so a world that nobody hashes pays nothing.
class KeptHash {
 public:
  bool is_kept() const { return is_kept_; }

  void KeepFromZero(std::size_t cohort_count) {
    is_kept_ = true;
    terms_ = 0;
    position_terms_.reset();
    cohorts_.assign(cohort_count, {});
  }
  void Drop() { is_kept_ = false; }

  // `changes` is how many changes the sums cover. After too many, the hash is no longer kept.
  void AddTerms(std::uint64_t terms, std::size_t changes) {
    terms_ += terms;
    if (changes > changes_left_) Drop();
    changes_left_ -= std::min(changes, changes_left_);
  }
  void Add(const Cohort& cohort, const HashSums& sums, std::size_t changes) {
    if (!is_kept()) return;
    CohortSums& own = cohorts_[cohort.index];
    if (own.chained_terms) *own.chained_terms += sums.chained_terms;
    AddPositionTerms(sums.position_terms);
    own.weights += sums.weights;
    own.weighted_times += sums.weighted_times;
    AddTerms(sums.terms, changes);
  }

  void SetAllUpdatedAt(const Cohort& cohort, std::uint64_t hash_of_time) {
    if (!is_kept()) return;
    CohortSums& own = cohorts_[cohort.index];
    own.weighted_times = own.weights * hash_of_time;
  }

  // An update of a whole cohort changes all its chained terms, so they wait for the next hash.
  void ForgetChainedTerms(const Cohort& cohort) {
    if (is_kept()) cohorts_[cohort.index].chained_terms.reset();
  }
  bool KnowsChainedTerms(const Cohort& cohort) const {
    return cohorts_[cohort.index].chained_terms.has_value();
  }
  void KeepChainedTermsFromZero(const Cohort& cohort) { cohorts_[cohort.index].chained_terms = 0; }

  // Likewise, a large Move leaves the terms of all positions to the next hash.
  void ForgetPositionTerms() {
    position_terms_.reset();
    has_unhashed_moves_ = true;
  }
  bool KnowsPositionTerms() const { return is_kept() && position_terms_; }
  void SetPositionTerms(std::uint64_t terms) { position_terms_ = terms; }
  void AddPositionTerms(std::uint64_t terms) {
    if (position_terms_) *position_terms_ += terms;
  }
  bool has_unhashed_moves() const { return has_unhashed_moves_; }

  // All sums must be known.
  std::uint64_t Read(std::size_t entity_count) {
    // Most changes replace one of an entity's several terms.
    changes_left_ = 2 * entity_count + kSpareChanges;
    has_unhashed_moves_ = false;
    std::uint64_t total = terms_ + *position_terms_;
    for (const CohortSums& own : cohorts_) total += *own.chained_terms + own.weighted_times;
    return total;
  }

 private:
  static constexpr std::size_t kSpareChanges = 64;

  struct CohortSums {
    std::optional<std::uint64_t> chained_terms = 0;
    std::uint64_t weights = 0;
    std::uint64_t weighted_times = 0;
  };

  bool is_kept_ = false;
  std::uint64_t terms_ = 0;
  std::optional<std::uint64_t> position_terms_;
  bool has_unhashed_moves_ = false;
  std::vector<CohortSums> cohorts_;
  std::size_t changes_left_ = 0;  // Until starting over would have been cheaper.
};

}  // namespace tickwell
