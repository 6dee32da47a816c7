#pragma once

#include <gmock/gmock.h>
#include <google/protobuf/util/message_differencer.h>

#include <type_traits>
#include "support/from_json.h"

namespace tickwell {

MATCHER_P(IsMessage, json, "") {
  *result_listener << arg.ShortDebugString();
  return google::protobuf::util::MessageDifferencer::Equals(
      arg, FromJson<std::remove_cvref_t<decltype(arg)>>(json));
}

}  // namespace tickwell
