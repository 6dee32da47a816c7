#include "api/json.h"

#include <gmock/gmock.h>

#include <string>

#include "support/status_matchers.h"
#include "tickwell/v1/apply.pb.h"

namespace tickwell::api {
namespace {

Status ParseCommand(const std::string& json) {
  v1::Command command;
  return ParseJson(json, command);
}

TEST(ParseJson, RefusesAnItemThatProtobufWouldSkip) {
  EXPECT_THAT(ParseCommand(R"({"modify": {"add": [{"values": [null, -50]}]}})"),
              IsInvalid("modify.add.values: found a null"));
  EXPECT_THAT(ParseCommand(R"({"modify": {"require": [null]}})"),
              IsInvalid("require: found a null"));
  EXPECT_THAT(ParseCommand(R"({"despawn": {"select": {"entityConfigs": [null]}}})"),
              IsInvalid("entityConfigs: found a null"));
  EXPECT_THAT(ParseCommand(R"({"modify": {"add": [{"values": [[], -50]}]}})"),
              IsInvalid("a list in a list"));
  v1::WorldConfig config;
  EXPECT_THAT(
      ParseJson(R"({"entityConfigs": [{"attributes": {"initial": {"Health": null}}}]})", config),
      IsInvalid("initial.Health: found a null"));
}

TEST(ParseJson, TakesANullFieldAsLeftOutAndNullInQuotesAsText) {
  v1::ModifyRequest request;
  Must(ParseJson(R"({"ids": null, "keys": ["null", "[null]"], "add": [{"attribute": null}]})",
                 request));
  EXPECT_THAT(request.keys(), testing::ElementsAre("null", "[null]"));
  EXPECT_EQ(request.add_size(), 1);
}

TEST(ParseJson, RefusesWhatIsNotJson) {
  for (const char* json : {"{modify: {}}", "{'modify': {}}", "{", "{} {}", "[null]", "[]"})
    EXPECT_THAT(ParseCommand(json), IsInvalid()) << json;
}

}  // namespace
}  // namespace tickwell::api
