#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tickwell {

std::filesystem::path BinDirectory();

// The full path of a program on the PATH. It throws if there is none.
std::string FindProgram(const std::string& name);

// One of the project's programs, or any by its full path, running with its output captured. It is
// killed if left running.
class Process {
 public:
  Process(const std::string& program, const std::vector<std::string>& arguments,
          std::vector<std::string> environment = {});
  ~Process();

  pid_t pid() const { return pid_; }
  std::int64_t ResidentMebibytes() const;
  double CpuSeconds() const;  // Of all its threads.
  void Signal(int signal) const;
  bool HasExited();
  // The exit code, or 128 plus the signal that ended it.
  int Wait();

  std::string out() const;
  std::string err() const;
  // Waits until `text` is on standard error, and returns what follows it on that line.
  std::string AwaitLog(const std::string& text);

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  void Reap(int options);

  File out_{std::tmpfile(), std::fclose};
  File err_{std::tmpfile(), std::fclose};
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

// A tickwell-server that is listening on a free loopback port. Without --data-dir it stores
// nothing, and without --http it has no such port.
class ServerProcess : public Process {
 public:
  explicit ServerProcess(std::vector<std::string> flags = {},
                         std::vector<std::string> environment = {});

  const std::string& address() const { return address_; }
  // Such as http://127.0.0.1:1234.
  std::string url() { return AwaitLog("inspector at "); }

 private:
  std::string address_;
};

}  // namespace tickwell
