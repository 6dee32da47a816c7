#include "worldfile/text_file.h"

#include <cerrno>
#include <fstream>
#include <optional>
#include <system_error>
#include <utility>

#include "engine/base/names.h"
#include "worldfile/encoding.h"

namespace tickwell::worldfile {

Result<std::string> ReadBytes(const std::string& path, std::size_t most) {
  std::ifstream input(path, std::ios::binary);
  std::string bytes(most, '\0');
  input.read(bytes.data(), std::ssize(bytes));
  if (!input.is_open() || input.bad())
    return InvalidArgument("cannot read the file: {}", std::generic_category().message(errno));
  bytes.resize(static_cast<std::size_t>(input.gcount()));
  return bytes;
}

Result<std::string> ReadTextFile(std::string_view flag, const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20;
  const auto refusal = [&](std::string_view cause) {
    return InvalidArgument("{} {}: {}", flag, Printable(path), cause);
  };
  const Result<std::string> bytes = ReadBytes(path, kMostBytes + 1);
  if (!bytes.ok()) return refusal(bytes.status().message());
  if (bytes->size() > kMostBytes) return refusal("the file is past the limit of 1 MiB");
  Diagnostics diagnostics;
  std::optional<std::string> text = DecodeText(*bytes, diagnostics);
  if (!text) return refusal("the file is not text");
  return *std::move(text);
}

Result<std::string> ReadPemFile(std::string_view flag, const std::string& path) {
  if (path.empty()) return std::string();
  TICKWELL_ASSIGN_OR_RETURN(std::string text, ReadTextFile(flag, path));
  if (text.find("-----BEGIN ") != std::string::npos) return text;
  return InvalidArgument("{} {}: the file is not in PEM", flag, Printable(path));
}

}  // namespace tickwell::worldfile
