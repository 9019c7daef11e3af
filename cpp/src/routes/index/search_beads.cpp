// Take four neighbouring indices of the query. Wherever the query lies on a trajectory, one of them
// is the start of a bead, and that bead alone accounts for part of the cost. So only the beads near
// that place need a look, and the place is free to choose: where the fewest trajectories pass.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "routes/index/searches.hpp"

namespace trajkit::index {
namespace {

using kernels::bead_points;

// The places along the query that are compared for their traffic.
constexpr Index max_places = 8;
// A window is judged by at most about this many beads, spread along it. That keeps the worst case
// near the cost of reading every point.
constexpr Index max_beads_judged = 64;
// In strides: the farthest that a point can be from the mean of its bead.
constexpr double bead_radius = 0.5 * (bead_points - 1);

float squared(float x, float y) { return (x * x) + (y * y); }

class BeadSearch {
 public:
  BeadSearch(const Contents& contents, const Probe& probe, Index shortest, double limit,
             Checkpoint& checkpoint)
      : contents_(contents),
        probe_(probe),
        shortest_(shortest),
        beaded_(probe.size() >= min_beaded_size),
        exchange_(probe.exchange(shortest, contents.facts.longest)),
        tree_(contents.bead_order.size),
        checkpoint_(checkpoint) {
    set_limit(limit);
  }

  void run(const std::function<double(const Windows&)>& offer) {
    move_to(quietest_place());
    walk([&](int level, Index node, const BeadBox&) {
      if (level == 1) judge_leaf(tree_.children(1, node), offer);
      return level > 1;
    });
  }

 private:
  void set_limit(double limit) {
    most_cost_ = exchange_.most_cost(limit);
    // A shorter query is held by one point, which is near the mean of whatever bead it meets.
    const double reach = beaded_ ? std::sqrt(most_cost_ / bead_points)
                                 : std::sqrt(most_cost_) + (bead_radius * probe_.stride());
    squared_reach_ = reach < 1e19 ? static_cast<float>(reach * reach * (1 + 1e-6)) : INFINITY;
  }

  void move_to(Index place) {
    place_ = place;
    for (Index i = 0; i < bead_points; ++i) {
      const Point<2> at =
          beaded_ ? probe_.mean(place + i, place + i + bead_points) : probe_.mean(place, place + 1);
      x_[i] = static_cast<float>(at.x());
      y_[i] = static_cast<float>(at.y());
    }
  }

  [[nodiscard]] float squared_gap(const BeadBox& box) const {
    const auto gaps = [&](const Eigen::Array4f& at, int axis) {
      return (box.low[axis] - at).max(at - box.high[axis]).max(0.0F).square().eval();
    };
    return (gaps(x_, 0) + gaps(y_, 1)).minCoeff();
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
        if (const float gap = squared_gap(boxes[i]); gap <= squared_reach_) {
          pending_.push_back({gap, node.level - 1, run.begin + i, boxes + i});
        }
      }
      std::sort(pending_.begin() + before, pending_.end(),
                [](const Node& a, const Node& b) { return a.gap > b.gap; });
    }
  }

  Index quietest_place() {
    const Index last = probe_.size() - (beaded_ ? min_beaded_size : 1);
    const Index gaps = std::min(last, max_places - 1);
    Index quietest = last / 2;
    if (gaps == 0 || std::isinf(squared_reach_)) return quietest;
    double fewest = std::numeric_limits<double>::infinity();
    for (Index i = 0; i <= gaps; ++i) {
      move_to(last * i / gaps);
      double leaves = 0;
      walk([&](int level, Index, const BeadBox& box) {
        const float size = squared(box.high[0] - box.low[0], box.high[1] - box.low[1]);
        if (level > 1 && size > squared_reach_) return leaves < fewest;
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

  void judge_leaf(Run run, const std::function<double(const Windows&)>& offer) {
    const std::uint32_t* places = contents_.bead_order.read(run.begin, run.count);
    for (Index i = 0; i < run.count; ++i) {
      if (places[i] < contents_.beads.size)
        __builtin_prefetch(contents_.beads.unchecked + places[i]);
    }
    for (Index i = 0; i < run.count; ++i) {
      const Bead& bead = contents_.beads[places[i]];
      const Eigen::Array4f gaps = (x_ - bead[0]).square() + (y_ - bead[1]).square();
      if (gaps.minCoeff() > squared_reach_) continue;
      if (!beaded_) {
        report(places[i], -place_, bead_points - 1 - place_, offer);
        continue;
      }
      for (Index phase = 0; phase < bead_points; ++phase) {
        if (gaps[phase] <= squared_reach_ && may_fit(places[i], place_ + phase)) {
          report(places[i], -place_ - phase, -place_ - phase, offer);
        }
      }
    }
  }

  /// Whether the window in which that bead starts at that index of the query can be near enough.
  /// If it runs over into another trajectory it is no window, and either answer will do.
  bool may_fit(Index bead, Index index) {
    const Index own = index / bead_points;
    const Index phase = index % bead_points;
    const Index count = (probe_.size() - phase) / bead_points;
    if (bead < own || bead - own + count > contents_.beads.size) return false;
    const Bead* beads = contents_.beads.read(bead - own, count);
    const Index stride = 1 + (count / max_beads_judged);
    const float most = most_cost_ / bead_points;
    const float* x = probe_.x() + phase;
    const float* y = probe_.y() + phase;
    const auto gap = [&](Index k) {
      return squared(beads[k][0] - x[k * bead_points], beads[k][1] - y[k * bead_points]);
    };
    // Outwards from that bead, whose neighbours are in the cache.
    float sum = gap(own);
    for (Index away = stride; sum <= most && (away <= own || own + away < count); away += stride) {
      if (away <= own) sum += gap(own - away);
      if (own + away < count) sum += gap(own + away);
    }
    checkpoint_.spend(20);
    return sum <= most;
  }

  /// The offsets are counted from the first point of the bead.
  void report(Index bead, Index first, Index last,
              const std::function<double(const Windows&)>& offer) {
    Index low = 0;
    for (Index count = contents_.facts.size; count > 1; count -= count / 2) {
      const Index middle = low + (count / 2);
      low = first_bead(middle, contents_.offsets[middle]) <= bead ? middle : low;
    }
    const Run rows = contents_.rows(low);
    const Index start = (bead - first_bead(low, rows.begin)) * bead_points;
    const Windows windows{low, std::max<Index>(start + first, 0),
                          std::min(start + last, rows.count - probe_.size())};
    checkpoint_.spend(200);
    if (rows.count >= shortest_ && windows.first <= windows.last) set_limit(offer(windows));
  }

  struct Node {
    float gap;
    int level;
    Index number;
    const BeadBox* box;
  };

  static_assert(bead_points == 4);
  const Contents& contents_;
  const Probe& probe_;
  Index shortest_;
  bool beaded_;
  Exchange exchange_;
  BeadTree tree_;
  Checkpoint& checkpoint_;
  float most_cost_ = 0;
  float squared_reach_ = 0;
  Index place_ = 0;
  Eigen::Array4f x_;
  Eigen::Array4f y_;
  std::vector<Node> pending_;
};

}  // namespace

void search_beads(const Contents& contents, const Probe& probe, Index shortest, double limit,
                  const std::function<double(const Windows&)>& offer, Checkpoint& checkpoint) {
  if (shortest > contents.facts.longest) return;
  BeadSearch(contents, probe, shortest, limit, checkpoint).run(offer);
}

}  // namespace trajkit::index
