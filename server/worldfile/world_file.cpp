#include "worldfile/world_file.h"

#include <utility>

#include "engine/config/compile.h"
#include "wire/config.h"
#include "worldfile/document.h"
#include "worldfile/encoding.h"
#include "worldfile/message_reader.h"
#include "worldfile/source_map.h"
#include "worldfile/text_file.h"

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
  const Result<std::string> bytes = ReadBytes(path, kMaxFileBytes + 1);
  return bytes.ok() ? ParseWorldFile(*bytes)
                    : WorldFile{.diagnostics = {{.message = bytes.status().message()}}};
}

std::vector<Diagnostic> LoadMessageFile(const std::string& path,
                                        google::protobuf::Message& message) {
  const Result<std::string> bytes = ReadBytes(path, kMaxFileBytes + 1);
  if (!bytes.ok()) return {{.message = bytes.status().message()}};
  Diagnostics diagnostics;
  ReadMessage(*bytes, message, diagnostics);
  return std::move(diagnostics).Take();
}

}  // namespace tickwell::worldfile
