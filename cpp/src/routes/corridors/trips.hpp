#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "core/index_list.hpp"
#include "routes/geometry/polyline.hpp"
#include "trajkit/find_corridors.hpp"

namespace trajkit::corridors {

/// On the Earth, curves run under the surface by at most this share of the tolerance.
inline constexpr double sag_share = 1e-3;

/// A trip stays where it waits for as long as it takes to travel so many tolerances.
inline constexpr double stay_tolerances = 50;

/// How far apart two curves may be, so that the sag and rounding leave them within the tolerance.
inline double reach_of(double tolerance, Frame frame) {
  return tolerance * (1 - (frame == Frame::planar ? 1e-7 : 2 * sag_share));
}

/// One trip without its wild positions, as a curve.
struct Trip {
  Polyline curve;
  /// For each edge, the row of the fix at which it starts, or -1 if it starts between two.
  IndexList rows;
  /// The ranges of edges that lie between the gaps.
  std::vector<std::pair<Index, Index>> parts;

  [[nodiscard]] Point<3> vertex(Index edge) const { return curve.position({edge, 0}); }
  [[nodiscard]] double along(Index edge) const { return curve.along({edge, 0}); }
};

/// The trips of a set, or some of them.
struct Trips {
  Trajectories set;
  /// The positions in the set, in an order that depends on the fixes alone.
  IndexList order;
  /// The rows of the wild positions, and those of the fixes that follow a gap.
  IndexList wild_rows, gap_rows;

  [[nodiscard]] Index size() const { return size_of(order); }

  /// Calls `body(i, trip, checkpoint)` for the trip at each place i of `order`, in parallel. A
  /// fix takes `work` nanoseconds.
  void each(std::string_view stage, double tolerance, double work, const Execution& execution,
            const std::function<void(Index, const Trip&, Checkpoint&)>& body) const;
};

inline Stretch stretch_between(const Polyline& curve, Polyline::Place start, Polyline::Place end) {
  return {curve.along(start), curve.along(end), curve.time(start), curve.time(end)};
}

/// The coordinates in that frame of a measured point. The third is the height, on the Earth.
Point<3> in_frame(const Point<3>& point, Frame frame);

}  // namespace trajkit::corridors
