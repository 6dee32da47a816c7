#pragma once

#include <cstddef>
#include <vector>

namespace tickwell::bench {

// The steady world with no framework at all: one vectorised pass over plain columns on every frame.
struct BareLoop {
  std::vector<double> health;
  std::vector<double> stamina;
  std::vector<double> hunger;
  std::vector<double> mana;
  std::vector<double> power;
  std::vector<double> mana_remainder;  // In microseconds, for each entity as in the engine.

  // Returns how many entities became hungry. It only counts them, which is less than the engine
  // does.
  std::size_t RunFrame(double delta_micros);
};

}  // namespace tickwell::bench
