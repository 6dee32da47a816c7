#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace tickwell {

// Who or what applied an effect or made a write, as free text. Copies share the text. It is half
// the size of a shared_ptr, which counts in a world with millions of effect instances.
class Source {
 public:
  Source() = default;
  explicit Source(std::string_view text);
  Source(const Source& other) : shared_(other.shared_) {
    if (shared_ != nullptr) ++shared_->copies;
  }
  Source(Source&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  Source& operator=(Source other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  ~Source() {
    if (shared_ != nullptr) Release();
  }

  bool empty() const { return shared_ == nullptr; }
  std::string_view text() const { return empty() ? std::string_view() : shared_->text; }
  // XXH3 of the text, or 0 if that is empty.
  std::uint64_t hash() const { return empty() ? 0 : shared_->hash; }
  bool is_only_copy() const { return !empty() && shared_->copies == 1; }

  bool operator==(const Source& other) const {
    return shared_ == other.shared_ || (hash() == other.hash() && text() == other.text());
  }

 private:
  struct Shared {
    std::atomic<std::uint64_t> copies;
    std::uint64_t hash;
    std::string text;
  };

  void Release();

  Shared* shared_ = nullptr;
};

}  // namespace tickwell
