#include "program/memory_of_machine.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "support/scratch_directory.h"

namespace tickwell {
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

}  // namespace
}  // namespace tickwell
