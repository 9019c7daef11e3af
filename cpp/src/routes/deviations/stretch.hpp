#pragma once

// Where a track is off what it is compared with, given the offset of each fix.

#include <functional>
#include <vector>

#include "routes/deviations/track.hpp"
#include "trajkit/deviations.hpp"

namespace trajkit::deviations {

/// The most that a leg scores for starting or ending elsewhere, as on a trip to the depot.
inline constexpr double max_open_score = 1.2;

/// As it is up to 1, and from there it rises ever more slowly towards `most`.
inline double saturated(double score, double most) {
  return score <= 1 ? score : most - ((most - 1) * (most - 1) / (score + most - 2));
}

/// The fixes from `first` to `last`, both included.
struct Stretch {
  Index first = 0, last = 0;
  double score = -1;
};

/// The one with the highest `score_of(first, last)`. It begins at a fix for which `is_off` holds,
/// and a mere crossing of the route does not end it.
Stretch oddest_stretch(const Track& track, const std::vector<double>& offsets, double scale,
                       const std::function<bool(Index)>& is_off,
                       const std::function<double(Index, Index)>& score_of);

/// One fix that leaps aside is a fault of the receiver. So none counts as more than twice as far
/// off as its neighbours, unless it is far off, and no farther than a usual step would take it.
std::vector<double> without_spikes(const Track& track, const std::vector<double>& offsets,
                                   double scale);

/// Notes where the stretch lies if it is odd, and returns the farthest fix: of it, or else of all.
Index report(const Track& track, const std::vector<double>& offsets, Stretch stretch,
             Deviation& found);

}  // namespace trajkit::deviations
