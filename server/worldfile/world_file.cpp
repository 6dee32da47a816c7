#include "worldfile/world_file.h"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "engine/config/compile.h"
#include "wire/config.h"
#include "worldfile/document.h"
#include "worldfile/encoding.h"
#include "worldfile/message_reader.h"
#include "worldfile/source_map.h"

namespace tickwell::worldfile {
namespace {

void CheckMeaning(const v1::WorldConfig& config, const SourceMap& source_map,
                  Diagnostics& diagnostics) {
  Problems problems;
  Compile(wire::ToConfig(config, problems), problems);
  for (const Problem& problem : problems.all()) {
    if (source_map.IsUnreadable(problem.path)) continue;
    // Without its schemas, every rule of the file would draw a warning.
    if (problem.severity == Severity::kWarning && source_map.IsUnreadable("schemas")) continue;
    diagnostics.Add({source_map.Find(problem.path), problem.severity, problem.ToString()});
  }
}

// Returns nothing if the text can't be parsed at all.
std::optional<SourceMap> ReadMessage(std::string_view bytes, google::protobuf::Message& message,
                                     Diagnostics& diagnostics) {
  if (bytes.size() > kMaxFileBytes) {
    diagnostics.Error(
        {}, "the file is past the limit of {} MiB; use `scatter`, or spawn the entities with calls",
        kMaxFileBytes >> 20);
    return std::nullopt;
  }
  const std::optional<std::string> text = DecodeText(bytes, diagnostics);
  const Node::Pointer root = text ? ParseDocument(*text, diagnostics) : nullptr;
  if (!root) return std::nullopt;
  SourceMap source_map;
  MessageReader(diagnostics, source_map).ReadMessage(*root, {}, message);
  return source_map;
}

Result<std::string> ReadBytes(const std::string& path) {
  std::ifstream input(path, std::ios::binary);
  // One byte more than the limit is enough to refuse a file, even one without an end.
  std::string bytes(kMaxFileBytes + 1, '\0');
  input.read(bytes.data(), std::ssize(bytes));
  if (!input.is_open() || input.bad())
    return InvalidArgument("cannot read the file: {}", std::generic_category().message(errno));
  bytes.resize(static_cast<std::size_t>(input.gcount()));
  return bytes;
}

}  // namespace

WorldFile ParseWorldFile(std::string_view bytes) {
  Diagnostics diagnostics;
  v1::WorldConfig config;
  if (const auto source_map = ReadMessage(bytes, config, diagnostics))
    CheckMeaning(config, *source_map, diagnostics);
  WorldFile file;
  if (!diagnostics.HasErrors()) file.config = std::move(config);
  file.diagnostics = std::move(diagnostics).Take();
  return file;
}

WorldFile LoadWorldFile(const std::string& path) {
  const Result<std::string> bytes = ReadBytes(path);
  return bytes.ok() ? ParseWorldFile(*bytes)
                    : WorldFile{.diagnostics = {{.message = bytes.status().message()}}};
}

std::vector<Diagnostic> LoadMessageFile(const std::string& path,
                                        google::protobuf::Message& message) {
  const Result<std::string> bytes = ReadBytes(path);
  if (!bytes.ok()) return {{.message = bytes.status().message()}};
  Diagnostics diagnostics;
  ReadMessage(*bytes, message, diagnostics);
  return std::move(diagnostics).Take();
}

}  // namespace tickwell::worldfile
