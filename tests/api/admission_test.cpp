#include "api/admission.h"

#include <gtest/gtest.h>

#include <chrono>

namespace tickwell::api {
namespace {

// A drain that waits for a watch never returns here.
TEST(Admission, DrainsWithoutWaitingForWatches) {
  const TokenStore tokens;
  Admission admission({.tokens = tokens});
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(admission.Enter(Shape::kWatch, "world").ok());
  admission.Leave(Shape::kWatch, "world");
  admission.Drain(std::chrono::hours(24));
}

}  // namespace
}  // namespace tickwell::api
