#pragma once

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

namespace tickwell::wire {

// The text as a JSON string, with its quotes. If it is not UTF-8, only its ASCII is kept.
inline std::string JsonString(std::string text) {
  if (!google::protobuf::internal::IsStructurallyValidUTF8(text))
    std::ranges::replace_if(text, [](unsigned char c) { return c >= 0x80; }, '?');
  google::protobuf::StringValue value;
  value.set_value(std::move(text));
  std::string json;
  std::ignore = google::protobuf::util::MessageToJsonString(value, &json);
  return json;
}

}  // namespace tickwell::wire
