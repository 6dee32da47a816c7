#include <gmock/gmock.h>

#include <cstddef>
#include <string>

#include "engine/limits.h"
#include "support/messages.h"
#include "support/test_world.h"
#include "wire/changes.h"
#include "wire/reads.h"

namespace tickwell::wire {
namespace {

constexpr std::size_t kDefaultReceiveLimit = 4 << 20;

// As many attributes as there can be, with names as long as they can be.
WorldConfig WidestConfig() {
  WorldConfig config = ConfigWith({{.target = "Pool"}});
  for (std::size_t i = 4; i < kMaxAttributes; ++i) {
    config.schemas.combat->push_back(
        {.name = std::to_string(i) + std::string(kMaxNameBytes - 3, 'x')});
  }
  UnitOf(config).thresholds = {
      {std::string(kMaxNameBytes, 't'), "Pool", Comparison{Relation::kAbove, 0}}};
  return config;
}

Result<v1::QueryResponse> RunQuery(const World& world, const std::string& json) {
  v1::QueryResponse response;
  TICKWELL_RETURN_IF_ERROR(Read(world, FromJson<v1::QueryRequest>(json), response));
  return response;
}

TEST(QueryReply, HasColumnsPositionsTiersAndAToken) {
  TestWorld world(ConfigWith({{.target = "Pool"}}));
  world.SpawnAt(7, 3);
  EXPECT_THAT(Must(RunQuery(world,
                            "{attributes: ['health'], with_positions: true, with_lods: true, "
                            "page_size: 1, page_token: '1'}")),
              IsMessage("{ids: [2], columns: [{attribute: 'Health', values: [50]}], positions: {x: "
                        "[7], y: [0], z: [0]}, lods: ['LOD_HIGH'], next_page_token: '2'}"));
  EXPECT_THAT(Must(RunQuery(world, "{without_attributes: true, page_size: 3}")),
              IsMessage("{ids: [1, 2, 3]}"));
  EXPECT_THAT(
      Must(RunQuery(world, "{attributes: ['Power'], summarize: true}")),
      IsMessage(
          "{summary: {count: 3, attributes: [{attribute: 'Power', min: 8, max: 8, mean: 8}]}}"));
}

TEST(QueryReply, BadTokenIsRefused) {
  const TestWorld world(ConfigWith({{.target = "Pool"}}));
  EXPECT_THAT(RunQuery(world, "{page_token: '12x'}"), IsInvalid("page_token", "12x"));
}

TEST(QueryReply, IsCutShortToStayUnderTheDefaultLimit) {
  TestWorld world(WidestConfig());
  world.SpawnAt(0, 3'000);
  const v1::QueryResponse page =
      Must(RunQuery(world, "{page_size: 1000000, with_positions: true, with_lods: true}"));
  EXPECT_LT(page.ByteSizeLong(), kDefaultReceiveLimit);
  EXPECT_GT(page.ids_size(), 1'500);
  EXPECT_FALSE(page.next_page_token().empty());
}

TEST(EntitiesReply, ThatWouldPassTheDefaultLimitIsRefusedWithWhatFits) {
  TestWorld world(WidestConfig());
  world.SpawnAt(0);
  v1::GetEntitiesRequest request;
  request.mutable_ids()->Resize(200, 1);
  v1::GetEntitiesResponse response;
  EXPECT_THAT(Read(world, request, response),
              IsRefused(StatusCode::kResourceExhausted, "at most 109"));

  request.mutable_ids()->Truncate(109);
  response.Clear();
  Must(Read(world, request, response));
  EXPECT_LT(response.ByteSizeLong(), kDefaultReceiveLimit);
}

TEST(EventsReply, CarriesTheFirstEventsAndCountsAll) {
  TestWorld world(WidestConfig());
  world.SpawnAt(0);
  auto request = FromJson<v1::ModifyRequest>("{set: [{attribute: 'Pool'}]}");
  for (int i = 1; i <= 50'000; ++i) {
    request.add_ids(1);
    request.mutable_set(0)->add_values(i % 2);
  }
  v1::ModifyResponse response;
  ReplyRoom room;
  Must(Change(world, request, response, room));
  EXPECT_EQ(response.event_count(), 50'000);
  EXPECT_EQ(response.events_size(), 4'000);
  EXPECT_TRUE(response.events(0).entered());
  EXPECT_LT(response.ByteSizeLong(), kDefaultReceiveLimit);
}

}  // namespace
}  // namespace tickwell::wire
