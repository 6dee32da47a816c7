#pragma once

#include <gtest/gtest.h>

#include <boost/asio/io_context.hpp>
#include <chrono>
#include <optional>
#include <string>

#include "host/calls.h"
#include "host/fake_clock.h"
#include "host/host.h"
#include "support/messages.h"
#include "support/status_matchers.h"

namespace tickwell::host {

// A host on a fake clock, whose strands run on the test's thread when it lets them.
class HostFixture : public testing::Test {
 protected:
  static Done Into(std::optional<Status>& outcome) {
    return [&outcome](const Status& status) { outcome = status; };
  }

  void RunUntilIdle() {
    io_.restart();
    io_.poll();
  }

  // Starts a call with `start(done)`, and waits for it.
  template <typename Start>
  Status Await(const Start& start) {
    std::optional<Status> outcome;
    start(Into(outcome));
    RunUntilIdle();
    return outcome.value();
  }

  Status Create(const std::string& name, const std::string& config = "{}") {
    v1::CreateWorldRequest request;
    v1::CreateWorldResponse response;
    request.set_world(name);
    *request.mutable_config() = FromJson<v1::WorldConfig>(config);
    return Await([&](const Done& done) { host_.CreateWorld(request, response, done); });
  }

  Status Delete(const std::string& name) {
    v1::DeleteWorldRequest request;
    v1::DeleteWorldResponse response;
    request.set_world(name);
    return Await([&](const Done& done) { host_.DeleteWorld(request, response, done); });
  }

  Status Run(const Job& job, const std::string& world = "") {
    return Await([&](const Done& done) { host_.Submit(world, job, done); });
  }

  template <typename Request, typename Response>
  Status Send(const std::string& json = "{}") {
    Response response;
    return Run(ChangeJob(FromJson<Request>(json), response));
  }

  Status Step(const std::string& json = "{}") {
    v1::StepResponse response;
    return Run(StepJob(FromJson<v1::StepRequest>(json), response));
  }

  v1::GetWorldResponse GetWorld(const std::string& world = "") {
    v1::GetWorldResponse response;
    Must(Run(ReadJob(v1::GetWorldRequest(), response), world));
    return response;
  }

  // Lets real time pass in `steps` jumps, with the server working after each.
  void Pass(std::chrono::microseconds each, int steps = 1) {
    for (int i = 0; i < steps; ++i) {
      clock_.Advance(each);
      RunUntilIdle();
    }
  }

  FakeClock clock_;
  boost::asio::io_context io_;
  Host host_{io_, clock_, {}};
};

}  // namespace tickwell::host
