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
constexpr double float_rounding = 0x1p-20;
constexpr std::size_t fetched_ahead = 6;
constexpr Index fetched_beads = 48;

/// On the plane of the sketches.
struct Disc {
  Eigen::Array2f centre;
  float radius;
};

/// The segment on that plane.
class FlatSegment {
 public:
  FlatSegment(const Facts& facts, const Segment& segment)
      : segment_(segment),
        grain_(static_cast<float>(facts.grain)),
        bead_radius_(static_cast<float>(step_margin * bead_radius * facts.longest_segment /
                                        facts.plane.unit)),
        unit_(facts.plane.unit) {
    double farthest = 0;
    for (Index i = 0; i < segment.size(); ++i) {
      const Point<2> point = facts.plane.project(segment[i].data(), 3);
      points_.emplace_back(point.cast<float>());
      farthest = std::max(farthest, point.norm());
    }
    slack_ = (step_margin * std::max(facts.step, facts.longest_segment) / unit_) +
             facts.grain_error + (float_rounding * (farthest + bead_radius_));
    const auto disc = [&](Index i, double gap) {
      const double radius = ((gap / unit_) + slack_) * (1 + float_rounding);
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
  /// The mean of a bead with a point in the disc is this near its centre.
  [[nodiscard]] float reach(const Disc& disc) const { return disc.radius + bead_radius_; }

  [[nodiscard]] bool touches(const Bead& bead, const Disc& disc) const {
    return is_within(bead, disc.centre, reach(disc)) &&
           points_of(bead).squared_gaps(disc.centre).minCoeff() <= disc.radius * disc.radius;
  }

  /// Of all beads of one trajectory.
  [[nodiscard]] bool may_pass(const Bead* beads, Index count) {
    Index next = 0;
    Index first = -1;
    for (const Disc& disc : discs_) {
      while (next < count && !touches(beads[next], disc)) ++next;
      if (first < 0) first = next;
    }
    if (next == count) return false;
    near_.clear();
    for (const Bead* bead = beads + first; bead < beads + count; ++bead) {
      if (is_within(*bead, whole_.centre, reach(whole_))) near_.push_back(points_of(*bead));
    }
    return segment_.may_pass([&](Index i) {
      Lanes least = Lanes::Constant(INFINITY);
      for (const BeadPoints& own : near_) least = least.min(own.squared_gaps(points_[i]));
      return ((std::sqrt(least.minCoeff()) * (1 - float_rounding)) - slack_) * unit_;
    });
  }

 private:
  using Lanes = Eigen::Array<float, kernels::bead_points, 1>;

  struct BeadPoints {
    Lanes x, y;

    [[nodiscard]] Lanes squared_gaps(const Eigen::Array2f& point) const {
      return (x - point.x()).square() + (y - point.y()).square();
    }
  };

  static bool is_within(const Bead& bead, const Eigen::Array2f& point, float reach) {
    return (Eigen::Array2f(bead.x, bead.y) - point).square().sum() <= reach * reach;
  }

  [[nodiscard]] BeadPoints points_of(const Bead& bead) const {
    const auto spread = [&](const std::int8_t* grains, float mean) -> Lanes {
      return (grain_ * Eigen::Array4i(grains[0], grains[1], grains[2], grains[3]).cast<float>()) +
             mean;
    };
    return {spread(bead.dx, bead.x), spread(bead.dy, bead.y)};
  }

  const Segment& segment_;
  float grain_;
  float bead_radius_;
  double unit_;
  /// How much nearer than its beads show a trajectory may come to a point.
  double slack_ = 0;
  std::vector<Eigen::Array2f> points_;
  std::vector<Disc> discs_;
  Disc whole_{};
  std::vector<BeadPoints> near_;
};

/// The leaves that may hold a bead with a point in the disc. It stops once there are over `most`.
std::vector<Run> leaves_near(const Contents& contents, const FlatSegment& segment, const Disc& disc,
                             std::size_t most, Checkpoint& checkpoint) {
  const BeadTree tree(contents.bead_order.size);
  const float reach = segment.reach(disc);
  std::vector<Run> leaves;
  std::vector<std::pair<int, Index>> pending;
  if (tree.top() > 0) pending.emplace_back(tree.top(), 0);
  while (!pending.empty() && leaves.size() <= most) {
    const auto [level, node] = pending.back();
    pending.pop_back();
    checkpoint.spend(20);
    const BeadBox& box = contents.bead_boxes[tree.start(level) + node];
    const Eigen::Array2f away = (Eigen::Array2f::Map(box.low.data()) - disc.centre)
                                    .max(disc.centre - Eigen::Array2f::Map(box.high.data()));
    if (away.max(0.0F).square().sum() > reach * reach) continue;
    const Run run = tree.children(level, node);
    if (level == 1) leaves.push_back(run);
    for (Index i = 0; level > 1 && i < run.count; ++i)
      pending.emplace_back(level - 1, run.begin + i);
  }
  return leaves;
}

/// The beads of those leaves that touch the disc, in the order of their trajectories.
std::vector<Index> beads_in(const Contents& contents, const std::vector<Run>& leaves,
                            const FlatSegment& segment, const Disc& disc, Checkpoint& checkpoint) {
  std::vector<std::uint64_t> marks((contents.beads.size / 64) + 1);
  for (std::size_t k = 0; k < leaves.size(); ++k) {
    const Run next = leaves[std::min(k + 1, leaves.size() - 1)];
    const std::uint32_t* coming = contents.bead_order.read(next.begin, next.count);
    for (Index i = 0; i < next.count; ++i) contents.beads.prefetch(coming[i], 1);
    const std::uint32_t* places = contents.bead_order.read(leaves[k].begin, leaves[k].count);
    for (Index i = 0; i < leaves[k].count; ++i) {
      if (!segment.touches(contents.beads[places[i]], disc)) continue;
      marks[places[i] / 64] |= std::uint64_t{1} << (places[i] % 64);
    }
    checkpoint.spend(20 * leaves[k].count);
  }
  std::vector<Index> beads;
  for (std::size_t word = 0; word < marks.size(); ++word) {
    for (std::uint64_t bits = marks[word]; bits != 0; bits &= bits - 1) {
      beads.push_back(static_cast<Index>(64 * word) + __builtin_ctzll(bits));
    }
  }
  return beads;
}

struct Owner {
  Index trajectory;
  Run beads;
};

/// The trajectories of beads that are in order, each once.
std::vector<Owner> owners_of(const Contents& contents, const std::vector<Index>& beads,
                             Checkpoint& checkpoint) {
  std::vector<Owner> owners;
  for (const Index bead : beads) {
    if (!owners.empty() && bead < owners.back().beads.begin + owners.back().beads.count) continue;
    const Index trajectory = contents.trajectory_of(bead);
    const Run rows = contents.rows(trajectory);
    const Index count = (rows.count + kernels::bead_points - 1) / kernels::bead_points;
    owners.push_back({trajectory, {first_bead(trajectory, rows.begin), count}});
    checkpoint.spend(30);
  }
  return owners;
}

}  // namespace

std::vector<Index> search_near(const Contents& contents, const Segment& segment,
                               Checkpoint& checkpoint) {
  FlatSegment flat(contents.facts, segment);
  const std::vector<Disc>& discs = flat.discs();
  const Disc* quietest = discs.data();
  std::vector<Run> leaves = leaves_near(contents, flat, discs[0], contents.beads.size, checkpoint);
  for (std::size_t k = 1; k < discs.size(); ++k) {
    std::vector<Run> own = leaves_near(contents, flat, discs[k], leaves.size(), checkpoint);
    if (own.size() >= leaves.size()) continue;
    leaves = std::move(own);
    quietest = &discs[k];
  }

  const std::vector<Owner> owners =
      owners_of(contents, beads_in(contents, leaves, flat, *quietest, checkpoint), checkpoint);
  std::vector<Index> found;
  for (std::size_t k = 0; k < owners.size(); ++k) {
    const Run coming = owners[std::min(k + fetched_ahead, owners.size() - 1)].beads;
    contents.beads.prefetch(coming.begin, std::min(coming.count, fetched_beads));
    const auto [trajectory, beads] = owners[k];
    if (flat.may_pass(contents.beads.read(beads.begin, beads.count), beads.count)) {
      found.push_back(trajectory);
    }
    checkpoint.spend(50 + (5 * beads.count));
  }
  return found;
}

}  // namespace trajkit::index
