#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <string>

namespace tickwell {

// A fixture whose tests run once for each SIMD target that this CPU has.
class OnEverySimdTarget : public testing::TestWithParam<std::int64_t> {
 public:
  static auto Targets() { return testing::ValuesIn(hwy::SupportedAndGeneratedTargets()); }
  static std::string Name(const testing::TestParamInfo<std::int64_t>& info) {
    return hwy::TargetName(info.param);
  }

 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace tickwell
