#include <gmock/gmock.h>

#include <string>

#include "end_to_end/outside.h"
#include "end_to_end/run_tickwell.h"
#include "support/messages.h"
#include "support/status_matchers.h"
#include "tickwell/client.h"

namespace tickwell {
namespace {

using testing::HasSubstr;

class Http : public testing::Test {
 protected:
  HttpReply Post(const std::string& method, const std::string& json) {
    return Curl(server_.url() + "/v1/" + method, {"--data", json});
  }
  int StatusWith(const std::string& header) {
    return Curl(server_.url() + "/v1/ListWorlds", {"--header", header}).status;
  }

  ServerProcess server_{{"--http", "127.0.0.1:0", "--config", "config/minimal.yaml"}};
  Client client_{{server_.address()}};
};

TEST_F(Http, ReadsGiveWhatGrpcGives) {
  Must(client_.Spawn(FromJson<v1::SpawnRequest>("{entity_config: 'troll', keys: ['<b>\\\"']}")));
  EXPECT_THAT(Must(client_.Query(FromJson<v1::QueryRequest>("{with_keys: true}"))),
              IsMessage(Post("Query", R"({"withKeys": true})").body));
  EXPECT_THAT(Post("Watch", R"({"cursor": "oldest", "types": ["EVENT_TYPE_SPAWNED"]})").body,
              HasSubstr(R"("entity_config":"troll")"));
}

TEST_F(Http, RefusesChangesAndBadRequestsInJson) {
  for (const char* method : {"Step", "DeleteWorld", "Snapshot", "Fly"})
    EXPECT_EQ(Post(method, "{}").status, 404);
  EXPECT_EQ(Must(client_.GetWorld({})).header().sequence(), 0);
  EXPECT_THAT(Post("GetWorld", R"({"world": "none"})"),
              testing::FieldsAre(404, HasSubstr(R"({"code":5,)")));
  EXPECT_THAT(Post("GetWorld", R"({"wrold": 1})"), testing::FieldsAre(400, HasSubstr("wrold")));
  EXPECT_EQ(Curl(server_.url() + "/", {"--request", "DELETE"}).status, 405);
}

TEST_F(Http, APageFromAnotherSiteCannotReadIt) {
  for (const char* header :
       {"Host: example.test", "Host: localhost.example.test:80", "Host: 127.0.0.1.example.test",
        "Origin: http://example.test", "Origin: null", "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"})
    EXPECT_EQ(StatusWith(header), 403) << header;
  for (const std::string& header :
       {"Origin: " + server_.url(), std::string("Host: LocalHost:1"), std::string("Host: [::1]:1")})
    EXPECT_EQ(StatusWith(header), 200) << header;
  EXPECT_THAT(Curl(server_.url() + "/", {"--head"}).body,
              HasSubstr("Content-Security-Policy: default-src 'none'"));
}

TEST_F(Http, TheDemoWalksAViewerDealsHitsAndStepsAManualWorld) {
  Must(client_.Spawn(FromJson<v1::SpawnRequest>("{entity_config: 'troll'}")));
  EXPECT_THAT(RunTickwell("demo --duration 300ms --server " + server_.address()),
              HasSubstr("Health"));
  const v1::GetWorldResponse world = Must(client_.GetWorld({}));
  EXPECT_EQ(world.header().tick(), 3);
  EXPECT_GT(world.viewers(0).position().x(), 0);
  EXPECT_LT(Must(client_.Query({})).columns(0).values(0), 50);
}

}  // namespace
}  // namespace tickwell
