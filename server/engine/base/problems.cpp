#include "engine/problems.h"

#include "engine/base/names.h"
#include "engine/limits.h"

namespace tickwell {

FieldPath FieldPath::operator/(std::string_view field) const {
  return FieldPath(text_.empty() ? std::string(field) : fmt::format("{}.{}", text_, field));
}

FieldPath FieldPath::operator[](std::size_t index) const {
  return FieldPath(fmt::format("{}[{}]", text_, index));
}

bool Problems::CheckName(const FieldPath& path, std::string_view name) {
  const auto fault = NameFault(name);
  if (fault) Error(path, "{}", *fault);
  return !fault;
}

bool Problems::CheckNumber(const FieldPath& path, double number) {
  if (IsInRange(number)) return true;
  Error(path, "{} is out of range; use a finite number from -1e40 to 1e40", number);
  return false;
}

bool Problems::CheckNotNegative(const FieldPath& path, double number) {
  if (!CheckNumber(path, number)) return false;
  if (number < 0) Error(path, "{} is negative; use 0 or more", number);
  return number >= 0;
}

bool Problems::CheckPositive(const FieldPath& path, double number) {
  if (!CheckNumber(path, number)) return false;
  if (number <= 0) Error(path, "{} is not above 0; use more, or leave it out", number);
  return number > 0;
}

bool Problems::CheckPositiveDuration(const FieldPath& path, Micros duration) {
  if (duration > 0) return CheckDuration(path, duration);
  Error(path, "{}s is not above 0; use at least a microsecond, or leave it out",
        static_cast<double>(duration) / kSecond);
  return false;
}

bool Problems::CheckDuration(const FieldPath& path, Micros duration) {
  if (duration < 0) {
    Error(path, "{}s is negative; use 0s or more", static_cast<double>(duration) / kSecond);
  } else if (duration > kMaxTime) {
    Error(path, "is longer than a world lasts; use at most 100 years");
  }
  return duration >= 0 && duration <= kMaxTime;
}

bool Problems::CheckPosition(const FieldPath& path, const Position& position) {
  bool is_usable = true;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!IsInRange(position[axis]))
      is_usable = CheckNumber(path / kAxisNames[axis], position[axis]);
  }
  return is_usable;
}

bool Problems::CheckComparison(const FieldPath& path, const std::optional<Comparison>& test) {
  if (test) return CheckNumber(path / NameOf(test->relation), test->limit);
  Error(path, "has no test; add one of `below`, `at_most`, `at_least` or `above`");
  return false;
}

bool Problems::CheckCount(const FieldPath& path, std::size_t count, std::size_t limit) {
  if (count <= limit) return true;
  PastLimit(path, fmt::format("{} entries are past the limit of {}; use fewer", count, limit));
  return false;
}

void Problems::PastLimit(const FieldPath& path, std::string message) {
  // A request that is also malformed is refused as malformed.
  const bool malformed = code_ == StatusCode::kInvalidArgument;
  Add({Severity::kError, path.text(), std::move(message)});
  if (!malformed) code_ = StatusCode::kResourceExhausted;
}

std::vector<std::string> Problems::Warnings() const {
  std::vector<std::string> warnings;
  for (const Problem& problem : problems_) {
    if (problem.severity == Severity::kWarning) warnings.push_back(problem.ToString());
  }
  return warnings;
}

Status Problems::ToStatus() const {
  std::string message;
  for (const Problem& problem : problems_) {
    if (problem.severity != Severity::kError) continue;
    if (!message.empty()) message += '\n';
    message += problem.ToString();
  }
  return {code_, message};
}

void Problems::Add(Problem problem) {
  const bool is_first_error = problem.severity == Severity::kError && !HasErrors();
  if (problem.severity == Severity::kError) code_ = StatusCode::kInvalidArgument;
  if (!IsFull() || is_first_error) problems_.push_back(std::move(problem));
}

}  // namespace tickwell
