// Every place on a trajectory lies within a step of one of its resampled points. So one that passes
// along a segment has such points near each of a few places of the segment, in their order.

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "routes/index/searches.hpp"

namespace trajkit::index {
namespace {

// The ends of the segment and three places between. More ruled out little more in a made city.
constexpr Index max_discs = 5;
// Covers the slack of resampling, and the bulge of the Earth over an edge.
constexpr double step_margin = 1.01;
constexpr double projection_rounding = 0x1p-20;
constexpr std::size_t owners_ahead = 6;
constexpr Index fetched_blocks = 48;

/// On the plane of the sketches.
struct Disc {
  Eigen::Array2f centre;
  float radius;
};

/// The segment on that plane.
class FlatSegment {
 public:
  FlatSegment(const IndexMetadata& metadata, const Segment& segment)
      : segment_(segment),
        quantum_(static_cast<float>(metadata.quantum)),
        block_radius_(static_cast<float>(step_margin * block_radius * metadata.longest_segment /
                                         metadata.plane.unit)),
        unit_(metadata.plane.unit) {
    double farthest = 0;
    for (Index i = 0; i < segment.size(); ++i) {
      const Point<2> point = metadata.plane.project(segment[i].data(), 3);
      points_.emplace_back(point.cast<float>());
      farthest = std::max(farthest, point.norm());
    }
    slack_ = (step_margin * std::max(metadata.step, metadata.longest_segment) / unit_) +
             metadata.quantisation_error + (projection_rounding * (farthest + block_radius_));
    const auto disc = [&](Index i, double gap) {
      const double radius = ((gap / unit_) + slack_) * (1 + projection_rounding);
      return Disc{points_[i], radius < 1e18 ? static_cast<float>(radius) : INFINITY};
    };
    whole_ = disc(segment.size() / 2, segment.radius());
    const Index count = std::min(segment.size(), max_discs);
    for (Index k = 0; k < count; ++k) {
      const Index i = k * (segment.size() - 1) / std::max<Index>(count - 1, 1);
      discs_.push_back(disc(i, segment.max_gap(i)));
    }
  }

  [[nodiscard]] const std::vector<Disc>& discs() const { return discs_; }
  /// The mean of a block with a point in the disc is this near its centre.
  [[nodiscard]] float reach(const Disc& disc) const { return disc.radius + block_radius_; }

  [[nodiscard]] bool touches(const Block& block, const Disc& disc) const {
    return is_within(block, disc.centre, reach(disc)) &&
           points_of(block).squared_gaps(disc.centre).minCoeff() <= disc.radius * disc.radius;
  }

  /// Of all blocks of one trajectory.
  [[nodiscard]] bool may_pass(const Block* blocks, Index count) {
    Index next = 0;
    Index first = -1;
    for (const Disc& disc : discs_) {
      while (next < count && !touches(blocks[next], disc)) ++next;
      if (first < 0) first = next;
    }
    if (next == count) return false;
    near_.clear();
    for (const Block* block = blocks + first; block < blocks + count; ++block) {
      if (is_within(*block, whole_.centre, reach(whole_))) near_.push_back(points_of(*block));
    }
    return segment_.may_pass([&](Index i) {
      Lanes least = Lanes::Constant(INFINITY);
      for (const BlockPoints& own : near_) least = least.min(own.squared_gaps(points_[i]));
      return ((std::sqrt(least.minCoeff()) * (1 - projection_rounding)) - slack_) * unit_;
    });
  }

 private:
  using Lanes = Eigen::Array<float, kernels::block_points, 1>;

  struct BlockPoints {
    Lanes x, y;

    [[nodiscard]] Lanes squared_gaps(const Eigen::Array2f& point) const {
      return (x - point.x()).square() + (y - point.y()).square();
    }
  };

  static bool is_within(const Block& block, const Eigen::Array2f& point, float reach) {
    return (Eigen::Array2f(block.x, block.y) - point).square().sum() <= reach * reach;
  }

  [[nodiscard]] BlockPoints points_of(const Block& block) const {
    const auto spread = [&](const std::int8_t* quanta, float mean) -> Lanes {
      return (quantum_ * Eigen::Array4i(quanta[0], quanta[1], quanta[2], quanta[3]).cast<float>()) +
             mean;
    };
    return {spread(block.dx, block.x), spread(block.dy, block.y)};
  }

  const Segment& segment_;
  float quantum_;
  float block_radius_;
  double unit_;
  /// How much nearer than its blocks show a trajectory may come to a point.
  double slack_ = 0;
  std::vector<Eigen::Array2f> points_;
  std::vector<Disc> discs_;
  Disc whole_{};
  std::vector<BlockPoints> near_;
};

/// The leaves that may hold a block with a point in the disc. It stops once there are over `most`.
std::vector<Range> leaves_near(const Contents& contents, const FlatSegment& segment,
                               const Disc& disc, std::size_t most, Checkpoint& checkpoint) {
  const BlockTree tree(contents.block_order.size);
  const float reach = segment.reach(disc);
  std::vector<Range> leaves;
  std::vector<std::pair<int, Index>> pending;
  if (tree.top() > 0) pending.emplace_back(tree.top(), 0);
  while (!pending.empty() && leaves.size() <= most) {
    const auto [level, node] = pending.back();
    pending.pop_back();
    checkpoint.spend(20);
    const BlockBox& box = contents.block_boxes[tree.start(level) + node];
    if (box.squared_gap(disc.centre) > reach * reach) continue;
    const Range run = tree.children(level, node);
    if (level == 1) leaves.push_back(run);
    for (Index i = 0; level > 1 && i < run.count; ++i)
      pending.emplace_back(level - 1, run.begin + i);
  }
  return leaves;
}

/// The blocks of those leaves that touch the disc, in the order of their trajectories.
std::vector<Index> blocks_in(const Contents& contents, const std::vector<Range>& leaves,
                             const FlatSegment& segment, const Disc& disc, Checkpoint& checkpoint) {
  std::vector<std::uint64_t> bitmap((contents.blocks.size / 64) + 1);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    const Range next = leaves[std::min(k + 1, leaves.size() - 1)];
    const std::uint32_t* coming = contents.block_order.read(next.begin, next.count);
    for (Index i = 0; i < next.count; ++i) contents.blocks.prefetch(coming[i], 1);
    const std::uint32_t* places = contents.block_order.read(leaves[k].begin, leaves[k].count);
    for (Index i = 0; i < leaves[k].count; ++i) {
      if (!segment.touches(contents.blocks[places[i]], disc)) continue;
      bitmap[places[i] / 64] |= std::uint64_t{1} << (places[i] % 64);
    }
    checkpoint.spend(20 * leaves[k].count);
  }
  std::vector<Index> blocks;
  for (std::size_t word = 0; word < bitmap.size(); ++word) {
    for (std::uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1) {
      blocks.push_back(static_cast<Index>(64 * word) + __builtin_ctzll(bits));
    }
  }
  return blocks;
}

struct Owner {
  Index trajectory;
  Range blocks;
};

/// The trajectories of blocks that are in order, each once.
std::vector<Owner> owners_of(const Contents& contents, const std::vector<Index>& blocks,
                             Checkpoint& checkpoint) {
  std::vector<Owner> owners;
  for (const Index block : blocks) {
    if (!owners.empty() && block < owners.back().blocks.begin + owners.back().blocks.count)
      continue;
    const Index trajectory = contents.trajectory_of(block);
    const Range rows = contents.rows(trajectory);
    const Index count = (rows.count + kernels::block_points - 1) / kernels::block_points;
    owners.push_back({trajectory, {first_block(trajectory, rows.begin), count}});
    checkpoint.spend(30);
  }
  return owners;
}

}  // namespace

std::vector<Index> search_near(const Contents& contents, const Segment& segment,
                               Checkpoint& checkpoint) {
  FlatSegment flat(contents.metadata, segment);
  const std::vector<Disc>& discs = flat.discs();
  const Disc* most_selective = discs.data();
  std::vector<Range> leaves =
      leaves_near(contents, flat, discs[0], contents.blocks.size, checkpoint);
  for (std::size_t k = 1; k < discs.size(); ++k) {
    std::vector<Range> own = leaves_near(contents, flat, discs[k], leaves.size(), checkpoint);
    if (own.size() >= leaves.size()) continue;
    leaves = std::move(own);
    most_selective = &discs[k];
  }

  const std::vector<Owner> owners = owners_of(
      contents, blocks_in(contents, leaves, flat, *most_selective, checkpoint), checkpoint);
  std::vector<Index> found;
  for (std::size_t k = 0; k < owners.size(); ++k) {
    const Range coming = owners[std::min(k + owners_ahead, owners.size() - 1)].blocks;
    contents.blocks.prefetch(coming.begin, std::min(coming.count, fetched_blocks));
    const auto [trajectory, blocks] = owners[k];
    if (flat.may_pass(contents.blocks.read(blocks.begin, blocks.count), blocks.count)) {
      found.push_back(trajectory);
    }
    checkpoint.spend(50 + (5 * blocks.count));
  }
  return found;
}

}  // namespace trajkit::index
