#pragma once

#include <gmock/gmock.h>

#include <ostream>
#include <stdexcept>
#include <utility>

#include "engine/status.h"

namespace tickwell {

inline void PrintTo(const Status& status, std::ostream* out) {
  *out << "status " << static_cast<int>(status.code()) << " \"" << status.message() << '"';
}

template <typename T>
void PrintTo(const Result<T>& result, std::ostream* out) {
  PrintTo(result.status(), out);
}

inline Status StatusOf(const Status& status) { return status; }

template <typename T>
Status StatusOf(const Result<T>& result) {
  return result.status();
}

// Matches a Status or Result that has this code and a message with all these words.
template <typename... Words>
auto IsRefused(StatusCode code, const Words&... words) {
  return testing::ResultOf(
      [](const auto& outcome) { return StatusOf(outcome); },
      testing::AllOf(testing::Property(&Status::code, code),
                     testing::Property(&Status::message, testing::HasSubstr(words))...));
}

template <typename... Words>
auto IsInvalid(const Words&... words) {
  return IsRefused(StatusCode::kInvalidArgument, words...);
}

// For the steps that a test builds on: a refusal ends the test with its message.
inline void Must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename T>
T Must(Result<T> result) {
  Must(result.status());
  return *std::move(result);
}

}  // namespace tickwell
