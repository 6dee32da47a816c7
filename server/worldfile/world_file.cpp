#include "worldfile/world_file.h"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "engine/buffers.h"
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

v1::WorldConfig ReadConfig(std::string_view bytes, Diagnostics& diagnostics) {
  v1::WorldConfig config;
  if (bytes.size() > kMaxFileBytes) {
    diagnostics.Error(
        {}, "the file is past the limit of {} MiB; use `scatter`, or spawn the entities with calls",
        kMaxFileBytes >> 20);
    return config;
  }
  const std::optional<std::string> text = DecodeText(bytes, diagnostics);
  const Node::Pointer root = text ? ParseDocument(*text, diagnostics) : nullptr;
  if (!root) return config;
  SourceMap source_map;
  MessageReader(diagnostics, source_map).ReadMessage(*root, {}, config);
  CheckMeaning(config, source_map, diagnostics);
  return config;
}

}  // namespace

WorldFile ParseWorldFile(std::string_view bytes) {
  Diagnostics diagnostics;
  v1::WorldConfig config = ReadConfig(bytes, diagnostics);
  WorldFile file;
  if (!diagnostics.HasErrors()) file.config = std::move(config);
  file.diagnostics = std::move(diagnostics).Take();
  // A problem under an anchor comes up once for each alias.
  SortAndDropRepeats(file.diagnostics);
  return file;
}

WorldFile LoadWorldFile(const std::string& path) {
  std::ifstream input(path, std::ios::binary);
  // One byte more than the limit is enough to refuse a file, even one without an end.
  std::string bytes(kMaxFileBytes + 1, '\0');
  input.read(bytes.data(), std::ssize(bytes));
  if (!input.is_open() || input.bad()) {
    return {.diagnostics = {
                {.message = "cannot read the file: " + std::generic_category().message(errno)}}};
  }
  bytes.resize(static_cast<std::size_t>(input.gcount()));
  return ParseWorldFile(bytes);
}

}  // namespace tickwell::worldfile
