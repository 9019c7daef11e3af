// Take four neighbouring indices of the query. Wherever the query lies on a trajectory, one of them
// is the start of a bead, and that bead alone accounts for part of the cost. So only the beads near
// that place, and headed that way, need a look. The place is free to choose: where the fewest pass.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "routes/index/searches.hpp"

namespace trajkit::index {
namespace {

using kernels::bead_points;
using Offer = std::function<double(const Window&)>;

// Only a query of this many points covers a whole bead wherever it lies. A shorter one is held by
// one point, which is near the mean of whatever bead it meets.
constexpr Index beaded_size = (2 * bead_points) - 1;
// The places along the query that are compared for their traffic.
constexpr Index max_places = 8;
// A window is judged by at most about this many beads, spread along it.
constexpr Index max_beads_judged = 64;
// Leaves whose beads are fetched while an earlier one is judged.
constexpr std::size_t leaves_ahead = 2;
// Windows whose trajectories are looked up side by side.
constexpr std::size_t hits_at_once = 16;

class BeadSearch {
 public:
  BeadSearch(const Contents& contents, const Probe& probe, Index shortest, double limit,
             const kernels::SketchKernels& kernels, Checkpoint& checkpoint)
      : contents_(contents),
        probe_(probe),
        kernels_(kernels),
        shortest_(shortest),
        beaded_(probe.size() >= beaded_size),
        tree_(contents.bead_order.size),
        points_(Points::Zero(3, probe.size() + (2 * bead_points))),
        overlay_{&points_(0, bead_points), &points_(1, bead_points),
                 &points_(2, bead_points), static_cast<float>(contents.facts.grain),
                 probe.continuous(),       static_cast<float>(probe.rounding())},
        checkpoint_(checkpoint) {
    for (Index i = 0; i < probe.size(); ++i) {
      points_.col(bead_points + i) << probe.mean(i, i + 1).cast<float>(), 1;
    }
    centre_ = probe.mean(0, probe.size()).cast<float>();
    set_limit(limit);
  }

  bool run(double budget, const Offer& offer) {
    move_to(quietest_place());
    std::array<Run, leaves_ahead> waiting{};
    std::size_t next = 0;
    const auto pass_on = [&](Run leaf) {
      const std::uint32_t* places = contents_.bead_order.read(leaf.begin, leaf.count);
      for (Index i = 0; i < leaf.count; ++i) contents_.beads.prefetch(Index{places[i]} - 2, 5);
      judge_leaf(std::exchange(waiting[next++ % leaves_ahead], leaf), offer);
    };
    walk([&](int level, Index node, const BeadBox&) {
      if (static_cast<double>(work_) > budget) return false;
      if (level == 2) {
        contents_.bead_order.prefetch(node * BeadTree::fan * BeadTree::leaf,
                                      BeadTree::fan * BeadTree::leaf);
      }
      if (level == 1) pass_on(tree_.children(1, node));
      return level > 1;
    });
    for (std::size_t i = 0; i < leaves_ahead; ++i) pass_on({0, 0});
    report_hits(offer);
    return static_cast<double>(work_) <= budget;
  }

 private:
  using Points = Eigen::Matrix<float, 3, Eigen::Dynamic, Eigen::RowMajor>;
  /// A lane for each of the four indices.
  using Phases = Eigen::Array<float, bead_points, 1>;

  struct Node {
    float gap;
    int level;
    Index number;
    const BeadBox* box;
  };

  /// That bead may start at that index of the query.
  struct Hit {
    Index bead, index;
  };

  void spend(Index work) {
    work_ += work;
    checkpoint_.spend(work);
  }

  void set_limit(double limit) {
    if (limit == limit_) return;
    limit_ = limit;
    most_cost_ = probe_.most_window_cost(limit, shortest_, 0);
    const double cost = probe_.most_window_cost(limit, shortest_, beaded_ ? beaded_size : 1);
    const double reach =
        beaded_ ? std::sqrt(cost / bead_points) : std::sqrt(cost) + (bead_radius * probe_.stride());
    squared_reach_ = reach < 1e18 ? static_cast<float>(reach * reach * (1 + 1e-5)) : INFINITY;
    set_range();
  }

  /// One bead could take up all of a large limit, but its neighbours cannot lag far behind it. So
  /// it also lies within the limit of the query's centre, plus its way from the centre of the
  /// window.
  void set_range() {
    const auto size = static_cast<double>(probe_.size());
    const auto before = static_cast<double>(place_);
    const double way = ((before * before) + ((size - before) * (size - before))) / (2 * size);
    const double range =
        std::sqrt(most_cost_ / size) + ((way + (2 * bead_points)) * probe_.stride());
    squared_range_ = range < 1e18 ? static_cast<float>(range * range * (1 + 1e-5)) : INFINITY;
  }

  void move_to(Index place) {
    place_ = place;
    set_range();
    for (int axis = 0; axis < 2; ++axis) {
      const float* points = &points_(axis, bead_points + place);
      for (Index i = 0; i < bead_points; ++i) {
        keys_[axis][i] =
            static_cast<float>((beaded_ ? probe_.mean(place + i, place + i + bead_points)
                                        : probe_.mean(place, place + 1))[axis]);
        keys_[2 + axis][i] = beaded_ ? per_moment * moment_of(points + i) : 0;
      }
    }
  }

  [[nodiscard]] bool is_in_range(const BeadBox& box) const {
    using Pair = Eigen::Array2f;
    const Pair away =
        (Pair::Map(box.low.data()) - centre_).max(centre_ - Pair::Map(box.high.data()));
    return away.max(0.0F).square().sum() <= squared_range_;
  }

  [[nodiscard, gnu::always_inline]] Phases squared_gaps(const BeadBox& box) const {
    const auto along = [&](int axis) -> Phases {
      return (box.low[axis] - keys_[axis]).max(keys_[axis] - box.high[axis]).max(0.0F).square();
    };
    const Phases of_means = along(0) + along(1);
    return beaded_ ? Phases(of_means + along(2) + along(3)) : of_means;
  }

  /// Calls `enter(level, node, box)` for the nodes within reach, the nearest first, and goes below
  /// those for which it returns true.
  template <class Enter>
  void walk(Enter enter) {
    if (tree_.top() == 0) return;
    pending_.assign(1, {0, tree_.top(), 0, &contents_.bead_boxes[tree_.start(tree_.top())]});
    while (!pending_.empty()) {
      const Node node = pending_.back();
      pending_.pop_back();
      checkpoint_.spend(200);
      if (node.gap > squared_reach_ || !enter(node.level, node.number, *node.box)) continue;
      const Run run = tree_.children(node.level, node.number);
      const BeadBox* boxes =
          contents_.bead_boxes.read(tree_.start(node.level - 1) + run.begin, run.count);
      const auto before = static_cast<Index>(pending_.size());
      for (Index i = 0; i < run.count; ++i) {
        const Node child{squared_gaps(boxes[i]).minCoeff(), node.level - 1, run.begin + i,
                         boxes + i};
        if (child.gap <= squared_reach_ && is_in_range(boxes[i])) pending_.push_back(child);
      }
      std::sort(pending_.begin() + before, pending_.end(),
                [](const Node& a, const Node& b) { return a.gap > b.gap; });
    }
  }

  Index quietest_place() {
    const Index last = probe_.size() - (beaded_ ? beaded_size : 1);
    const Index gaps = std::min((last + 1) / 2, max_places - 1);
    Index quietest = last / 2;
    if (gaps == 0 || std::isinf(squared_reach_)) return quietest;
    double fewest = std::numeric_limits<double>::infinity();
    for (Index i = 0; i <= gaps; ++i) {
      move_to(last * i / gaps);
      double leaves = 0;
      walk([&](int level, Index, const BeadBox& box) {
        const float size = std::max(box.high[0] - box.low[0], box.high[1] - box.low[1]);
        if (level > 2 && size * size > squared_reach_) return leaves < fewest;
        leaves += static_cast<double>(tree_.count(1)) / static_cast<double>(tree_.count(level));
        return false;
      });
      if (leaves < fewest) {
        fewest = leaves;
        quietest = place_;
      }
    }
    return quietest;
  }

  void judge_leaf(Run run, const Offer& offer) {
    const std::uint32_t* places = contents_.bead_order.read(run.begin, run.count);
    for (Index i = 0; i < run.count; ++i) {
      const Index bead = places[i];
      const Phases gaps = squared_gaps(BeadBox::of(key_of(contents_.beads[bead], overlay_.grain)));
      if (gaps.minCoeff() > squared_reach_) continue;
      for (Index phase = 0; phase < bead_points; ++phase) {
        // The index of the query at which the bead would start.
        const Index index = beaded_ ? place_ + phase : place_ - phase;
        if (gaps[phase] <= squared_reach_ && may_fit(bead, index)) {
          contents_.signposts.prefetch(bead / beads_a_signpost, 2);
          hits_.push_back({bead, index});
        }
      }
    }
    if (hits_.size() >= hits_at_once) report_hits(offer);
  }

  /// If the window runs over into another trajectory it is no window, and either answer will do.
  bool may_fit(Index bead, Index index) {
    const Index before = (index + bead_points - 1) / bead_points;
    const Index first = bead - before;
    const Index count = before + ((probe_.size() - index + bead_points - 1) / bead_points);
    if (first < 0 || first + count > contents_.beads.size) return false;
    const Index lead = overlay_.continuous && first > 0 ? 1 : 0;
    const Index trail = overlay_.continuous && first + count < contents_.beads.size ? 1 : 0;
    const Bead* beads = contents_.beads.read(first - lead, lead + count + trail) + lead;
    spend(20 + (2 * std::min(count, max_beads_judged)));
    return kernels_.may_fit(overlay_,
                            {beads, count, index - (before * bead_points), before,
                             1 + (count / max_beads_judged), lead > 0, trail > 0},
                            most_cost_);
  }

  void report_hits(const Offer& offer) {
    for (const Hit& hit : hits_) {
      contents_.offsets.prefetch(contents_.signposts[hit.bead / beads_a_signpost], 9);
    }
    for (const Hit& hit : hits_) {
      // The limit may have fallen since.
      if (limit_ == limit_of_hits_ || may_fit(hit.bead, hit.index))
        report(hit.bead, hit.index, offer);
    }
    hits_.clear();
    limit_of_hits_ = limit_;
  }

  void report(Index bead, Index index, const Offer& offer) {
    const Index trajectory = contents_.trajectory_of(bead);
    const Run rows = contents_.rows(trajectory);
    const Index offset = ((bead - first_bead(trajectory, rows.begin)) * bead_points) - index;
    spend(50);
    if (rows.count >= shortest_ && offset >= 0 && offset + probe_.size() <= rows.count) {
      set_limit(offer({trajectory, rows, offset}));
    }
  }

  const Contents& contents_;
  const Probe& probe_;
  const kernels::SketchKernels& kernels_;
  Index shortest_;
  bool beaded_;
  BeadTree tree_;
  Points points_;
  kernels::Overlay overlay_;
  Checkpoint& checkpoint_;
  double limit_ = -1;
  double limit_of_hits_ = -1;
  std::vector<Hit> hits_;
  float most_cost_ = 0;
  float squared_reach_ = 0;
  Index place_ = 0;
  Index work_ = 0;
  Eigen::Array2f centre_;
  float squared_range_ = 0;
  std::array<Phases, 4> keys_;
  std::vector<Node> pending_;
};

}  // namespace

bool search_beads(const Contents& contents, const Probe& probe, Index shortest, double limit,
                  double budget, const kernels::SketchKernels& kernels, const Offer& offer,
                  Checkpoint& checkpoint) {
  return shortest > contents.facts.longest ||
         BeadSearch(contents, probe, shortest, limit, kernels, checkpoint).run(budget, offer);
}

}  // namespace trajkit::index
