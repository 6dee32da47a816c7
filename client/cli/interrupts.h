#pragma once

#include <stop_token>
#include <thread>

namespace tickwell::cli {

// While it lives, Ctrl-C, SIGTERM and a closed terminal ask for a stop instead of ending the
// program.
class Interrupts {
 public:
  Interrupts();
  ~Interrupts();

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread poller_;
};

}  // namespace tickwell::cli
