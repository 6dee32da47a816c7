#include "end_to_end/process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "support/await.h"

namespace tickwell {
namespace {

std::string Contents(std::FILE* file) {
  std::string text;
  std::array<char, 65'536> buffer{};
  while (true) {
    const ssize_t length = pread(fileno(file), buffer.data(), buffer.size(), std::ssize(text));
    if (length <= 0) return text;
    text.append(buffer.data(), static_cast<std::size_t>(length));
  }
}

std::vector<char*> PointersTo(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> OnAFreePort(std::vector<std::string> flags) {
  if (std::ranges::count(flags, "--listen") == 0)
    flags.insert(flags.end(), {"--listen", "127.0.0.1:0"});
  if (std::ranges::count(flags, "--data-dir") == 0) flags.emplace_back("--in-memory");
  return flags;
}

}  // namespace

// The tests are built into tests/, beside bin/.
std::filesystem::path BinDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../bin";
}

std::string FindProgram(const std::string& name) {
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe): no test changes it.
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (const std::filesystem::path file = std::filesystem::path(folder) / name; exists(file))
      return absolute(file);
  }
  throw std::runtime_error(name + " is not on the PATH; `./dev test` installs it");
}

Process::Process(const std::string& program, const std::vector<std::string>& arguments,
                 std::vector<std::string> environment) {
  std::vector<std::string> words = {BinDirectory() / program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::vector<char*> argv = PointersTo(words);
  // None is inherited, so that the user's TICKWELL_SERVER can't send a test to a real server.
  const std::vector<char*> variables = PointersTo(environment);

  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("cannot start " + program);
  if (pid_ > 0) return;
  // A test that crashes must not leave a server behind.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(fileno(out_.get()), STDOUT_FILENO);
  dup2(fileno(err_.get()), STDERR_FILENO);
  execve(argv[0], argv.data(), variables.data());
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Reap(0);
}

std::int64_t Process::ResidentMebibytes() const {
  std::int64_t pages = 0;
  std::ifstream("/proc/" + std::to_string(pid_) + "/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) >> 20;
}

double Process::CpuSeconds() const {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &time) != 0)
    throw std::runtime_error("the time of a process cannot be read");
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

void Process::Signal(int signal) const {
  if (!exit_code_) kill(pid_, signal);
}

bool Process::HasExited() {
  Reap(WNOHANG);
  return exit_code_.has_value();
}

int Process::Wait() {
  Reap(0);
  return exit_code_.value();
}

std::string Process::out() const { return Contents(out_.get()); }
std::string Process::err() const { return Contents(err_.get()); }

void Process::Reap(int options) {
  int status = 0;
  if (exit_code_ || waitpid(pid_, &status, options) != pid_) return;
  exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string Process::AwaitLog(const std::string& text) {
  std::optional<std::string> rest;
  AwaitThat([&] {
    const bool has_exited = HasExited();
    const std::string log = err();
    const std::size_t start = log.find(text);
    if (const std::size_t end = log.find_first_of("\"\n", start); end != std::string::npos)
      rest = log.substr(0, end).substr(start + text.size());
    return rest || has_exited;
  });
  if (!rest) throw std::runtime_error("it ended without logging " + text + ": " + err());
  return *rest;
}

ServerProcess::ServerProcess(std::vector<std::string> flags, std::vector<std::string> environment)
    : Process("tickwell-server", OnAFreePort(std::move(flags)), std::move(environment)),
      address_(AwaitLog("listening on ")) {}

}  // namespace tickwell
