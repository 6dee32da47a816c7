#pragma once

#include <vector>

#include "engine/engine.h"
#include "reference/naive_world.h"
#include "reference/random_world.h"
#include "support/test_world.h"

namespace tickwell::reference {

// The engine and the naive model side by side. Any difference, in any bit, fails the property.
class Twins {
 public:
  // The config must outlive the twins.
  Twins(const WorldConfig& config, WorldOptions options);

  const NaiveWorld& naive() const { return naive_; }
  const TestWorld& engine() const { return engine_; }

  // Gives both the command, and compares the events.
  void Apply(const Command& command);

  // Gives both several commands in a transaction that is then taken back.
  void ApplyAndRollBack(const WorldConfig& config);

  void CompareEntities(bool projected) const;
  void CompareQuery(const QuerySpec& spec, std::size_t page_size) const;

 private:
  TestWorld engine_;
  NaiveWorld naive_;
};

}  // namespace tickwell::reference
