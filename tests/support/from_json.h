#pragma once

#include <google/protobuf/util/json_util.h>

#include <stdexcept>
#include <string>

namespace tickwell {

// A message from protobuf's JSON form, whose parser also takes keys without quotes.
template <typename Message>
Message FromJson(const std::string& json) {
  Message message;
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return message;
}

}  // namespace tickwell
