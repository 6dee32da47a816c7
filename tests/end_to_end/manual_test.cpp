// Runs the terminal transcripts of the manual as they stand.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "end_to_end/process.h"
#include "end_to_end/run_tickwell.h"
#include "support/scratch_directory.h"

namespace tickwell {
namespace {

// The first `count` blocks in this language, joined.
std::string BlocksOf(const std::string& path, const std::string& language, int count = 99) {
  std::ifstream page(path);
  std::string text;
  bool is_inside = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      is_inside = line.substr(3) == language && count-- > 0;
    } else if (is_inside) {
      text += line + "\n";
    }
  }
  return text;
}

class Manual : public testing::Test {
 protected:
  // Runs the commands of a transcript, with its /tmp/ as a scratch folder, and expects the same.
  void ExpectTranscript(const std::string& transcript) {
    const std::string prompt = "$ tickwell ";
    const std::string folder = scratch_ / "";
    std::string replayed;
    std::istringstream lines(transcript);
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(prompt)) continue;
      std::vector<std::string> arguments = {"--server", server_.address()};
      std::istringstream words(line.substr(prompt.size()));
      for (std::string word; words >> std::quoted(word, '\'');)
        arguments.push_back(word.starts_with("/tmp/") ? folder + word.substr(5) : word);
      Process command("tickwell", arguments);
      command.Wait();
      std::string output = command.out() + command.err();
      for (std::size_t at = 0; (at = output.find(folder)) != std::string::npos;)
        output.replace(at, folder.size(), "/tmp/");
      replayed += line + "\n" + output;
    }
    EXPECT_NE(transcript, "");
    EXPECT_EQ(replayed, transcript);
  }

  ScratchDirectory scratch_;
  ServerProcess server_;
};

TEST_F(Manual, TheRecipesDoWhatItShows) {
  ExpectTranscript(BlocksOf("docs/recipes.md", "console"));
}

TEST_F(Manual, ItsScenarioPasses) {
  std::filesystem::copy("config/survival.yaml", scratch_ / "survival.yaml");
  std::ofstream(scratch_ / "poison.yaml") << BlocksOf("docs/scenarios.md", "yaml", 1);
  RunTickwell("test " + scratch_ / "poison.yaml");
}

TEST_F(Manual, TheTutorialDoesWhatItShows) {
  ExpectTranscript(BlocksOf("docs/tutorial.md", "console"));
}

TEST_F(Manual, TheCommandsPrintAsTheyAlwaysHave) {
  ExpectTranscript(BlocksOf("tests/end_to_end/transcript.md", "console"));
}

}  // namespace
}  // namespace tickwell
