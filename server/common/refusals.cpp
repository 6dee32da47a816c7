#include "common/refusals.h"

#include "common/text.h"
#include "engine/types.h"

namespace tickwell {

Status Impossible(const char* field) {
  return Refusal(StatusCode::kDataLoss, "no world can have the saved {}", field);
}

// Every command makes a few of these, and formatting them would take longer than its write.
FieldPath FieldPath::operator/(std::string_view field) const {
  return FieldPath(text_.empty() ? std::string(field) : (text_ + '.').append(field));
}

FieldPath FieldPath::operator[](std::size_t index) const {
  return FieldPath(text_ + '[' + std::to_string(index) + ']');
}

bool CheckName(Problems& problems, const FieldPath& path, std::string_view name) {
  const auto fault = NameFault(name);
  if (fault) AddError(problems, path, "{}", *fault);
  return !fault;
}

bool CheckNumber(Problems& problems, const FieldPath& path, double number) {
  if (IsInRange(number)) return true;
  AddError(problems, path, "{} is out of range; use a finite number from -1e40 to 1e40", number);
  return false;
}

bool CheckNotNegative(Problems& problems, const FieldPath& path, double number) {
  if (!CheckNumber(problems, path, number)) return false;
  if (number < 0) AddError(problems, path, "{} is negative; use 0 or more", number);
  return number >= 0;
}

bool CheckPositive(Problems& problems, const FieldPath& path, double number) {
  if (!CheckNumber(problems, path, number)) return false;
  if (number <= 0) AddError(problems, path, "{} is not above 0; use more, or leave it out", number);
  return number > 0;
}

bool CheckPositiveDuration(Problems& problems, const FieldPath& path, Micros duration) {
  if (duration > 0) return CheckDuration(problems, path, duration);
  AddError(problems, path, "{}s is not above 0; use at least a microsecond, or leave it out",
           static_cast<double>(duration) / kSecond);
  return false;
}

bool CheckDuration(Problems& problems, const FieldPath& path, Micros duration) {
  if (duration < 0) {
    AddError(problems, path, "{}s is negative; use 0s or more",
             static_cast<double>(duration) / kSecond);
  } else if (duration > kMaxTime) {
    AddError(problems, path, "is longer than a world lasts; use at most 100 years");
  }
  return duration >= 0 && duration <= kMaxTime;
}

bool CheckPeriod(Problems& problems, const FieldPath& path, Micros period) {
  if (period >= kShortestPeriod) return CheckDuration(problems, path, period);
  AddError(problems, path, "{}s is too short; use 1ms or more",
           static_cast<double>(period) / kSecond);
  return false;
}

bool CheckPosition(Problems& problems, const FieldPath& path, const Position& position) {
  bool is_usable = true;
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    if (!IsInRange(position[axis]))
      is_usable = CheckNumber(problems, path / kAxisNames[axis], position[axis]);
  }
  return is_usable;
}

bool CheckComparison(Problems& problems, const FieldPath& path,
                     const std::optional<Comparison>& test) {
  if (test) return CheckNumber(problems, path / NameOf(test->relation), test->limit);
  AddError(problems, path, "has no test; add one of `below`, `at_most`, `at_least` or `above`");
  return false;
}

bool CheckCount(Problems& problems, const FieldPath& path, std::size_t count, std::size_t limit) {
  if (count <= limit) return true;
  AddPastLimit(problems, path,
               fmt::format("{} entries are past the limit of {}; use fewer", count, limit));
  return false;
}

void AddPastLimit(Problems& problems, const FieldPath& path, std::string message) {
  problems.Add({Severity::kError, path.text(), std::move(message)}, StatusCode::kResourceExhausted);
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

void Problems::Add(Problem problem, StatusCode code) {
  const bool is_first_error = problem.severity == Severity::kError && !HasErrors();
  if (problem.severity == Severity::kError && code_ != StatusCode::kInvalidArgument) code_ = code;
  if (!IsFull() || is_first_error) problems_.push_back(std::move(problem));
}

}  // namespace tickwell
