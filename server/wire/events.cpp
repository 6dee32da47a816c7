#include "wire/events.h"

#include "wire/values.h"

namespace tickwell::wire {

v1::Event ToMessage(const Event& event) {
  v1::Event message;
  message.set_id(ToNumber(event.id));
  message.set_threshold(event.threshold->name);
  message.set_entered(event.entered);
  message.set_value(event.value);
  *message.mutable_time() = ToDuration(event.time);
  message.set_tick(event.tick);
  return message;
}

}  // namespace tickwell::wire
