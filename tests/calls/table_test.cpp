#include "calls/table.h"

#include <gmock/gmock.h>

#include "calls/recorder.h"
#include "support/test_world.h"
#include "wire/fields.h"

namespace tickwell::calls {
namespace {

TEST(TableOfCalls, HasOneRowForEachCallOfTheServiceWithItsTypesAndShape) {
  const auto& service = *google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
      "tickwell.v1.TickwellService");
  EXPECT_EQ(AllMethods().size(), service.method_count());
  for (int i = 0; i < service.method_count(); ++i) {
    const auto& call = *service.method(i);
    SCOPED_TRACE(call.name());
    const Method* row = FindMethod(call.name());
    ASSERT_NE(row, nullptr);
    EXPECT_EQ(row->request->GetDescriptor(), call.input_type());
    EXPECT_EQ(row->response->GetDescriptor(), call.output_type());
    EXPECT_EQ(row->shape == Shape::kUpload, call.client_streaming());
    EXPECT_EQ(row->shape == Shape::kWatch || row->shape == Shape::kDownload,
              call.server_streaming());
    EXPECT_EQ(row->routing != Routing::kAnyNode,
              wire::TextField(*row->request, "world").has_value());
  }
}

TEST(TableOfCalls, EachChangeTakesARequestIdAndComesBackFromItsRecord) {
  TestWorld world(ConfigWith({{.target = "Pool"}}));
  for (const Method& row : AllMethods()) {
    if (!row.changes_world) continue;
    SCOPED_TRACE(row.name);
    EXPECT_NE(row.role, Role::kRead);
    EXPECT_TRUE(wire::TextField(*row.request, "request_id"));
    Recorder recorder;
    recorder.TurnOn(1);
    recorder.NoteChange(*row.request, world);
    recorder.End(1);
    v1::ChangeRecord record;
    ASSERT_TRUE(record.ParseFromString(recorder.Take().at(0).SerializeAsString()));
    EXPECT_EQ(&MethodOf(*RequestIn(record)), &row);
  }
}

}  // namespace
}  // namespace tickwell::calls
