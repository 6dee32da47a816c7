// Implements ReadMessage: fills a protobuf message from a YAML or JSON document.
#include "worldfile/world_file.h"

#include <fmt/format.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "tickwell/v1/changes.pb.h"
#include "tickwell/v1/scenario.pb.h"
#include "worldfile/diagnostics.h"
#include "worldfile/document.h"
#include "worldfile/scalars.h"
#include "worldfile/text_file.h"

namespace tickwell::worldfile {
namespace {

// Fills a protobuf message from a document. It goes by the message's descriptor, so a new field in
// the .proto is a new key in the file. It reports what it can't read, and carries on.
class MessageReader {
 public:
  MessageReader(Diagnostics& diagnostics, SourceMap& source_map)
      : diagnostics_(diagnostics), source_map_(source_map) {}

  void ReadMessage(const Node& node, const FieldPath& path, google::protobuf::Message& message);

 private:
  using Field = google::protobuf::FieldDescriptor;
  using Message = google::protobuf::Message;
  // The keys that a map has had so far, and where.
  using SeenKeys = std::map<std::string, Mark>;

  const Field* FindField(const Node& key, const FieldPath& path, const Message& message);
  bool IsFirst(const Node::Entry& entry, const std::string& identity, SeenKeys& seen);
  bool ClashesInOneof(const Node::Entry& entry, const Field& field, const Message& message);
  void ReadField(const Node::Entry& entry, const FieldPath& path, const Field& field,
                 Message& message);
  void ReadList(const Node& node, const FieldPath& path, const Field& field, Message& message);
  void ReadColumnsByName(const Node& node, const FieldPath& path, const Field& field,
                         Message& message);
  void ReadMap(const Node& node, const FieldPath& path, const Field& field, Message& message);
  bool ReadScalar(const Node& node, const FieldPath& path, const Field& field, Message& message);
  void ReportUnreadable(Mark mark, const FieldPath& path, const std::string& message);

  Diagnostics& diagnostics_;
  SourceMap& source_map_;
};

std::string Describe(const Node& node) {
  switch (node.kind) {
    case Node::Kind::kEmpty:
      return "nothing";
    case Node::Kind::kScalar:
      return Quoted(node.text);
    case Node::Kind::kList:
      return "a list";
    case Node::Kind::kMap:
      return "keys and values";
  }
  return {};
}

std::vector<std::string> FieldNames(const google::protobuf::Descriptor& type) {
  std::vector<std::string> names;
  names.reserve(static_cast<std::size_t>(type.field_count()));
  for (int i = 0; i < type.field_count(); ++i) names.emplace_back(type.field(i)->name());
  return names;
}

bool LacksSpaceAfterColon(const Node& node) { return node.text.find(':') != std::string::npos; }

Status CheckIsSingleValue(const Node& node) {
  if (node.kind != Node::Kind::kScalar)
    return InvalidArgument("found {} where a single value belongs; write one", Describe(node));
  // Curly quotes would become part of a name, which would then match nothing.
  if (!node.is_quoted && (node.text.starts_with("\u201c") || node.text.starts_with("\u2018")))
    return InvalidArgument("{} is in curly quotes; use straight ones, or none", Quoted(node.text));
  return {};
}

std::string ShowShape(const Node& found, const google::protobuf::Descriptor& type) {
  if (LacksSpaceAfterColon(found)) return "put a space after the colon";
  std::string keys;
  for (const std::string& name : FieldNames(type)) {
    // A file never names the world of a call.
    if (name != "world" || &type == v1::Scenario::descriptor())
      keys += (keys.empty() ? "" : ", ") + name + ": ...";
  }
  return fmt::format("write `{{{}}}`, leaving out what you don't need", keys);
}

std::string FixForUnknownKey(const Node& key, const std::vector<std::string>& names) {
  if (LacksSpaceAfterColon(key)) return "put a space after the colon";
  if (ParseNumber(key.text).ok()) return "if it is part of a number, write that without commas";
  if (names.size() == 1 && !NearName(key.text, names))
    return fmt::format("put it under `{}:`", names[0]);
  return SuggestName(key.text, names);
}

// Whether a message of this type may be written as just its `name`.
bool HasShortForm(const google::protobuf::Descriptor* type) {
  return type == v1::EffectApplication::descriptor() || type == v1::ActionEffect::descriptor() ||
         type == v1::ActiveEffect::descriptor();
}

// Whether a list of columns is written as `{Health: -30}`, and is not one column without its dash.
bool IsColumnsByName(const Node& node, const google::protobuf::FieldDescriptor& field) {
  const auto is_field = [](const Node::Entry& entry) { return entry.key->text == "attribute"; };
  return node.kind == Node::Kind::kMap &&
         field.message_type() == v1::AttributeColumn::descriptor() &&
         std::ranges::none_of(node.entries, is_field);
}

// A place for anchors and an editor's notes, as in Docker Compose and JSON Schema.
bool IsExtensionKey(const std::string& key) { return key.starts_with("x-") || key == "$schema"; }

void MessageReader::ReadMessage(const Node& node, const FieldPath& path, Message& message) {
  if (node.kind == Node::Kind::kEmpty) return;
  if (node.kind == Node::Kind::kScalar && HasShortForm(message.GetDescriptor()) &&
      (node.is_quoted || !LacksSpaceAfterColon(node))) {
    source_map_.Record(path / "name", node.mark);
    ReadScalar(node, path, *message.GetDescriptor()->FindFieldByName("name"), message);
    return;
  }
  if (node.kind != Node::Kind::kMap) {
    ReportUnreadable(node.mark, path,
                     fmt::format("found {} where keys and values belong; {}", Describe(node),
                                 ShowShape(node, *message.GetDescriptor())));
    return;
  }
  SeenKeys seen;
  for (const Node::Entry& entry : node.entries) {
    if (diagnostics_.IsFull()) return;
    if (IsExtensionKey(entry.key->text)) continue;
    const Field* field = FindField(*entry.key, path, message);
    if (field != nullptr && IsFirst(entry, std::string(field->name()), seen) &&
        !ClashesInOneof(entry, *field, message)) {
      ReadField(entry, path / field->name(), *field, message);
    }
  }
}

const MessageReader::Field* MessageReader::FindField(const Node& key, const FieldPath& path,
                                                     const Message& message) {
  const google::protobuf::Descriptor& type = *message.GetDescriptor();
  // A YAML 1.1 library reads the key `off` as a boolean, and writes it back as `false`.
  const std::string wanted = key.text == "false" ? "off" : Squash(key.text);
  for (int i = 0; i < type.field_count(); ++i) {
    if (Squash(type.field(i)->name()) == wanted) return type.field(i);
  }
  const std::vector<std::string> names = FieldNames(type);
  diagnostics_.Error(key.mark, "unknown key {}; {}", Describe(key), FixForUnknownKey(key, names));
  // The key was probably meant for this field, which is then not really missing.
  if (const auto meant = NearName(key.text, names)) source_map_.RecordUnreadable(path / *meant);
  return nullptr;
}

bool MessageReader::IsFirst(const Node::Entry& entry, const std::string& identity, SeenKeys& seen) {
  const auto [first, is_first] = seen.emplace(identity, entry.key->mark);
  if (!is_first && !entry.is_merged) {
    diagnostics_.Error(entry.key->mark,
                       "key {} is repeated from line {}; remove one, or merge the two",
                       Quoted(entry.key->text), first->second.line);
  }
  return is_first;
}

bool MessageReader::ClashesInOneof(const Node::Entry& entry, const Field& field,
                                   const Message& message) {
  const auto* oneof = field.real_containing_oneof();
  const Field* other =
      oneof != nullptr ? message.GetReflection()->GetOneofFieldDescriptor(message, oneof) : nullptr;
  if (other != nullptr && !entry.is_merged) {
    diagnostics_.Error(
        entry.key->mark, "`{}` and `{}` exclude each other; {}", other->name(), field.name(),
        message.GetDescriptor() == v1::ScenarioStep::descriptor() ? "start each step with a dash"
                                                                  : "keep one");
  }
  return other != nullptr;
}

void MessageReader::ReadField(const Node::Entry& entry, const FieldPath& path, const Field& field,
                              Message& message) {
  const Node& node = *entry.value;
  source_map_.Record(path, node.kind == Node::Kind::kScalar ? node.mark : entry.key->mark);
  if (field.is_map()) {
    ReadMap(node, path, field, message);
  } else if (IsColumnsByName(node, field)) {
    ReadColumnsByName(node, path, field, message);
  } else if (field.is_repeated()) {
    ReadList(node, path, field, message);
  } else if (!IsScalar(field)) {
    ReadMessage(node, path, *message.GetReflection()->MutableMessage(&message, &field));
  } else if (node.kind == Node::Kind::kEmpty) {
    diagnostics_.Add(
        {entry.key->mark, Severity::kWarning,
         fmt::format("{}: has no value, so it counts as left out; give it one, or remove it",
                     path.text())});
  } else if (ReadScalar(node, path, field, message) && field.name() == "count" &&
             !field.has_presence() && message.GetReflection()->GetUInt32(message, &field) == 0) {
    diagnostics_.Add(
        {node.mark, Severity::kWarning,
         fmt::format("{}: 0 means the default, which is 1; remove the batch to have none",
                     path.text())});
  }
}

void MessageReader::ReadList(const Node& node, const FieldPath& path, const Field& field,
                             Message& message) {
  if (node.kind == Node::Kind::kScalar && IsScalar(field)) {
    ReadScalar(node, path, field, message);
  } else if (node.kind == Node::Kind::kScalar && HasShortForm(field.message_type())) {
    ReadMessage(node, path[0], *message.GetReflection()->AddMessage(&message, &field));
  } else if (node.kind != Node::Kind::kList && node.kind != Node::Kind::kEmpty) {
    ReportUnreadable(
        node.mark, path,
        fmt::format("found {} where a list belongs; start each item with `- `", Describe(node)));
  }
  for (std::size_t i = 0; i < node.items.size() && !diagnostics_.IsFull(); ++i) {
    const Node& item = *node.items[i];
    if (item.kind == Node::Kind::kEmpty) {
      // The parser places a missing item at whatever comes next.
      ReportUnreadable(node.mark, path[i],
                       "this item is null or empty; give it a value, or remove it");
      // Keeps the later items at their indexes, for the engine's messages.
      if (!IsScalar(field)) message.GetReflection()->AddMessage(&message, &field);
    } else if (IsScalar(field)) {
      // A column may have a million values, so only the first few get a mark of their own.
      constexpr std::size_t kMaxMarks = 256;
      if (i < kMaxMarks) source_map_.Record(path[i], item.mark);
      ReadScalar(item, path, field, message);
    } else {
      source_map_.Record(path[i], item.mark);
      ReadMessage(item, path[i], *message.GetReflection()->AddMessage(&message, &field));
    }
  }
}

void MessageReader::ReadColumnsByName(const Node& node, const FieldPath& path, const Field& field,
                                      Message& message) {
  const google::protobuf::Descriptor& type = *field.message_type();
  SeenKeys seen;
  for (const auto& [key, value, is_merged] : node.entries) {
    const FieldPath item = path[seen.size()];
    if (!IsFirst({key, value, is_merged}, LowerCase(key->text), seen)) continue;
    source_map_.Record(item, key->mark);
    Message& column = *message.GetReflection()->AddMessage(&message, &field);
    ReadScalar(*key, item / "attribute", *type.FindFieldByName("attribute"), column);
    if (value->kind == Node::Kind::kEmpty) {
      ReportUnreadable(
          key->mark, item,
          fmt::format("{} has no value; write `{{Health: 50}}`, with a space after the "
                      "colon",
                      Quoted(key->text)));
    }
    ReadList(*value, item / "values", *type.FindFieldByName("values"), column);
  }
}

// The keys of a map are attribute names, which match in any letter case.
void MessageReader::ReadMap(const Node& node, const FieldPath& path, const Field& field,
                            Message& message) {
  if (node.kind != Node::Kind::kMap && node.kind != Node::Kind::kEmpty) {
    ReportUnreadable(node.mark, path,
                     fmt::format("found {} where names and values belong; write `{{Health: 50}}`",
                                 Describe(node)));
  }
  SeenKeys seen;
  for (const Node::Entry& entry : node.entries) {
    if (!IsFirst(entry, LowerCase(entry.key->text), seen)) continue;
    const FieldPath item = path / Printable(entry.key->text);
    source_map_.Record(item, entry.key->mark);
    Message& pair = *message.GetReflection()->AddMessage(&message, &field);
    ReadScalar(*entry.key, item, *field.message_type()->map_key(), pair);
    // The parser places a missing value at whatever comes next.
    const bool is_missing = entry.value->kind == Node::Kind::kEmpty;
    ReadScalar(is_missing ? Node{.mark = entry.key->mark} : *entry.value, item,
               *field.message_type()->map_value(), pair);
  }
}

bool MessageReader::ReadScalar(const Node& node, const FieldPath& path, const Field& field,
                               Message& message) {
  Status status = CheckIsSingleValue(node);
  if (status.ok()) status = SetScalar(node.text, field, message);
  if (!status.ok()) ReportUnreadable(node.mark, path, status.message());
  return status.ok();
}

void MessageReader::ReportUnreadable(Mark mark, const FieldPath& path, const std::string& message) {
  diagnostics_.Error(mark, "{}{}{}", path.text(), path.text().empty() ? "" : ": ", message);
  source_map_.RecordUnreadable(path);
}

// Null unless the text is plainly of the other kind of file, for which every key would be an error.
const char* MixUpOf(const Node& root, const google::protobuf::Message& message) {
  const auto has_key = [&](std::string_view key) {
    return std::ranges::any_of(root.entries,
                               [&](const Node::Entry& entry) { return entry.key->text == key; });
  };
  if (message.GetDescriptor() == v1::WorldConfig::descriptor() && has_key("steps"))
    return "this is a scenario, and no world file; play it with `tickwell test`";
  if (message.GetDescriptor() == v1::Scenario::descriptor() && has_key("entity_configs") &&
      !has_key("steps"))
    return "this is a world file, and no scenario; name it under `world` in one that has `steps`";
  return nullptr;
}

}  // namespace

std::optional<SourceMap> ReadMessage(std::string_view bytes, google::protobuf::Message& message,
                                     Diagnostics& diagnostics) {
  if (bytes.size() > kMaxFileBytes) {
    diagnostics.Error(
        {}, "the file is past the limit of {} MiB; use `scatter`, or spawn the entities with calls",
        kMaxFileBytes >> 20);
    return std::nullopt;
  }
  const std::optional<std::string> text = DecodeText(bytes);
  if (!text) {
    diagnostics.Error(
        {}, "this is not a text file, or is damaged; save the world as YAML or JSON in UTF-8");
    return std::nullopt;
  }
  const Node::Pointer root = ParseDocument(*text, diagnostics);
  if (!root) return std::nullopt;
  if (const char* mix_up = MixUpOf(*root, message)) {
    diagnostics.Error({}, "{}", mix_up);
    return std::nullopt;
  }
  SourceMap source_map;
  MessageReader(diagnostics, source_map).ReadMessage(*root, {}, message);
  return source_map;
}

}  // namespace tickwell::worldfile
