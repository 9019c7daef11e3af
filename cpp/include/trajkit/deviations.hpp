#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "trajkit/execution.hpp"
#include "trajkit/trajectories.hpp"

namespace trajkit {

// Lengths are in the unit of the points, or in metres. Durations are in the unit of the legs'
// times. docs/internals/routes.md has the method.

/// What is usual on each route, and where traffic has gone. It holds no leg, and its arrays may be
/// stored as they are. Points are Earth-centred for lon/lat, and have z = 0 in the plane.
struct RouteProfiles {
  using Cells = Eigen::Matrix<Index, Eigen::Dynamic, 5, Eigen::RowMajor | Eigen::DontAlign>;

  Frame frame = Frame::planar;
  /// `Routes::scale`, of which all other lengths in the method are multiples.
  double scale = 0;
  /// The centre line of route r is rows `offsets[r]` to `offsets[r + 1]` of `stations`. It has two
  /// or more, or none if no leg of it was seen to move.
  Indices offsets = Indices::Zero(1);
  /// x, y, z; the spread, which two legs in three or more keep within there; and the usual time for
  /// a unit of length, or NaN.
  Matrix stations = Matrix(0, 5);
  /// For each route: the legs that it was learned from, and the deviation of their log durations.
  Matrix routes = Matrix(0, 2);
  /// The grid cells that legs have crossed, in rising order: three coordinates, a bit for each of
  /// eight headings that a leg had there, and the same for those that two legs had.
  Cells cells = Cells(0, 5);
};

/// How one leg differs from what is usual. What does not apply is NaN, or -1.
struct Deviation {
  enum class Reason : std::uint8_t { none, detour, wrong_way, slow, cut_short, no_route };
  static constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

  /// Higher is odder, and from 1 on the leg is odd.
  double score = unknown;
  Reason reason = Reason::no_route;
  /// The route that it was compared with: its own, or the one whose ends it shares.
  Index route = -1;
  /// The largest distance from that route's centre line, in the stretch that is reported or else in
  /// all of the leg. With no route it is from all other traffic.
  double offset = unknown;
  /// The offset over the spread there.
  double spreads = unknown;
  /// Rows among the points of the legs: the fix with that offset, the last before the leg left,
  /// and the first when it was back. The last two may be of a neighbour, if a detour was cut in
  /// two.
  Index farthest = -1, left = -1, back = -1;
  /// The length from `left` to `back`, less that of the route between them.
  double extra_length = unknown;
  /// The time that it took on the route, less the usual time.
  double delay = unknown;
  /// The share of its length that others have driven in its direction, if it has no route.
  double driven = unknown;
};

/// Adds these legs, with a route or -1 for each, to `known`. To start afresh give
/// `{legs.frame(), found.scale}`. A route that is known keeps its profile, unless that came from
/// fewer legs than it has here. The result does not depend on the order of the legs.
RouteProfiles learn_profiles(const Trajectories& legs, const Indices& labels,
                             const RouteProfiles& known, const Execution& execution = {});

/// Throws `std::invalid_argument`, with the cause, unless the profiles are safe to use.
void check_profiles(const RouteProfiles& profiles);

struct DeviationOptions {
  /// The profiles were learned from these very legs, so that none may count as its own evidence.
  bool are_learned = false;
  /// For each leg its log, as in `Routes::Leg::source`, or none. Neighbours from one log are also
  /// judged together, since a detour may have been cut at its tip.
  Indices sources = {};  // NOLINT(readability-redundant-member-init)
};

/// A row for each leg. Time and memory grow in step with the fixes.
std::vector<Deviation> find_deviations(const Trajectories& legs, const Indices& labels,
                                       const RouteProfiles& profiles,
                                       const DeviationOptions& options = {},
                                       const Execution& execution = {});

}  // namespace trajkit
