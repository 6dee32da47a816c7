#pragma once

#include <spdlog/spdlog.h>

#include <atomic>

namespace tickwell::host {

// Inside another program, spdlog's default logger is that program's, and is left alone.
inline std::atomic<bool> is_log_silent = false;

inline spdlog::logger& Log() {
  static spdlog::logger silent("silent");
  return is_log_silent ? silent : *spdlog::default_logger_raw();
}

}  // namespace tickwell::host
