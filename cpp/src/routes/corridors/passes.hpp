#pragma once

#include <vector>

#include "routes/corridors/trips.hpp"

namespace trajkit::corridors {

/// The line of a corridor as it is measured.
struct CorridorLine {
  Polyline curve;
  /// The vertices at which its sections begin, and its last one.
  IndexList bounds;
};

struct TripPass {
  Index line;
  Stretch stretch;
  /// Where the times that it takes for the sections begin, among the trip's `durations`; or -1.
  Index first_duration;
};

struct TripPasses {
  /// Those of one line are in their order along the trip.
  std::vector<TripPass> passes;
  std::vector<float> durations;
};

/// For each trip, every stretch that is within the tolerance of a line in Fréchet distance, from
/// abreast of its start to abreast of its end. `mean_edge` is the mean distance between two fixes.
std::vector<TripPasses> find_passes(const Trips& trips, const std::vector<CorridorLine>& lines,
                                    double tolerance, double mean_edge, const Execution& execution);

}  // namespace trajkit::corridors
