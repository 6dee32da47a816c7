#include "api/json.h"

#include <boost/json/basic_parser_impl.hpp>

// Compiles Boost.JSON here, so that the program needs only Boost's headers.
#include <boost/json/src.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "common/refusals.h"
#include "common/text.h"
#include "compat/protobuf.h"
#include "wire/fields.h"
#include "wire/json.h"

namespace tickwell::api {
namespace {

namespace protobuf = google::protobuf;
using boost::system::error_code;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

constexpr std::size_t kMaxDepth = 100;

// Takes the events of Boost's parser, which builds no tree, so a large body needs no more memory.
class ItemChecker {
 public:
  explicit ItemChecker(const Descriptor* type) : root_type_(type) {}

  const Status& first_fault() const { return first_fault_; }

  // NOLINTBEGIN(readability-*): the parser dictates these names and signatures.
  using Text = boost::json::string_view;
  static constexpr std::size_t max_object_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_array_size = max_object_size;
  static constexpr std::size_t max_key_size = max_object_size;
  static constexpr std::size_t max_string_size = max_object_size;

  bool on_object_begin(error_code&) {
    const FieldDescriptor* field = objects_.back().field;
    const Descriptor* type = field != nullptr ? field->message_type() : nullptr;
    objects_.push_back({.type = objects_.size() == 1 ? root_type_ : type,
                        .is_map = field != nullptr && field->is_map()});
    return true;
  }
  bool on_object_end(std::size_t, error_code&) {
    objects_.pop_back();
    return true;
  }
  bool on_array_begin(error_code&) {
    if (objects_.back().open_lists++ > 0) Refuse("a list in a list; remove the inner brackets");
    return true;
  }
  bool on_array_end(std::size_t, error_code&) {
    --objects_.back().open_lists;
    return true;
  }
  bool on_key_part(Text part, std::size_t, error_code&) {
    key_.append(part.data(), part.size());
    return true;
  }
  bool on_key(Text last_part, std::size_t, error_code&) {
    key_.append(last_part.data(), last_part.size());
    objects_.back().SetKey(std::exchange(key_, {}));
    return true;
  }
  bool on_null(error_code&) {
    if (objects_.back().open_lists > 0 || objects_.back().is_map)
      Refuse("a null; give that item a value, or leave it out");
    return true;
  }

  bool on_document_begin(error_code&) { return true; }
  bool on_document_end(error_code&) { return true; }
  bool on_string_part(Text, std::size_t, error_code&) { return true; }
  bool on_string(Text, std::size_t, error_code&) { return true; }
  bool on_number_part(Text, error_code&) { return true; }
  bool on_int64(std::int64_t, Text, error_code&) { return true; }
  bool on_uint64(std::uint64_t, Text, error_code&) { return true; }
  bool on_double(double, Text, error_code&) { return true; }
  bool on_bool(bool, error_code&) { return true; }
  bool on_comment_part(Text, error_code&) { return true; }
  bool on_comment(Text, error_code&) { return true; }
  // NOLINTEND(readability-*)

 private:
  struct Object {
    const Descriptor* type = nullptr;  // Null under an unknown key, which protobuf will refuse.
    bool is_map = false;
    // Of the value that is being read.
    std::string key;
    const FieldDescriptor* field = nullptr;
    int open_lists = 0;

    void SetKey(std::string name) {
      key = std::move(name);
      if (type == nullptr) return;
      field = type->FindFieldByName(key);
      if (field == nullptr) field = type->FindFieldByCamelcaseName(key);
    }
  };

  void Refuse(std::string_view found) {
    if (!first_fault_.ok()) return;
    std::string path;
    for (const Object& object : objects_) path += (path.empty() ? "" : ".") + object.key;
    first_fault_ = InvalidArgument("{}: found {}", path.empty() ? "body" : Printable(path), found);
  }

  const Descriptor* root_type_;
  std::vector<Object> objects_{1};  // Those that are open, after one for the body itself.
  std::string key_;
  Status first_fault_;
};

// Refuses JSON that protobuf's parser would misread as a message of this type. Depending on its
// version, that skips a null in a list or map, flattens a list in a list, and takes hundreds of
// bytes for each level of nesting.
Status CheckJson(std::string_view json, const Descriptor& type) {
  boost::json::parse_options options;
  options.max_depth = kMaxDepth;
  options.allow_trailing_commas = true;
  boost::json::basic_parser<ItemChecker> parser(options, &type);
  error_code error;
  const std::size_t parsed = parser.write_some(/*more=*/false, json.data(), json.size(), error);
  if (error == boost::json::error::too_deep)
    return InvalidArgument("the body's JSON is nested past the limit of {} levels", kMaxDepth);
  if (!error) return parser.handler().first_fault();
  return InvalidArgument(
      "the body is not JSON ({} after {} bytes); check its brackets and commas, and put keys and "
      "text in double quotes",
      error.message(), parsed);
}

}  // namespace

Status ConvertJson(std::string& bytes, const protobuf::Message& prototype) {
  // Windows' editors and shells put one at the start of a file.
  constexpr std::string_view kByteOrderMark = "\ufeff";
  if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  const std::string json = IsBlank(bytes) ? "{}" : std::move(bytes);
  bytes = {};
  TICKWELL_RETURN_IF_ERROR(CheckJson(json, *prototype.GetDescriptor()));
  const auto converted = protobuf::util::JsonToBinaryString(
      wire::TypeResolver(), wire::TypeUrlOf(prototype), json, &bytes);
  if (converted.ok()) return {};
  return InvalidArgument("the body is no {} in JSON: {}", prototype.GetDescriptor()->name(),
                         Printable(std::string(converted.message())));
}

Status ParseJson(std::string json, protobuf::Message& message) {
  TICKWELL_RETURN_IF_ERROR(ConvertJson(json, message));
  return message.ParseFromString(json) ? Status() : wire::Unparsable(message);
}

std::string ToJson(const protobuf::Message& message, bool is_verbose) {
  protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = is_verbose;
  compat::PrintDefaultValues(options, is_verbose);
  std::string json;
  std::ignore = protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace tickwell::api
