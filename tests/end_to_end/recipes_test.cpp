// Runs docs/recipes.md as it stands.
#include <gtest/gtest.h>

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "end_to_end/process.h"

namespace tickwell {
namespace {

struct Recipe {
  std::string title;
  std::string world;
  std::string transcript;
};

// The first is the part that they share.
std::vector<Recipe> ReadRecipes() {
  std::vector<Recipe> recipes(1);
  std::ifstream page("docs/recipes.md");
  std::string block;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("```")) {
      block = line.substr(3);
    } else if (block == "yaml") {
      recipes.back().world += line + "\n";
    } else if (block == "console") {
      recipes.back().transcript += line + "\n";
    } else if (line.starts_with("## ")) {
      recipes.push_back({.title = line, .world = recipes.front().world});
    }
  }
  return recipes;
}

// Runs the commands of a transcript, and returns the transcript of that.
std::string Replay(const std::string& transcript, const std::string& address) {
  const std::string prompt = "$ tickwell ";
  std::string replayed;
  std::istringstream lines(transcript);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(prompt)) continue;
    std::vector<std::string> arguments = {"--server", address};
    std::istringstream words(line.substr(prompt.size()));
    for (std::string word; words >> std::quoted(word, '\'');) arguments.push_back(word);
    Process command("tickwell", arguments);
    command.Wait();
    replayed += line + "\n" + command.out() + command.err();
  }
  return replayed;
}

TEST(Recipes, DoWhatTheManualShows) {
  const std::vector<Recipe> recipes = ReadRecipes();
  ASSERT_EQ(recipes.size(), 21);
  const std::string file = testing::TempDir() + "recipe-" + std::to_string(getpid()) + ".yaml";
  for (std::size_t i = 1; i < recipes.size(); ++i) {
    SCOPED_TRACE(recipes[i].title);
    std::ofstream(file) << recipes[i].world;
    const ServerProcess server({"--config", file});
    EXPECT_EQ(server.err().find("warning"), std::string::npos) << server.err();
    EXPECT_NE(recipes[i].transcript, "");
    EXPECT_EQ(Replay(recipes[i].transcript, server.address()), recipes[i].transcript);
  }
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace tickwell
