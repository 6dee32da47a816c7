#pragma once

#include "engine/world.h"

namespace tickwell {

// Makes several commands one change: unless it is committed, its end takes them all back, and their
// events with them. Inside it, Step and UpdateConfig are refused, and beginning another one throws
// std::logic_error.
//
//   Transaction transaction(world);
//   TICKWELL_RETURN_IF_ERROR(Modify(world, pay_mana).status());
//   TICKWELL_RETURN_IF_ERROR(Modify(world, deal_damage).status());
//   transaction.Commit();
class Transaction {
 public:
  explicit Transaction(World& world);
  ~Transaction();

  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void Commit();

 private:
  WorldImpl* world_;  // Null once it is committed.
};

}  // namespace tickwell
