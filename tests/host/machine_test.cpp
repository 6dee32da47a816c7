#include "host/machine.h"

#include <gtest/gtest.h>

#include <sched.h>
#include <filesystem>
#include <fstream>
#include <thread>

#include "support/scratch_directory.h"

namespace tickwell::host {
namespace {

TEST(MemoryOfMachine, IsTheLeastLimitOfTheCgroupsAbove) {
  const ScratchDirectory root;
  const auto write = [&](const char* name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  };
  EXPECT_GT(MemoryOfMachine(root / ""), 100 << 20);
  write("proc/self/cgroup", "0::/pods/ours");
  write("sys/fs/cgroup/pods/ours/memory.max", "max");
  write("sys/fs/cgroup/pods/memory.max", "5000");
  EXPECT_EQ(MemoryOfMachine(root / ""), 5'000);
  write("proc/self/cgroup", "3:cpu:/a\n2:memory:/unseen");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000");
  EXPECT_EQ(MemoryOfMachine(root / ""), 7'000);
}

TEST(CoresOfMachine, FollowsTheQuotaOfTheCgroupsAboveAndTheAffinity) {
  const ScratchDirectory root;
  const auto write = [&](const char* name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  };
  const std::size_t cores = CoresOfMachine(root / "");
  write("proc/self/cgroup", "0::/pods/ours");
  write("sys/fs/cgroup/pods/ours/cpu.max", "max 100000");
  EXPECT_EQ(CoresOfMachine(root / ""), cores);
  write("sys/fs/cgroup/pods/cpu.max", "50000 100000");
  EXPECT_EQ(CoresOfMachine(root / ""), 1);

  write("proc/self/cgroup", "3:cpu,cpuacct:/a");
  write("sys/fs/cgroup/cpu/a/cpu.cfs_period_us", "100000");
  write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(CoresOfMachine(root / ""), cores);
  write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", "100000");
  EXPECT_EQ(CoresOfMachine(root / ""), 1);

  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(CoresOfMachine("/nowhere"), 1);
  });
}

}  // namespace
}  // namespace tickwell::host
