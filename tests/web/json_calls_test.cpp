#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <functional>
#include <string>
#include <vector>

#include "api/host_handlers.h"
#include "host/stored_world.h"
#include "web/json_calls.h"

namespace tickwell::web {
namespace {

TEST(JsonCalls, RepliesCountBeforeTheyArePrintedAndEachAddressHasItsShare) {
  host::FakeClock clock;
  host::TestHost server(clock);
  Must(server.Create("", host::SwingingConfig(20'000)));
  const api::TokenStore tokens;
  api::Admission admission(
      {.tokens = tokens,
       .limits = {.memory = 32 << 20},
       .memory = server.host_.context().memory,
       .router = [&](api::RequestContext& call) { return api::OpenOnHost(server.host_, call); },
       .on_call_ended = [](auto&&...) {}});
  admission.Open();
  std::vector<std::function<void()>> unprinted;
  std::vector<unsigned> refusals;
  const auto query = [&](const std::string& address) {
    CallWithJson(
        admission, "Query",
        {.body = R"({"attributes": ["Wave"], "page_size": 20000})", .peer = {address}},
        [&](std::function<void()> print) { unprinted.push_back(std::move(print)); },
        [&](const HttpResponse& response) { refusals.push_back(response.status); });
    server.RunUntilIdle();
  };

  for (int i = 0; i < 20; ++i) query("192.0.2.1");
  EXPECT_THAT(refusals, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(429)));
  const std::size_t admitted = unprinted.size();
  query("192.0.2.2");
  EXPECT_EQ(unprinted.size(), admitted + 1);
}

}  // namespace
}  // namespace tickwell::web
