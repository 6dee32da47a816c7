#pragma once

#include <gtest/gtest.h>

#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "end_to_end/process.h"

namespace tickwell {

// Runs `tickwell` on the words of the line. Returns its output, and after a failure its errors too.
inline std::string RunTickwell(const std::string& line, int expected_exit_code = 0) {
  std::vector<std::string> arguments;
  std::istringstream words(line);
  for (std::string word; words >> std::quoted(word, '\'');) arguments.push_back(word);
  Process command("tickwell", arguments);
  EXPECT_EQ(command.Wait(), expected_exit_code) << line << '\n' << command.err();
  return expected_exit_code == 0 ? command.out() : command.out() + command.err();
}

}  // namespace tickwell
