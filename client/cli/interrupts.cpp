#include "cli/interrupts.h"

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>

namespace tickwell::cli {
namespace {

constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<bool> is_interrupted = false;

}  // namespace

// A signal handler may do little more than set a flag, so a thread passes that on.
Interrupts::Interrupts()
    : poller_([this](const std::stop_token& ending) {
        while (!is_interrupted && !ending.stop_requested())
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (is_interrupted) source_.request_stop();
      }) {
  for (const int signal : kStopSignals)
    std::signal(signal, [](int /*signal*/) { is_interrupted = true; });
}

Interrupts::~Interrupts() {
  for (const int signal : kStopSignals) std::signal(signal, SIG_DFL);
}

}  // namespace tickwell::cli
