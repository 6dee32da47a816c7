#include <gmock/gmock.h>

#include <sstream>

#include "cli/parse.h"
#include "cli/table.h"
#include "support/messages.h"
#include "support/status_matchers.h"
#include "tickwell/v1/reads.pb.h"

namespace tickwell::cli {
namespace {

TEST(ParseEntities, TakesListsRangesAndKeys) {
  google::protobuf::RepeatedField<std::uint64_t> ids;
  google::protobuf::RepeatedPtrField<std::string> keys;
  Must(ParseEntities({"7", "1..3,9", "player-1", "4-5"}, ids, keys));
  EXPECT_THAT(ids, testing::ElementsAre(7, 1, 2, 3, 9, 4, 5));
  EXPECT_THAT(keys, testing::ElementsAre("player-1"));
  for (const char* bad : {"3..1", "-1", "1..2..3", ""})
    EXPECT_THAT(ParseEntities({bad}, ids, keys), IsInvalid()) << bad;
  EXPECT_THAT(ParseEntities({"1..18446744073709551615"}, ids, keys),
              IsRefused(StatusCode::kResourceExhausted));
}

TEST(ParseCenter, TakesAPointAnIdOrAKey) {
  const auto center_of = [](const char* text) {
    v1::Sphere sphere;
    Must(ParseCenter(text, sphere));
    return sphere;
  };
  EXPECT_THAT(center_of("7,-2"), IsMessage("{center: {x: 7, y: -2}}"));
  EXPECT_THAT(center_of("7"), IsMessage("{entity: 7}"));
  EXPECT_THAT(center_of("player-1"), IsMessage("{key: 'player-1'}"));
  EXPECT_THAT(center_of("key:7,2"), IsMessage("{key: '7,2'}"));
  v1::Sphere sphere;
  for (const char* bad : {"0", "-5", "2.5", "1..3", "key:", "ann,bo"})
    EXPECT_THAT(ParseCenter(bad, sphere), IsInvalid("--near")) << bad;
}

TEST(ParseTest, TakesEachSign) {
  v1::QueryRequest request;
  for (const char* test : {"A<1", "B >= -2", "C=3", "D!=4"})
    Must(ParseTest("--where", test, *request.mutable_where()));
  EXPECT_THAT(request,
              IsMessage(R"({where: [{attribute: 'A', below: 1}, {attribute: 'B', at_least: -2},
                                             {attribute: 'C', equals: 3}, {attribute: 'D', not_equals: 4}]})"));
  EXPECT_THAT(ParseTest("--where", "Health", *request.mutable_where()),
              IsInvalid("--where", "quotes"));
}

TEST(Csv, KeepsTextAsTextAndNumbersExact) {
  std::ostringstream out;
  PrintCsvRows({.rows = {{"=1+1", "a,\"b\"", -0.1 - 0.2, std::uint64_t{7}}}}, out);
  EXPECT_EQ(out.str(), "'=1+1,\"a,\"\"b\"\"\",-0.30000000000000004,7\n");
}

TEST(AlignedTable, PutsNumbersRightAndTextLeft) {
  std::ostringstream out;
  PrintAligned({{"name", "value"}, {{"é", 1.0 / 3}, {"wolves", 20.0}}}, out);
  EXPECT_EQ(out.str(),
            "name        value\n"
            "é       0.3333333\n"
            "wolves         20\n");
}

}  // namespace
}  // namespace tickwell::cli
