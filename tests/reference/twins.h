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
  TestWorld& engine() { return engine_; }

  // Gives both the command, and compares the events.
  void Apply(const Command& command);

  // Gives both several commands in a transaction that is then taken back.
  void ApplyAndRollBack(const WorldConfig& config);

  // The config must outlive the twins. Returns whether both accepted it.
  bool UpdateConfig(const WorldConfig& config);

  // Replaces the engine with one that is made from its snapshot.
  void SaveAndRestore(const WorldConfig& config, WorldOptions options);

  // For an engine that was given a command without its model.
  void CopyModelOf(const Twins& other) { naive_ = other.naive_; }

  // `then` is the model as it was just after that tick's frame.
  void Rewind(std::uint64_t tick, const NaiveWorld& then) {
    Must(tickwell::Rewind(engine_, tick));
    naive_ = then;
  }

  void CompareHashes();
  void CompareTiers() const;
  void CompareEntities(bool projected) const;
  void CompareQuery(const QuerySpec& spec, std::size_t page_size);

 private:
  TestWorld engine_;
  NaiveWorld naive_;
};

}  // namespace tickwell::reference
