#include "calls/kept_event.h"

#include <tuple>

namespace tickwell::calls {

KeptEvent::KeptEvent(LoggedEvent logged) : position_(logged.position) {
  auto& [type, entered, tier, previous_tier, count, id, kind, threshold, effect, value, time, tick,
         key, cause, source, position] = logged.event;
  std::tie(type_, entered_, tier_, previous_tier_, count_, id_) =
      std::tie(type, entered, tier, previous_tier, count, id);
  std::tie(kind_, threshold_, effect_, value_, time_) =
      std::tie(kind, threshold, effect, value, time);
  key_ = std::move(key);
  if (cause.effect != nullptr || !cause.source.empty() || !source.empty() || position)
    rare_ = std::make_unique<const Rare>(Rare{std::move(cause), std::move(source), position});
}

void KeptEvent::Unpack(std::uint64_t tick, LoggedEvent& logged) const {
  static const Rare kNothing{};
  const auto& [cause, source, position] = rare_ ? *rare_ : kNothing;
  logged = {position_,
            {type_, entered_, tier_, previous_tier_, count_, id_, kind_, threshold_, effect_,
             value_, time_, tick, key_, cause, source, position}};
}

}  // namespace tickwell::calls
