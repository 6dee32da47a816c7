#pragma once

#include <google/protobuf/duration.pb.h>

#include <cstdint>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

namespace tickwell::cli {

// Text, a count or an id, a value, or a length of time.
using Cell = std::variant<std::string, std::uint64_t, double, google::protobuf::Duration>;

struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<Cell>> rows;
};

// For people: aligned, with values rounded to be readable, and without columns that are empty.
void PrintAligned(const Table& table, std::ostream& out);

// For programs: RFC 4180 quoting, exact values, and times in seconds. Text that a spreadsheet would
// run as a formula gets an apostrophe in front.
void PrintCsvHeader(const Table& table, std::ostream& out);
void PrintCsvRows(const Table& table, std::ostream& out);

// As in an aligned table.
std::string FormatCell(const Cell& cell);

// Such as `1.25s`.
std::string FormatDuration(const google::protobuf::Duration& duration);

}  // namespace tickwell::cli
