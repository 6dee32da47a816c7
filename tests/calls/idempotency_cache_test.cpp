#include "calls/idempotency_cache.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <chrono>
#include <string>

#include "support/from_json.h"
#include "support/status_matchers.h"
#include "tickwell/v1/apply.pb.h"

namespace tickwell::calls {
namespace {

using namespace std::chrono_literals;

class RequestIds : public testing::Test {
 protected:
  // Each reply takes 1 MiB.
  void RememberBulky(const std::string& prefix, int count,
                     const google::protobuf::Message& request) {
    v1::ExportEntitiesResponse reply;
    reply.mutable_data()->resize(1 << 20);
    for (int i = 0; i < count; ++i) cache_.Remember(prefix + std::to_string(i), request, {}, reply);
  }

  std::optional<Status> Recall(const std::string& id, const google::protobuf::Message& request) {
    return cache_.Recall(id, request, reply_);
  }

  void ExpireAt(std::chrono::seconds time) { cache_.Expire(IdempotencyCache::Time(time), 5min); }

  IdempotencyCache cache_;
  const v1::PauseRequest small_;
  v1::ExportEntitiesResponse reply_;
};

TEST_F(RequestIds, LastFiveMinutesHoweverManyComeAndThenAsManyAsFit) {
  for (int i = 0; i <= 65'536; ++i) cache_.Remember(std::to_string(i), small_, {}, reply_);
  ExpireAt(0s);
  ExpireAt(299s);
  EXPECT_TRUE(Recall("0", small_).has_value());
  EXPECT_TRUE(cache_.is_crowded());
  ExpireAt(300s);
  EXPECT_FALSE(Recall("0", small_).has_value());
  EXPECT_TRUE(Recall("1", small_).has_value());
}

TEST_F(RequestIds, OutliveABulkyReplyAndSayThatTheChangeWasMade) {
  cache_.Remember("payment", small_, {}, reply_);
  RememberBulky("", 85, small_);
  ExpireAt(0s);
  Must(Recall("payment", small_).value());
  EXPECT_THAT(Recall("0", small_).value(), IsRefused(StatusCode::kAlreadyExists, "was made"));
  Must(Recall("84", small_).value());
  EXPECT_LT(cache_.bytes(), 65 << 20);
}

TEST_F(RequestIds, KeepTheDataOfExportsThatDespawn) {
  const auto alone = FromJson<v1::ExportEntitiesRequest>("{despawn: true}");
  const auto batch = FromJson<v1::ApplyRequest>("{commands: [{export_entities: {despawn: true}}]}");
  RememberBulky("alone", 1, alone);
  RememberBulky("batch", 70, batch);
  RememberBulky("other", 70, small_);
  ExpireAt(0s);
  Must(Recall("batch0", batch).value());
  Must(Recall("alone0", alone).value());
  EXPECT_EQ(reply_.data().size(), 1 << 20);
  ExpireAt(300s);
  EXPECT_LT(cache_.bytes(), 65 << 20);
}

TEST_F(RequestIds, OfALaneTakeTheRoomOfItsLatestBatch) {
  const auto id = [](int batch, int index, char lane = 'a') {
    return fmt::format("~{}.{}.{}", std::string(24, lane), batch, index);
  };
  cache_.Remember(id(1, 0, 'b'), small_, {}, reply_);
  for (int batch = 1; batch <= 1'000; ++batch) {
    for (int index = 0; index < 3; ++index) cache_.Remember(id(batch, index), small_, {}, reply_);
  }
  IdempotencyCache restored;
  for (const auto& entry : cache_.Entries()) restored.Add(*entry);
  cache_ = std::move(restored);

  EXPECT_EQ(cache_.size(), 4);
  Must(Recall(id(1, 0, 'b'), small_).value());
  Must(Recall(id(1'000, 2), small_).value());
  EXPECT_THAT(Recall(id(999, 0), small_).value(),
              IsRefused(StatusCode::kAlreadyExists, "batch 1000"));
  EXPECT_FALSE(Recall(id(1'000, 3), small_).has_value());
  EXPECT_FALSE(Recall(id(1'001, 0), small_).has_value());

  for (int i = 0; i < 65'536; ++i) cache_.Remember(std::to_string(i), small_, {}, reply_);
  ExpireAt(0s);
  ExpireAt(299s);
  EXPECT_TRUE(Recall(id(999, 0), small_).has_value());
  ExpireAt(300s);
  EXPECT_FALSE(Recall(id(999, 0), small_).has_value());
}

// A replay forgets none, so it meets ids that the server had forgotten and then took again.
TEST_F(RequestIds, MayBeTakenOverByALaterChange) {
  RememberBulky("", 1, small_);
  const v1::ResumeRequest later;
  cache_.Remember("0", later, {}, reply_);
  RememberBulky("more", 70, small_);
  Must(Recall("0", later).value());
}

}  // namespace
}  // namespace tickwell::calls
