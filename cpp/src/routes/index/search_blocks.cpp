// Finds the trajectories that contain the query, by a range search in the tree of blocks. Take four
// consecutive indices of the query. At any offset, one of them meets the start of a block, and that
// block alone gives a lower bound on the cost. So only the blocks with a similar position and slope
// are candidates. The four indices are chosen where the fewest blocks are near. A *window* is the
// stretch of a trajectory that the query covers at one offset.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "routes/index/searches.hpp"

namespace trajkit::index {
namespace {

using kernels::block_points;

// Only a query of this many points covers a whole block at any offset. For a shorter one a single
// point is used, which is near the mean of whatever block it meets.
constexpr Index min_block_query = (2 * block_points) - 1;
// The places along the query whose selectivity is estimated.
constexpr Index max_places = 8;
// A window is checked on at most about this many blocks, spread along it.
constexpr Index max_blocks_checked = 64;
// Leaves whose blocks are prefetched while an earlier one is checked.
constexpr std::size_t leaves_ahead = 2;
// Windows whose trajectories are looked up side by side.
constexpr std::size_t hits_at_once = 16;

class BlockSearch {
 public:
  BlockSearch(const SearchContext& context, const QuerySketch& sketch, Index shortest, double limit,
              const Offer& offer, Checkpoint& checkpoint)
      : contents_(context.contents),
        sketch_(sketch),
        kernels_(context.bounds),
        offer_(offer),
        shortest_(shortest),
        covers_block_(sketch.size() >= min_block_query),
        tree_(contents_.block_order.size),
        points_(Points::Zero(3, sketch.size() + (2 * block_points))),
        query_{&points_(0, block_points), &points_(1, block_points),
               &points_(2, block_points), static_cast<float>(contents_.metadata.quantum),
               sketch.continuous(),       static_cast<float>(sketch.rounding())},
        checkpoint_(checkpoint) {
    for (Index i = 0; i < sketch.size(); ++i) {
      points_.col(block_points + i) << sketch.mean(i, i + 1).cast<float>(), 1;
    }
    centre_ = sketch.mean(0, sketch.size()).cast<float>();
    set_limit(limit);
  }

  bool run(double budget) {
    move_to(most_selective_place());
    std::array<Range, leaves_ahead> waiting{};
    std::size_t next = 0;
    const auto pass_on = [&](Range leaf) {
      const std::uint32_t* places = contents_.block_order.read(leaf.begin, leaf.count);
      for (Index i = 0; i < leaf.count; ++i) contents_.blocks.prefetch(Index{places[i]} - 2, 5);
      check_leaf(std::exchange(waiting[next++ % leaves_ahead], leaf));
    };
    walk([&](int level, Index node, const BlockBox&) {
      if (static_cast<double>(work_) > budget) return false;
      if (level == 2) {
        contents_.block_order.prefetch(node * BlockTree::fan * BlockTree::leaf,
                                       BlockTree::fan * BlockTree::leaf);
      }
      if (level == 1) pass_on(tree_.children(1, node));
      return level > 1;
    });
    for (std::size_t i = 0; i < leaves_ahead; ++i) pass_on({0, 0});
    report_hits();
    return static_cast<double>(work_) <= budget;
  }

 private:
  using Points = Eigen::Matrix<float, 3, Eigen::Dynamic, Eigen::RowMajor>;
  /// A lane for each of the four indices.
  using Phases = Eigen::Array<float, block_points, 1>;

  struct Node {
    float gap;
    int level;
    Index number;
    const BlockBox* box;
  };

  /// That block may start at that index of the query.
  struct Hit {
    Index block, index;
  };

  void spend(Index work) {
    work_ += work;
    checkpoint_.spend(work);
  }

  void set_limit(double limit) {
    if (limit == limit_) return;
    limit_ = limit;
    max_cost_ = sketch_.max_window_cost(limit, shortest_, 0);
    const double cost =
        sketch_.max_window_cost(limit, shortest_, covers_block_ ? min_block_query : 1);
    const double reach = covers_block_ ? std::sqrt(cost / block_points)
                                       : std::sqrt(cost) + (block_radius * sketch_.stride());
    squared_reach_ = reach < 1e18 ? static_cast<float>(reach * reach * (1 + 1e-5)) : INFINITY;
    set_range();
  }

  /// A second bound, for large limits. Neighbouring points are at most a stride apart, so a block
  /// also lies within the limit of the query's centroid, plus its distance from the centroid of the
  /// window.
  void set_range() {
    const auto size = static_cast<double>(sketch_.size());
    const auto before = static_cast<double>(place_);
    const double way = ((before * before) + ((size - before) * (size - before))) / (2 * size);
    const double range =
        std::sqrt(max_cost_ / size) + ((way + (2 * block_points)) * sketch_.stride());
    squared_range_ = range < 1e18 ? static_cast<float>(range * range * (1 + 1e-5)) : INFINITY;
  }

  void move_to(Index place) {
    place_ = place;
    set_range();
    for (int axis = 0; axis < 2; ++axis) {
      const float* points = &points_(axis, block_points + place);
      for (Index i = 0; i < block_points; ++i) {
        keys_[axis][i] =
            static_cast<float>((covers_block_ ? sketch_.mean(place + i, place + i + block_points)
                                              : sketch_.mean(place, place + 1))[axis]);
        keys_[2 + axis][i] = covers_block_ ? per_moment * moment_of(points + i) : 0;
      }
    }
  }

  [[nodiscard, gnu::always_inline]] Phases squared_gaps(const BlockBox& box) const {
    const auto along = [&](int axis) -> Phases {
      return (box.low[axis] - keys_[axis]).max(keys_[axis] - box.high[axis]).max(0.0F).square();
    };
    const Phases of_means = along(0) + along(1);
    return covers_block_ ? Phases(of_means + along(2) + along(3)) : of_means;
  }

  /// Calls `enter(level, node, box)` for the nodes within reach, the nearest first, and goes below
  /// those for which it returns true.
  template <class Enter>
  void walk(Enter enter) {
    if (tree_.top() == 0) return;
    pending_.assign(1, {0, tree_.top(), 0, &contents_.block_boxes[tree_.start(tree_.top())]});
    while (!pending_.empty()) {
      const Node node = pending_.back();
      pending_.pop_back();
      checkpoint_.spend(200);
      if (node.gap > squared_reach_ || !enter(node.level, node.number, *node.box)) continue;
      const Range run = tree_.children(node.level, node.number);
      const BlockBox* boxes =
          contents_.block_boxes.read(tree_.start(node.level - 1) + run.begin, run.count);
      const auto before = static_cast<Index>(pending_.size());
      for (Index i = 0; i < run.count; ++i) {
        const Node child{squared_gaps(boxes[i]).minCoeff(), node.level - 1, run.begin + i,
                         boxes + i};
        if (child.gap <= squared_reach_ && boxes[i].squared_gap(centre_) <= squared_range_)
          pending_.push_back(child);
      }
      std::sort(pending_.begin() + before, pending_.end(),
                [](const Node& a, const Node& b) { return a.gap > b.gap; });
    }
  }

  Index most_selective_place() {
    const Index last = sketch_.size() - (covers_block_ ? min_block_query : 1);
    const Index gaps = std::min((last + 1) / 2, max_places - 1);
    Index most_selective = last / 2;
    if (gaps == 0 || std::isinf(squared_reach_)) return most_selective;
    double fewest = std::numeric_limits<double>::infinity();
    for (Index i = 0; i <= gaps; ++i) {
      move_to(last * i / gaps);
      double leaves = 0;
      walk([&](int level, Index, const BlockBox& box) {
        const float size = std::max(box.high[0] - box.low[0], box.high[1] - box.low[1]);
        if (level > 2 && size * size > squared_reach_) return leaves < fewest;
        leaves += static_cast<double>(tree_.count(1)) / static_cast<double>(tree_.count(level));
        return false;
      });
      if (leaves < fewest) {
        fewest = leaves;
        most_selective = place_;
      }
    }
    return most_selective;
  }

  void check_leaf(Range run) {
    const std::uint32_t* places = contents_.block_order.read(run.begin, run.count);
    for (Index i = 0; i < run.count; ++i) {
      const Index block = places[i];
      const Phases gaps =
          squared_gaps(BlockBox::of(key_of(contents_.blocks[block], query_.quantum)));
      if (gaps.minCoeff() > squared_reach_) continue;
      for (Index phase = 0; phase < block_points; ++phase) {
        // The index of the query at which the block would start.
        const Index index = covers_block_ ? place_ + phase : place_ - phase;
        if (gaps[phase] <= squared_reach_ && may_fit(block, index)) {
          contents_.skip_table.prefetch(block / blocks_per_skip, 2);
          hits_.push_back({block, index});
        }
      }
    }
    if (hits_.size() >= hits_at_once) report_hits();
  }

  /// If the window runs over into another trajectory it is no window, and either answer will do.
  bool may_fit(Index block, Index index) {
    const Index before = (index + block_points - 1) / block_points;
    const Index first = block - before;
    const Index count = before + ((sketch_.size() - index + block_points - 1) / block_points);
    if (first < 0 || first + count > contents_.blocks.size) return false;
    const Index lead = query_.continuous && first > 0 ? 1 : 0;
    const Index trail = query_.continuous && first + count < contents_.blocks.size ? 1 : 0;
    const Block* blocks = contents_.blocks.read(first - lead, lead + count + trail) + lead;
    spend(20 + (2 * std::min(count, max_blocks_checked)));
    return kernels_.may_fit(query_,
                            {blocks, count, index - (before * block_points), before,
                             1 + (count / max_blocks_checked), lead > 0, trail > 0},
                            max_cost_);
  }

  void report_hits() {
    for (const Hit& hit : hits_) {
      contents_.offsets.prefetch(contents_.skip_table[hit.block / blocks_per_skip], 9);
    }
    for (const Hit& hit : hits_) {
      // The limit may have fallen since.
      if (limit_ == limit_of_hits_ || may_fit(hit.block, hit.index)) report(hit.block, hit.index);
    }
    hits_.clear();
    limit_of_hits_ = limit_;
  }

  void report(Index block, Index index) {
    const Index trajectory = contents_.trajectory_of(block);
    const Range rows = contents_.rows(trajectory);
    const Index offset = ((block - first_block(trajectory, rows.begin)) * block_points) - index;
    spend(50);
    if (rows.count >= shortest_ && offset >= 0 && offset + sketch_.size() <= rows.count) {
      set_limit(offer_(trajectory));
    }
  }

  const Contents& contents_;
  const QuerySketch& sketch_;
  const kernels::SketchKernels& kernels_;
  const Offer& offer_;
  Index shortest_;
  bool covers_block_;
  BlockTree tree_;
  Points points_;
  kernels::QueryPoints query_;
  Checkpoint& checkpoint_;
  double limit_ = -1;
  double limit_of_hits_ = -1;
  std::vector<Hit> hits_;
  float max_cost_ = 0;
  float squared_reach_ = 0;
  Index place_ = 0;
  Index work_ = 0;
  Eigen::Array2f centre_;
  float squared_range_ = 0;
  std::array<Phases, 4> keys_;
  std::vector<Node> pending_;
};

}  // namespace

bool search_blocks(const SearchContext& context, const QuerySketch& sketch, Index shortest,
                   double limit, double budget, const Offer& offer, Checkpoint& checkpoint) {
  return shortest > context.contents.metadata.longest ||
         BlockSearch(context, sketch, shortest, limit, offer, checkpoint).run(budget);
}

}  // namespace trajkit::index
