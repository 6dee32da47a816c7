#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace tickwell::simd {

// Kernels work through a chunk in tiles, so that what one hands to the next stays in the L1 cache.
inline constexpr std::size_t kTileRows = 256;

struct alignas(64) TileValues : std::array<double, kTileRows> {};

constexpr TileValues TileOf(double value) {
  TileValues values{};
  values.fill(value);
  return values;
}

// Some of the rows of one tile.
class RowSet {
 public:
  static constexpr std::size_t kWordRows = 64;

  static RowSet FirstRows(std::size_t count) {
    RowSet rows;
    for (std::size_t i = 0; i < count / kWordRows; ++i) rows.words_[i] = ~std::uint64_t{0};
    if (const std::size_t rest = count % kWordRows; rest > 0) {
      rows.words_[count / kWordRows] = (std::uint64_t{1} << rest) - 1;
    }
    return rows;
  }

  // Bit i of word w stands for row 64 * w + i.
  void SetWord(std::size_t index, std::uint64_t bits) { words_[index] = bits; }

  void Add(std::size_t row) { words_[row / kWordRows] |= std::uint64_t{1} << (row % kWordRows); }

  RowSet& operator&=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }

  RowSet& operator|=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }

  RowSet& operator^=(const RowSet& other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] ^= other.words_[i];
    return *this;
  }

  bool Contains(std::size_t row) const {
    return ((words_[row / kWordRows] >> (row % kWordRows)) & 1) != 0;
  }

  bool empty() const { return words_ == decltype(words_){}; }

  std::size_t size() const {
    std::size_t count = 0;
    for (const std::uint64_t word : words_) count += static_cast<std::size_t>(std::popcount(word));
    return count;
  }

  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (std::uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(i * kWordRows + static_cast<std::size_t>(std::countr_zero(rest)));
      }
    }
  }

 private:
  std::array<std::uint64_t, kTileRows / kWordRows> words_{};
};

}  // namespace tickwell::simd
