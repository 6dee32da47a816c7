#include "bench/bare_loop.h"

namespace tickwell::bench {
namespace {

double Clamp(double value) {
  const double at_least_zero = value < 0 ? 0 : value;
  return at_least_zero > 100 ? 100 : at_least_zero;
}

std::size_t Update(std::size_t count, double delta_micros, double* __restrict health,
                   double* __restrict stamina, double* __restrict hunger, double* __restrict mana,
                   const double* __restrict power, double* __restrict mana_remainder) {
  constexpr double kManaInterval = 500'000;  // Longer than a frame, so at most one completes.
  const double seconds = delta_micros / 1e6;
  std::size_t became_hungry = 0;
  for (std::size_t i = 0; i < count; ++i) {
    health[i] = Clamp(health[i] + (2 + 0.25 * power[i]) * seconds);
    stamina[i] = Clamp(stamina[i] + 5 * seconds);

    const double fed = hunger[i];
    hunger[i] = Clamp(fed - seconds);
    became_hungry += static_cast<std::size_t>(fed >= 20) & static_cast<std::size_t>(hunger[i] < 20);

    const double total = mana_remainder[i] + delta_micros;
    const double work = total >= kManaInterval ? kManaInterval : 0;
    mana_remainder[i] = total - work;
    mana[i] = Clamp(mana[i] + work * 3e-6);
  }
  return became_hungry;
}

}  // namespace

std::size_t BareLoop::RunFrame(double delta_micros) {
  return Update(health.size(), delta_micros, health.data(), stamina.data(), hunger.data(),
                mana.data(), power.data(), mana_remainder.data());
}

}  // namespace tickwell::bench
