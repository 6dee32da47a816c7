// Wording refusals, and the checks of single fields that configs and requests share.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/status.h"
#include "engine/types.h"

namespace tickwell {

template <typename... Args>
Status Refusal(StatusCode code, fmt::format_string<Args...> format, Args&&... args) {
  return {code, fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Status InvalidArgument(fmt::format_string<Args...> format, Args&&... args) {
  return Refusal(StatusCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

template <typename... Args>
Status ResourceExhausted(fmt::format_string<Args...> format, Args&&... args) {
  return Refusal(StatusCode::kResourceExhausted, format, std::forward<Args>(args)...);
}

// The refusal of a stored field whose value no world can have.
Status Impossible(const char* field);

// Where a field stands in a config or request, such as `entity_configs[2].parent`.
class FieldPath {
 public:
  FieldPath() = default;
  explicit FieldPath(std::string text) : text_(std::move(text)) {}

  FieldPath operator/(std::string_view field) const;
  FieldPath operator[](std::size_t index) const;

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

template <typename... Args>
void AddError(Problems& problems, const FieldPath& path, fmt::format_string<Args...> format,
              Args&&... args) {
  problems.Add({Severity::kError, path.text(), fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
void AddWarning(Problems& problems, const FieldPath& path, fmt::format_string<Args...> format,
                Args&&... args) {
  problems.Add({Severity::kWarning, path.text(), fmt::format(format, std::forward<Args>(args)...)});
}

void AddPastLimit(Problems& problems, const FieldPath& path, std::string message);

// Each reports an error and returns false unless the value is usable.
bool CheckName(Problems& problems, const FieldPath& path, std::string_view name);
bool CheckNumber(Problems& problems, const FieldPath& path, double number);
bool CheckNotNegative(Problems& problems, const FieldPath& path, double number);
bool CheckPositive(Problems& problems, const FieldPath& path, double number);
bool CheckPositiveDuration(Problems& problems, const FieldPath& path, Micros duration);
bool CheckDuration(Problems& problems, const FieldPath& path, Micros duration);
bool CheckPeriod(Problems& problems, const FieldPath& path, Micros period);
bool CheckPosition(Problems& problems, const FieldPath& path, const Position& position);
bool CheckComparison(Problems& problems, const FieldPath& path,
                     const std::optional<Comparison>& test);
bool CheckCount(Problems& problems, const FieldPath& path, std::size_t count, std::size_t limit);

}  // namespace tickwell
