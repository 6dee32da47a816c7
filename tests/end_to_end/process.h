#pragma once

#include <sys/types.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickwell {

std::filesystem::path BinDirectory();

// One of the project's programs, or any by its full path, running with its output captured. It is
// killed if left running.
class Process {
 public:
  Process(const std::string& program, const std::vector<std::string>& arguments);
  ~Process();

  pid_t pid() const { return pid_; }
  void Signal(int signal) const;
  bool HasExited();
  // The exit code, or 128 plus the signal that ended it.
  int Wait();

  std::string out() const;
  std::string err() const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void Reap(int options);

  File out_{std::tmpfile(), std::fclose};
  File err_{std::tmpfile(), std::fclose};
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

// A tickwell-server that is listening on a free loopback port. Without --data-dir it stores
// nothing.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(std::vector<std::string> flags = {});

  const std::string& address() const { return address_; }

 private:
  std::string address_;
};

}  // namespace tickwell
