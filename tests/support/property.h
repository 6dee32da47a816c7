#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <functional>
#include <string_view>

namespace tickwell {

// Checks the property on `share` of the cases that RC_PARAMS asks for, 100 by default. The same
// RC_PARAMS give the same cases.
inline void CheckProperty(const std::function<void()>& property, double share = 1) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = std::max(1, static_cast<int>(params.maxSuccess * share));
  // A world takes thousands of draws, far too many to shrink in good time.
  params.disableShrinking = true;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  // Each test tries other cases, but the same on every SIMD target, and so on every machine.
  const std::string_view name = test.name();
  for (const char c : name.substr(0, name.find('/')))
    params.seed = params.seed * 31 + static_cast<unsigned char>(c);
  const auto result = rc::detail::checkTestable(
      [&] { property(); }, rc::detail::TestMetadata{test.name(), test.name()}, params);
  rc::detail::FailureResult failure;
  if (result.match(failure))
    FAIL() << "case " << failure.numSuccess + 1 << ": " << failure.description;
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>());
}

}  // namespace tickwell
