#pragma once

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <memory>
#include <sstream>
#include <string>
#include <utility>

namespace tickwell {

// Takes the log for as long as it lives. For one thread.
class LogCapture {
 public:
  LogCapture() {
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "", std::make_shared<spdlog::sinks::ostream_sink_st>(text_)));
    spdlog::set_level(spdlog::level::info);
  }
  ~LogCapture() { spdlog::set_default_logger(original_); }

  // What has been logged since the last call.
  std::string Take() { return std::exchange(text_, {}).str(); }

 private:
  std::shared_ptr<spdlog::logger> original_ = spdlog::default_logger();
  std::ostringstream text_;
};

}  // namespace tickwell
