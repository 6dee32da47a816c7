#pragma once

#include <gtest/gtest.h>

#include "host/fake_clock.h"
#include "host/test_host.h"

namespace tickwell::host {

// A base of its own, so that it is made before the host.
struct OwnClock {
  FakeClock own_clock;
};

// One host, with its worlds in memory.
class HostFixture : private OwnClock, public testing::Test, protected TestHost {
 protected:
  HostFixture() : TestHost(own_clock) {}

  using TestHost::Run;
};

}  // namespace tickwell::host
