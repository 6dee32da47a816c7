#pragma once

#include "engine/world.h"

namespace tickwell {

// Makes several commands one change: unless it is committed, its end takes them all back, and their
// events with them. No frame may run inside it, no config be switched, and no other one begun.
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

  void Commit() { world_.undo_log.reset(); }

 private:
  World& world_;
};

}  // namespace tickwell
