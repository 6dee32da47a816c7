#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/arguments.h"
#include "cli/table.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/reply.pb.h"
#include "tickwell/v1/types.pb.h"

namespace tickwell::cli {

// Prints a command's result on standard output: `reply` as JSON, `table` as CSV, or for people
// `headline` and then `table`, each unless it is empty.
void Print(Format format, const google::protobuf::Message& reply, std::string_view headline,
           const Table& table);

// For a command without a reply. People get `text`, and scripts the table, in JSON as `{"rows":
// [...]}` with counts as strings, as protobuf gives 64-bit numbers.
void PrintResult(Format format, std::string_view text, const Table& table);

// For a reply that has nothing to tabulate but its header.
void PrintDone(Format format, const google::protobuf::Message& reply,
               const v1::ResponseHeader& header, std::string_view headline);

// What --csv prints in place of a command's own table when the hash is asked for.
Table HashTable(const v1::ResponseHeader& header, std::uint64_t hash);

// On one line, for a stream.
void PrintJsonLine(const google::protobuf::Message& message);

// Tells, on standard error, of the entities that were not there.
void PrintSkipped(const v1::Skipped& skipped);

// The values that a Modify returned.
Table TabulateValues(const v1::ModifyResponse& reply);

// For a reply with events.
void PrintEvents(const Arguments& arguments, const google::protobuf::Message& reply,
                 std::string_view headline,
                 const google::protobuf::RepeatedPtrField<v1::Event>& events, std::uint64_t count);

// Such as "1 entity" or "2 entities".
std::string CountOf(std::uint64_t count, std::string_view one, std::string_view many);
std::string EntityCount(std::int64_t count);

std::string WorldName(const Arguments& arguments);

// Such as "tick 30, time 1s".
std::string Moment(const v1::ResponseHeader& header);

std::string NameOf(v1::Lod lod);
std::string NameOf(v1::Clock clock);

// On standard error, so that it shows in every format.
void WarnIfOutOfCuts(std::uint64_t updates);

}  // namespace tickwell::cli
