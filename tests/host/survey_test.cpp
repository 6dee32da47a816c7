#include <gmock/gmock.h>

#include <cstdint>
#include <optional>
#include <string>

#include "host/host_fixture.h"

namespace tickwell::host {
namespace {

using testing::ElementsAre;

class Surveying : public HostFixture {
 protected:
  static constexpr const char* kKinds = R"(
      schemas: {vital: {attributes: [{name: 'A'}]}, combat: {}, support: {}},
      regeneration_profiles: [{id: 'p', rules: [{target: 'A', constant_rate: 1}]}],
      entity_configs: [
        {name: 'rock'},
        {name: 'unit', attributes: {}, regeneration: {profile: 'p'},
         simulation_lod: {variable_ticking: true, off: {policy: 'OFF_POLICY_DEFER'}}}])";

  Surveying() {
    Must(Create("", std::string("{") + kKinds + R"(, entities: [
        {entity_config: 'unit', count: 4, positions: {x: [0, 1, 10, 50], y: [0, 1, 10, -3]},
         attributes: [{attribute: 'A', values: [1, 3, 6, 99]}]},
        {entity_config: 'rock', positions: {x: [9]}}]})"));
  }

  Result<v1::SurveyResponse> Survey(const std::string& json) {
    const auto request = FromJson<v1::SurveyRequest>(json);
    v1::SurveyResponse response;
    TICKWELL_RETURN_IF_ERROR(
        Await([&](const Done& done) { host_.Survey(request, response, done); }));
    return response;
  }
};

TEST_F(Surveying, BinsARectangleAndListsItsEntitiesIfTheyAreFew) {
  const std::string area =
      "{map: {x: {max: 10}, y: {max: 10}, columns: 2, rows: 2, attribute: 'a', max_entities: ";
  const v1::Map map = Must(Survey(area + "4}}")).map();
  EXPECT_THAT(map.counts(), ElementsAre(2, 1, 0, 1));
  EXPECT_THAT(map.lods(), ElementsAre(v1::LOD_OFF, v1::LOD_HIGH, 0, v1::LOD_OFF));
  EXPECT_THAT(map.means(), ElementsAre(2, testing::IsNan(), testing::IsNan(), 6));
  ASSERT_EQ(map.entities_size(), 4);
  EXPECT_THAT(map.entities(1),
              IsMessage("{id: 2, x: 1, y: 1, lod: 'LOD_OFF', value: 3, entity_config_index: 1}"));
  EXPECT_THAT(map.entities(3), IsMessage("{id: 5, x: 9, lod: 'LOD_HIGH'}"));
  EXPECT_THAT(map.extent_y(), IsMessage("{min: -3, max: 10}"));
  EXPECT_EQ(Must(Survey(area + "3}}")).map().entities_size(), 0);
}

TEST_F(Surveying, HistogramsShowStoredOrProjectedValuesAndChangeNothing) {
  Must(Step("{delta: '4s'}"));
  const std::uint64_t hash = GetWorld().hash();
  const std::string ask = "{histograms: [{attribute: 'A', min: 2, max: 10}], bins: 2, projected: ";
  EXPECT_THAT(
      Must(Survey(ask + "false}")).histograms(0),
      IsMessage("{attribute: 'A', counts: [2, 2], edges: [2, 6, 10], extent: {min: 1, max: 99}}"));
  EXPECT_THAT(Must(Survey(ask + "true}")).histograms(0).counts(), ElementsAre(1, 3));
  EXPECT_THAT(Must(Survey(ask + "true, entity_configs: ['rock']}")).histograms(0),
              IsMessage("{attribute: 'A', counts: [0, 0], edges: [2, 6, 10]}"));
  EXPECT_EQ(GetWorld().hash(), hash);
}

TEST_F(Surveying, AValueOnAnEdgeCountsInTheBinThatStartsThere) {
  Must(Send<v1::ModifyRequest, v1::ModifyResponse>(
      "{ids: [1, 2, 3, 4], set: [{attribute: 'A', values: [1.2, 1.4, 1.1999999999999997, 2]}]}"));
  const v1::Histogram histogram =
      Must(Survey("{histograms: [{attribute: 'A', min: 1, max: 2}], bins: 5}")).histograms(0);
  EXPECT_THAT(histogram.edges(), ElementsAre(1, 1.2, 1.4, 1.6, 1.8, 2));
  EXPECT_THAT(histogram.counts(), ElementsAre(1, 1, 1, 0, 1));
}

TEST_F(Surveying, ListsACrowdPageByPage) {
  const auto ids_after = [&](int id) {
    std::vector<std::uint64_t> ids;
    const v1::SurveyResponse page = Must(Survey(fmt::format(
        "{{map: {{x: {{max: 10}}, y: {{max: 10}}, max_entities: 2, list_after: {}}}}}", id)));
    for (const v1::MapEntity& entity : page.map().entities()) ids.push_back(entity.id());
    return ids;
  };
  EXPECT_THAT(ids_after(0), ElementsAre(1, 2));
  EXPECT_THAT(ids_after(2), ElementsAre(3, 5));
  EXPECT_THAT(ids_after(5), ElementsAre());
}

TEST_F(Surveying, LetsOtherCallsInBetweenChunksAndStartsAgainOnANewConfig) {
  const auto request =
      FromJson<v1::SurveyRequest>("{map: {x: {max: 100}, y: {min: -100, max: 100}}}");
  v1::SurveyResponse response;
  std::optional<Status> outcome;
  host_.Survey(request, response, Into(outcome));
  Must(Send<v1::UpdateConfigRequest, v1::UpdateConfigResponse>(
      std::string("{config: {tick_rate: 5, ") + kKinds + "}}"));
  Must(outcome.value());
  EXPECT_EQ(response.header().sequence(), 1);
  EXPECT_THAT(response.map().counts(), ElementsAre(5));
}

TEST_F(Surveying, RefusesWhatMakesNoSense) {
  EXPECT_THAT(Survey("{map: {x: {min: 1}}}"), IsInvalid("map.x"));
  EXPECT_THAT(Survey("{histograms: [{attribute: 'A', max: 'NaN'}]}"), IsInvalid("histograms"));
  EXPECT_THAT(Survey("{histograms: [{attribute: 'B'}]}"), IsInvalid("`B`"));
  EXPECT_THAT(Survey("{map: {columns: 4000000000}}"),
              IsRefused(StatusCode::kResourceExhausted, "512"));
}

}  // namespace
}  // namespace tickwell::host
