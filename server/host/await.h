#pragma once

#include <future>
#include <memory>

#include "engine/status.h"

namespace tickwell::host {

// Starts a call with `start(done)`, and blocks until it has ended. Not for the host's own threads.
template <typename Start>
Status Await(const Start& start) {
  const auto outcome = std::make_shared<std::promise<Status>>();
  start([outcome](const Status& status) { outcome->set_value(status); });
  return outcome->get_future().get();
}

}  // namespace tickwell::host
