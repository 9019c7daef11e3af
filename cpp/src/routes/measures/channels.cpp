#include <algorithm>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/bundled.hpp"
#include "routes/measures/classical.hpp"

namespace trajkit {
namespace {

// A chord of 5 km runs half a metre under the surface. Longer lon/lat segments are halved along it,
// at most into 256 pieces: those of 20,000 km sag by under a 40,000th of that.
constexpr double longest_chord = 5000;
constexpr Index max_pieces = 256;

Index pieces_of(const Point<3>& from, const Point<3>& to) {
  return earth::pieces_of(from, to, longest_chord, max_pieces);
}

/// Points with their segments. Those put in to follow the Earth's surface do not count in a mean.
Storage with_segments(const Trajectories& set, bool geographic, const Execution& execution) {
  Storage channels{{}, set.offsets(), {}};
  const Index d = set.dimensions();
  const MatrixView points = set.points();
  // The row of each of the set's points, and one past the last.
  std::vector<Index> places(set.count() + 1);
  run_serially("converting", execution, [&](Checkpoint& checkpoint) {
    for (Index i = 0; i < set.size(); ++i) {
      const Index end = set.offsets()[i + 1];
      for (Index k = set.offsets()[i]; k < end; ++k) {
        const bool curved = geographic && k + 1 < end;
        places[k + 1] =
            places[k] + (curved ? pieces_of(point<3>(points, k), point<3>(points, k + 1)) : 1);
        checkpoint.spend(10);
      }
      channels.offsets[i + 1] = places[end];
    }
  });

  Matrix& rows = channels.points = allocate_points(places.back(), (3 * d) + 1);
  run_serially("converting", execution, [&](Checkpoint& checkpoint) {
    for (Index i = 0; i < set.size(); ++i) {
      for (Index k = set.offsets()[i]; k < set.offsets()[i + 1]; ++k) {
        rows.middleRows(places[k], places[k + 1] - places[k]).setZero();
        rows.row(places[k]).head(d) = points.row(k);
        rows(places[k], 3 * d) = 1;
        if (k == set.offsets()[i]) continue;
        earth::follow_surface(rows, places[k - 1], places[k] - places[k - 1]);
        for (Index row = places[k - 1]; row < places[k]; ++row) {
          auto segment = rows.row(row).segment(d, d);
          segment = rows.row(row + 1).head(d) - rows.row(row).head(d);
          const double squared = segment.squaredNorm();
          if (squared > 0) rows.row(row).segment(2 * d, d) = segment / squared;
          checkpoint.spend(50);
        }
      }
    }
  });
  return channels;
}

Point<3> gap_of(const Measure& measure, Frame frame) {
  if (!measure.gap) return Point<3>::Zero();
  return cartesian_point({measure.gap->data(), 1, static_cast<Index>(measure.gap->size())}, 0,
                         frame);
}

Trajectories rows_of(const Trajectories& set, int dimensions, const Measure& measure,
                     const Execution& execution) {
  const bool planar = set.frame() == Frame::planar;
  if (has_trait(measure.metric, kernels::uses_segments)) {
    return with_segments(to_cartesian(set, execution), !planar, execution)
        .finish(Frame::planar, std::nullopt);
  }
  const bool with_gap = has_trait(measure.metric, kernels::takes_gap);
  if (planar && !with_gap) return set;
  const Point<3> gap = gap_of(measure, set.frame());
  Storage copy{allocate_points(set.count(), dimensions + (with_gap ? 1 : 0)), set.offsets(), {}};
  copy.fill_rows("converting", planar ? 5 : 50, execution, [&](Index i, Index k, double* to) {
    const Point<3> place = cartesian_point(set[i], k, set.frame());
    std::copy_n(place.data(), dimensions, to);
    if (with_gap) to[dimensions] = (place - gap).norm();
  });
  return std::move(copy).finish(Frame::planar, std::nullopt);
}

}  // namespace

Channels::Channels(const Trajectories& set, const Measure& measure, const Execution& execution)
    : dimensions_(measured_dimensions(set.frame(), set.dimensions())),
      rows_(rows_of(set, dimensions_, measure, execution)) {}

}  // namespace trajkit
