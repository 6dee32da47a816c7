#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "calls/calls_fixture.h"
#include "engine/engine.h"
#include "support/messages.h"
#include "tickwell/v1/watch.pb.h"

namespace tickwell::calls {
namespace {

using testing::ElementsAre;

class ListEventsCall : public testing::Test {
 protected:
  Result<v1::ListEventsResponse> List(const std::string& fields) {
    return world_.Call<v1::ListEventsResponse>(FromJson<v1::ListEventsRequest>("{" + fields + "}"));
  }

  // Of all pages. It leaves the last in `last_`.
  std::vector<std::uint64_t> IdsListed(const std::string& fields) {
    std::vector<std::uint64_t> ids;
    last_.Clear();
    do {
      last_ = Must(List("page_token: '" + last_.next_page_token() + "', " + fields));
      for (const v1::Event& event : last_.events()) ids.push_back(event.id());
    } while (!last_.next_page_token().empty());
    return ids;
  }

  CalledWorld world_;
  v1::ListEventsResponse last_;
};

TEST_F(ListEventsCall, FiltersTheEndsOfEffectsByName) {
  world_.Apply(
      "{modify: {keys: ['bo'], apply_effects: [{name: 'poison'}]}}, {modify: {keys: ['bo'], "
      "remove_effects: ['poison']}}");
  const std::string ends = "types: ['EVENT_TYPE_EFFECT_ENDED'], ";
  EXPECT_EQ(IdsListed(ends + "effects: ['poison']").size(), 1);
  EXPECT_THAT(IdsListed(ends + "effects: ['mark']"), testing::IsEmpty());
  EXPECT_THAT(List(ends + "effects: ['poisn']"),
              IsRefused(StatusCode::kInvalidArgument, "`poison`"));
}

TEST_F(ListEventsCall, TellsWhyAnEntityDied) {
  world_.Apply(
      "{modify: {keys: ['bo'], apply_effects: [{name: 'poison'}], source: 'ann'}}, {step: {delta: "
      "'60s'}}");
  const auto page =
      Must(List("keys: ['bo'], types: ['EVENT_TYPE_THRESHOLD', 'EVENT_TYPE_DESPAWNED']"));
  ASSERT_EQ(page.events_size(), 2);
  EXPECT_EQ(page.events(0).type(), v1::EVENT_TYPE_DESPAWNED);
  EXPECT_THAT(page.events(1).cause(), IsMessage("{effect: 'poison', source: 'ann'}"));
  EXPECT_EQ(page.next_page_token(), "");
  EXPECT_FALSE(page.older_events_gone());
  EXPECT_THAT(IdsListed("thresholds: ['full']"), ElementsAre(1));
  world_.Apply("{despawn: {keys: ['ann']}}");
  const std::string despawns = "types: ['EVENT_TYPE_DESPAWNED'], ";
  EXPECT_THAT(IdsListed(despawns + "thresholds: ['dead']"), ElementsAre(1, 2));
  EXPECT_THAT(IdsListed(despawns + "despawned_by: ['dead']"), ElementsAre(2));
}

TEST_F(ListEventsCall, PagesBackThroughAllTypesWhileMoreEventsCome) {
  world_.Apply("{update_viewers: {set: [{name: 'v'}]}}");
  for (int i = 0; i < 3; ++i) world_.Apply("{spawn: {entity_config: 'scout'}}, {step: {}}");
  const std::string types = "types: ['EVENT_TYPE_SPAWNED', 'EVENT_TYPE_LOD_CHANGED'], page_size: ";
  for (const char* size : {"1", "2", "6", "4294967295"})
    EXPECT_THAT(IdsListed(types + size), ElementsAre(5, 5, 4, 4, 3, 3)) << size;
  const auto first = Must(List(types + "3"));
  EXPECT_EQ(first.events(0).type(), v1::EVENT_TYPE_LOD_CHANGED);
  world_.Apply("{spawn: {entity_config: 'scout'}}");
  EXPECT_EQ(Must(List(types + "9, page_token: '" + first.next_page_token() + "'")).events_size(),
            3);
}

TEST_F(ListEventsCall, SaysWhenOlderEventsAreGone) {
  world_.log.set_kept_events(1);
  for (int i = 0; i < 20; ++i)
    world_.Apply(fmt::format(
        "{{modify: {{ids: [1], set: [{{attribute: 'Health', values: [{}]}}]}}}}", 100 - i % 2));
  EXPECT_THAT(IdsListed("page_size: 2"), ElementsAre(1, 1, 1));
  EXPECT_TRUE(last_.older_events_gone());
  IdsListed("types: ['EVENT_TYPE_LOD_CHANGED']");
  EXPECT_FALSE(last_.older_events_gone());
}

TEST_F(ListEventsCall, LooksAtABoundedNumberOfEventsInOneCall) {
  world_.Apply("{spawn: {entity_config: 'unit', count: 260000}}, {step: {delta: '60s'}}");
  const auto page = Must(List("keys: ['ann']"));
  EXPECT_TRUE(page.events().empty());
  EXPECT_NE(page.next_page_token(), "");
  EXPECT_THAT(IdsListed("keys: ['ann']"), ElementsAre(1));
}

TEST_F(ListEventsCall, RefusesUnknownNamesAndForeignTokens) {
  EXPECT_THAT(List("thresholds: ['ded']"), IsInvalid("did you mean `dead`"));
  EXPECT_THAT(List("types: [99]"), IsInvalid("types: 99"));
  EXPECT_THAT(List("page_token: 'x'"), IsInvalid("page_token: `x`"));
  EXPECT_THAT(List("page_token: '" + EventLog().CursorAt(0) + "'"),
              IsRefused(StatusCode::kOutOfRange, "page_token"));
}

}  // namespace
}  // namespace tickwell::calls
