#include <gtest/gtest.h>

#include <cstdlib>

int main(int argc, char** argv) {
  // Properties are seeded, so a run can be repeated. Set RC_PARAMS to try other seeds or more
  // cases.
  setenv("RC_PARAMS", "seed=1", /*replace=*/0);  // NOLINT(concurrency-mt-unsafe): no thread yet.
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
