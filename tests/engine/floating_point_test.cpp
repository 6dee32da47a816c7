#include <gmock/gmock.h>

#include <cfenv>
#include <cstddef>
#include <functional>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

#include "engine/base/floating_point.h"
#include "engine/base/parallel.h"
#include "support/test_world.h"

namespace tickwell {
namespace {

class FloatingPointMode : public testing::Test {
 protected:
  void TearDown() override { std::fesetenv(FE_DFL_ENV); }

  void ExpectEverythingRefused(const char* cause) {
    const auto is_refused = IsRefused(StatusCode::kFailedPrecondition, cause);
    Problems problems;
    EXPECT_THAT(CreateWorld({}, problems), is_refused);
    EXPECT_THAT(Step(world_, {}), is_refused);
    EXPECT_THAT(Spawn(world_, {.entity_config = "unit"}), is_refused);
    EXPECT_THAT(Modify(world_, {}), is_refused);
    EXPECT_THAT(Query(world_, {}), is_refused);
  }

  TestWorld world_{PoolLodConfig()};
};

TEST_F(FloatingPointMode, OtherRoundingIsRefused) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
    std::fesetround(mode);
    ExpectEverythingRefused("round to nearest");
  }
}

#ifdef __SSE2__
TEST_F(FloatingPointMode, FlushToZeroIsRefused) {
  constexpr unsigned kFlushToZero = 0x8000;
  constexpr unsigned kDenormalsAreZero = 0x40;
  const unsigned standard = _mm_getcsr();
  for (const unsigned flag : {kFlushToZero, kDenormalsAreZero}) {
    _mm_setcsr(standard | flag);
    ExpectEverythingRefused("flush-to-zero");
  }
}
#endif

TEST_F(FloatingPointMode, BorrowedThreadWorksInTheStandardModeAndGetsItsOwnBack) {
  const ParallelFor rounding_up = [](std::size_t count,
                                     const std::function<void(std::size_t)>& task) {
    std::fesetround(FE_UPWARD);
    for (std::size_t i = 0; i < count; ++i) task(i);
  };
  RunTasks({rounding_up, 0}, 2, 0, [](std::size_t) { EXPECT_TRUE(CheckFloatingPoint().ok()); });
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
}

}  // namespace
}  // namespace tickwell
