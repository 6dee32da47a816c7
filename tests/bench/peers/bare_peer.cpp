// No framework at all: plain columns, with an entity's id as its index.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "bench/peers/peer.h"

namespace tickwell::bench {
namespace {

class PlainColumns {
 public:
  PlainColumns(const Values& start, bool has_lod)
      : values_{start[0], start[1], start[2],
                start[3], start[4], std::vector<double>(start[0].size())} {
    for (std::size_t i = 0; i < start[0].size(); ++i) {
      positions_.push_back({start[5][i], start[6][i]});
      if (!has_lod) continue;
      lods_.push_back({.spread_group = static_cast<std::uint8_t>((i + 1) % 8)});
      updated_at_.push_back(0);
    }
  }

  std::vector<Block> Blocks() {
    std::vector<Block> blocks;
    for (std::size_t i = 0; i < values_[0].size(); i += kMaxInBlock) {
      Block& block = blocks.emplace_back(At(EntityId{i + 1}));
      block.size = std::min(kMaxInBlock, values_[0].size() - i);
      block.first = i;
      block.position = &positions_[i];
      if (lods_.empty()) continue;
      block.lod = &lods_[i];
      block.updated_at = &updated_at_[i];
    }
    return blocks;
  }

  Block At(EntityId id) {
    const std::size_t i = ToNumber(id) - 1;
    return {1,
            &values_[0][i],
            &values_[1][i],
            &values_[2][i],
            &values_[3][i],
            &values_[4][i],
            &values_[5][i]};
  }

  static std::size_t IndexOf(EntityId id) { return ToNumber(id) - 1; }
  Position& PositionOf(EntityId id) { return positions_[ToNumber(id) - 1]; }

 private:
  std::array<std::vector<double>, 6> values_;
  std::vector<Position> positions_;
  std::vector<LodState> lods_;
  std::vector<Micros> updated_at_;
};

}  // namespace

std::unique_ptr<Contender> MakeBarePeer(const Workload& workload, const Values& start,
                                        const Workers& workers) {
  return std::make_unique<Peer<PlainColumns>>(workload, start, workers);
}

}  // namespace tickwell::bench
