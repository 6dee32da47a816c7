#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands.h"
#include "cli/filters.h"
#include "cli/output.h"
#include "cli/parse.h"
#include "cli/world_reader.h"
#include "worldfile/scalars.h"

namespace tickwell::cli {
namespace {

constexpr std::uint32_t kAllRows = std::numeric_limits<std::uint32_t>::max();

Result<v1::QueryRequest> MakeRequest(const Context& context) {
  const Arguments& arguments = context.arguments;
  auto request = context.NewRequest<v1::QueryRequest>();
  TICKWELL_RETURN_IF_ERROR(ParseFilters(arguments, request));
  request.mutable_attributes()->Add(arguments.attributes.begin(), arguments.attributes.end());
  if (!arguments.order_by.empty()) {
    request.mutable_order_by()->set_attribute(arguments.order_by);
    request.mutable_order_by()->set_descending(arguments.descending);
  }
  request.set_projected(arguments.projected);
  request.set_with_positions(arguments.with_positions);
  request.set_with_keys(arguments.with_keys);
  request.set_with_lods(arguments.with_tiers);
  request.set_without_attributes(arguments.ids_only);
  request.set_summarize(arguments.summary);
  return request;
}

Result<std::uint32_t> ParseLimit(const Arguments& arguments) {
  constexpr std::uint32_t kRowsForPeople = 20;
  if (arguments.count.empty())
    return arguments.format == Format::kTable ? kRowsForPeople : kAllRows;
  TICKWELL_ASSIGN_OR_RETURN(
      const std::uint64_t limit,
      ForOption("--limit", worldfile::ParseWholeNumber(arguments.count, kAllRows)));
  return limit == 0 ? kAllRows : static_cast<std::uint32_t>(limit);
}

Table Tabulate(const v1::QueryRequest& request, const v1::QueryResponse& page) {
  Table table{{"id"}};
  if (request.with_keys()) table.columns.emplace_back("key");
  if (request.with_lods()) table.columns.emplace_back("lod");
  if (request.with_positions()) table.columns.insert(table.columns.end(), {"x", "y", "z"});
  for (const v1::AttributeColumn& column : page.columns())
    table.columns.push_back(column.attribute());
  const v1::Positions& at = page.positions();
  for (int i = 0; i < page.ids_size(); ++i) {
    std::vector<Cell> row = {page.ids(i)};
    if (request.with_keys()) row.emplace_back(page.keys(i));
    if (request.with_lods()) row.emplace_back(NameOf(page.lods(i)));
    if (request.with_positions()) row.insert(row.end(), {at.x(i), at.y(i), at.z(i)});
    for (const v1::AttributeColumn& column : page.columns()) row.emplace_back(column.values(i));
    table.rows.push_back(std::move(row));
  }
  return table;
}

void AppendPage(const v1::QueryResponse& page, v1::QueryResponse& all) {
  if (!all.has_header()) {
    all = page;
    return;
  }
  all.mutable_ids()->MergeFrom(page.ids());
  all.mutable_keys()->MergeFrom(page.keys());
  all.mutable_lods()->MergeFrom(page.lods());
  if (page.has_positions()) all.mutable_positions()->MergeFrom(page.positions());
  for (int i = 0; i < std::min(page.columns_size(), all.columns_size()); ++i) {
    all.mutable_columns(i)->mutable_values()->MergeFrom(page.columns(i).values());
  }
  all.set_next_page_token(page.next_page_token());
}

// CSV goes out a page at a time. The other forms need all rows first.
Status PrintRows(const Context& context, WorldReader& reader, v1::QueryRequest request) {
  const Format format = context.arguments.format;
  TICKWELL_ASSIGN_OR_RETURN(std::uint32_t rows_left, ParseLimit(context.arguments));
  v1::QueryResponse all;
  do {
    request.set_page_size(rows_left);
    TICKWELL_ASSIGN_OR_RETURN(const auto page, reader.Query(request));
    if (format == Format::kCsv) {
      const Table table = Tabulate(request, page);
      if (request.page_token().empty()) PrintCsvHeader(table, std::cout);
      PrintCsvRows(table, std::cout);
    } else {
      AppendPage(page, all);
    }
    rows_left -= static_cast<std::uint32_t>(page.ids_size());
    request.set_page_token(page.next_page_token());
  } while (rows_left > 0 && !request.page_token().empty());

  if (format == Format::kJson) Print(format, all, "", {});
  if (format != Format::kTable) return {};
  Print(format, all, all.ids().empty() ? "no entity matches" : "", Tabulate(request, all));
  if (!all.next_page_token().empty())
    std::cout << "(more match; --limit 0 shows all, --summary counts them)\n";
  return {};
}

Status PrintSummary(const Context& context, WorldReader& reader, const v1::QueryRequest& request) {
  TICKWELL_ASSIGN_OR_RETURN(const auto reply, reader.Query(request));
  const Format format = context.arguments.format;
  const std::uint64_t count = reply.summary().count();
  Table table{{"attribute", "count", "min", "max", "mean"}};
  for (const v1::AttributeSummary& summary : reply.summary().attributes()) {
    table.rows.push_back(
        {summary.attribute(), count, summary.min(), summary.max(), summary.mean()});
  }
  if (table.rows.empty() && format == Format::kCsv) table.rows.push_back({"", count, "", "", ""});
  Print(format, reply, table.rows.empty() ? CountOf(count, "entity matches", "entities match") : "",
        table);
  return {};
}

}  // namespace

Status Query(const Context& context) {
  TICKWELL_ASSIGN_OR_RETURN(const v1::QueryRequest request, MakeRequest(context));
  TICKWELL_ASSIGN_OR_RETURN(WorldReader reader, WorldReader::Open(context));
  return request.summarize() ? PrintSummary(context, reader, request)
                             : PrintRows(context, reader, request);
}

}  // namespace tickwell::cli
