#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "calls/event_log.h"
#include "cli/table.h"
#include "engine/world.h"

namespace tickwell::cli {

// How a replay went, in the terms of someone who balances a game.
class Outcome {
 public:
  // Counts the thresholds that were entered since the last call.
  void CountEvents(const calls::EventLog& log);
  // Adds how many entities there are in the end, and their mean values.
  // For those that a rewind has made void.
  void SkipEvents(const calls::EventLog& log) { position_ = log.end(); }
  void MeasureEnd(const World& world);

  // The measures that differ.
  static Table SideBySide(const Outcome& recorded, const Outcome& tried);

 private:
  std::uint64_t position_ = 0;
  // By entity config and name.
  std::map<std::pair<std::string, std::string>, double> measures_;
};

}  // namespace tickwell::cli
