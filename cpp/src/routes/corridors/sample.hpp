#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "routes/corridors/trips.hpp"
#include "routes/legs/grid.hpp"

namespace trajkit::corridors {

using Line = std::vector<Point<3>>;

/// The step of a sample, as a share of the tolerance.
inline constexpr double step_share = 0.5;
/// The shortest corridor, in steps. Trips that only cross keep together for less.
inline constexpr int min_steps = 8;
/// Fewer passes make no corridor.
inline constexpr int min_passes = 3;

/// For each trip, the lengths of its parts.
using PartLengths = std::vector<std::vector<double>>;

PartLengths measure_parts(const Trips& trips, double tolerance, const Execution& execution);
double total_of(const PartLengths& lengths);

/// The points of a sample that follow a line: one for each of its points from `first` to `last`.
struct Run {
  int first, last;
  /// The points for those two.
  std::int32_t from, to;
  /// Where in `Runs::points` the one for the line's point 0 would be.
  Index base;
};

struct Runs {
  /// By rising `first`.
  std::vector<Run> runs;
  std::vector<std::int32_t> points;

  [[nodiscard]] std::int32_t at(const Run& run, int i) const { return points[run.base + i]; }
};

/// A bounded sample of the trips in step-invariant form. Long logs are taken in chunks.
class Sample {
 public:
  Sample(const Trips& trips, const PartLengths& lengths, double tolerance, Index max_points,
         const Execution& execution);

  /// An infinite point stands before and after each chunk.
  [[nodiscard]] const Line& points() const { return points_; }
  /// The first point of each chunk, and last the number of all.
  [[nodiscard]] const IndexList& starts() const { return starts_; }
  /// The ranges of points, both ends included, in which a trip neither turns round nor stays. Any
  /// first few of them are spread over the sample.
  [[nodiscard]] const std::vector<std::pair<Index, Index>>& windows() const { return windows_; }

  [[nodiscard]] Line line_of(std::pair<Index, Index> window) const {
    return {points_.begin() + window.first, points_.begin() + window.second + 1};
  }

  /// The runs of `min_steps` or more. They are traced greedily, so they are only near the truth.
  /// No more are looked for where there are `enough`.
  [[nodiscard]] Runs runs_along(const Line& line, Checkpoint& checkpoint,
                                Index enough = std::numeric_limits<Index>::max()) const;

 private:
  /// Goes from point k beside `line[i]` towards `line[stop]`, and adds a point for each on the way.
  void trace(const Line& line, int i, int stop, std::int32_t k,
             std::vector<std::int32_t>& found) const;

  double tolerance_;
  Line points_;
  IndexList starts_;
  std::vector<std::pair<Index, Index>> windows_;
  legs::Grid grid_;
};

/// From how far apart the trips lie that go the same way. `scale` is the extent of a typical leg.
double choose_tolerance(const Trips& trips, double scale, const Execution& execution);

/// A line whose intervals are the candidates for corridors.
struct Reference {
  Line line;
  Runs runs;
  /// For each point, the last at which an interval from it may end: it takes one lap at most.
  std::vector<int> limits;
};

/// Windows of the sample that differ from each other, moved to the middle of their followers.
std::vector<Reference> choose_references(const Sample& sample, double tolerance,
                                         const Execution& execution);

/// Lines whose passes cover much of the sample.
std::vector<Line> choose_lines(const Sample& sample, double tolerance, std::optional<Index> count,
                               const Execution& execution);

}  // namespace trajkit::corridors
