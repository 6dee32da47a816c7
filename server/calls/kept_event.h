#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "engine/base/event_limit.h"
#include "engine/event.h"

namespace tickwell::calls {

struct LoggedEvent {
  std::uint64_t position = 0;  // How many events the world had raised before it.
  Event event;

  // The position after it. A folded event takes up the positions of all that it stands for.
  std::uint64_t end() const { return position + (IsFolded(event) ? event.count : 1); }
};

// A LoggedEvent in less memory, since a log may keep one for each entity of its world. It lacks the
// tick, which its whole batch shares, and allocates what few events have.
class KeptEvent {
 public:
  explicit KeptEvent(LoggedEvent logged);

  void Unpack(std::uint64_t tick, LoggedEvent& logged) const;

  std::uint64_t position() const { return position_; }
  bool is_folded() const { return IsFolded(type_, count_); }
  std::uint64_t end() const { return position_ + (is_folded() ? count_ : 1); }
  std::size_t bytes() const {
    return sizeof(*this) + (rare_ ? sizeof(Rare) + sizeof(void*) * 2 : 0);
  }

 private:
  struct Rare {
    Cause cause;
    Source source;
    std::optional<Position> position;
  };

  std::uint64_t position_;
  EventType type_;
  bool entered_;
  Tier tier_;
  Tier previous_tier_;
  std::uint32_t count_;
  EntityId id_;
  const EntityTemplate* kind_;
  const Threshold* threshold_;
  const Effect* effect_;
  double value_;
  Micros time_;
  Key key_;
  std::unique_ptr<const Rare> rare_;
};

}  // namespace tickwell::calls
