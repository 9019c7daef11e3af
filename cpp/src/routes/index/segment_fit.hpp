#pragma once

#include <vector>

#include "routes/geometry/polyline.hpp"
#include "routes/index/segment.hpp"

namespace trajkit::index {

/// Where a segment lies on a route.
struct Fit {
  double gap = INFINITY;  ///< the root mean square
  Polyline::Place start;
  Polyline::Place end;
  bool reversed = false;
};

/// Adds the best fit of each pass, and of some that overlap a better one.
///
/// Each point of the segment is matched to a later place on the route, by dynamic programming. The
/// route must move on nearly as far as the segment does. It may take longer, as jitter and waits
/// make it, as long as it stays near. Time is linear in the length of the route near the segment.
void add_fits(const Segment& segment, const Polyline& route, std::vector<Fit>& fits,
              Checkpoint& checkpoint);

}  // namespace trajkit::index
