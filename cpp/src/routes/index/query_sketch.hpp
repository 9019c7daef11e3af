#pragma once

#include <cmath>
#include <vector>

#include "routes/index/contents.hpp"
#include "trajkit/measure.hpp"

namespace trajkit::index {

/// Converts between a cost on the sketches and a bound on the measure, allowing for all rounding:
/// measure² ≥ cost * scale - margin.
struct CostBound {
  double scale;
  double margin;

  /// The square of the measure is no less than this.
  [[nodiscard]] double min_squared(float cost) const { return (cost * scale) - margin; }

  /// A candidate within `distance` has an offset whose sketched cost is at most this.
  [[nodiscard]] float max_cost(double distance) const {
    const double cost = ((distance * distance) + margin) / scale;
    return cost < 1e38 ? static_cast<float>(cost) : INFINITY;
  }
};

/// The sketch of a query, in one direction. Before its first point and after its last it is taken
/// to stand still, which is how `pbmed` treats the shorter of a pair.
class QuerySketch {
 public:
  QuerySketch(const MatrixView& points, bool reversed, const IndexMetadata& metadata,
              const Measure& measure, Checkpoint& checkpoint);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool continuous() const { return measure_.metric == Metric::cbmed; }
  [[nodiscard]] double weight() const { return weight_; }
  /// On the plane, the most that the query or any candidate moves from one point to the next.
  [[nodiscard]] double stride() const { return stride_; }

  /// The mean of the points from `begin` to `end`, which may lie beyond either end.
  [[nodiscard]] Point<2> mean(Index begin, Index end) const {
    return (sum_before(end) - sum_before(begin)) / static_cast<double>(end - begin);
  }

  /// The mean of the block from each index on, from `-margin()` to `size() + margin()`, and padded.
  [[nodiscard]] const float* x() const { return row(0) + margin(); }
  [[nodiscard]] const float* y() const { return row(1) + margin(); }
  [[nodiscard]] Index margin() const { return weight_ > 0 ? size_ + 32 : 0; }

  /// Only if the weight is above 0.
  [[nodiscard]] kernels::Overhangs head() const { return {row(2), row(3), row(4), row(5)}; }
  [[nodiscard]] kernels::Overhangs tail() const { return {row(6), row(7), row(8), row(9)}; }

  /// For candidates of these sizes.
  [[nodiscard]] CostBound cost_bound(Index shortest, Index longest) const;

  /// A window of a candidate, of `shortest` points or more and within `distance`, has at most this
  /// cost against the points of its blocks: at a real offset, or over `whole` neighbouring points
  /// of the query at one of the two whole offsets beside it.
  [[nodiscard]] float max_window_cost(double distance, Index shortest, Index whole) const;

  /// The share that rounding may add to a sum over the query.
  [[nodiscard]] double rounding() const;

 private:
  using Table = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  [[nodiscard]] const float* row(Index number) const { return &table_(number, 0); }

  [[nodiscard]] Point<2> sum_before(Index end) const {
    if (end < 0) return static_cast<double>(end) * first_;
    return end <= size_ ? sums_[end] : sums_[size_] + (static_cast<double>(end - size_) * last_);
  }

  /// The least ratio of the measure's square to the cost, for candidates of these sizes.
  [[nodiscard]] double per_cost(Index shortest, Index longest) const;
  /// What a real offset can save on the better of the whole ones beside it, over so many points.
  [[nodiscard]] double dip(Index points) const;

  void tabulate_overhangs(const std::vector<Point<2>>& flat, bool from_end);

  const IndexMetadata& metadata_;
  const Measure& measure_;
  Index size_;
  double weight_;
  double unit_;
  double stride_ = 0;
  double error_ = 0;        ///< of a sketched place near the query, in true lengths
  bool near_edge_ = false;  ///< clamping may bend a segment of a candidate, by more than rounding
  Point<2> first_;
  Point<2> last_;
  std::vector<Point<2>> sums_;
  Table table_;
};

/// Candidates of a range of sizes, whose first point lies at a range of the query's indices. Those
/// are negative where the candidate is the longer, and sticks out before the query.
struct Placement {
  Index shortest, longest;
  Index first_offset, last_offset;
};

/// Builds the envelope with which `bound_descriptors` is a lower bound on the sketched cost of any
/// such candidate.
void build_envelope(const QuerySketch& sketch, const Placement& placement,
                    kernels::Envelope& envelope);

}  // namespace trajkit::index
