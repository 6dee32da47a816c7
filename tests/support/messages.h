#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <stdexcept>
#include <string>
#include <type_traits>

namespace tickwell {

// A message from protobuf's JSON form, whose parser also takes keys without quotes.
template <typename Message>
Message FromJson(const std::string& json) {
  Message message;
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return message;
}

MATCHER_P(IsMessage, json, "") {
  *result_listener << arg.ShortDebugString();
  return google::protobuf::util::MessageDifferencer::Equals(
      arg, FromJson<std::remove_cvref_t<decltype(arg)>>(json));
}

}  // namespace tickwell
