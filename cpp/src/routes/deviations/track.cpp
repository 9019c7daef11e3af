#include "routes/deviations/track.hpp"

#include <algorithm>
#include <limits>

namespace trajkit::deviations {
namespace {

// A fix within this share of the scale from the last that was kept is jitter.
constexpr double jitter_share = 0.003;

}  // namespace

Track::Track(const Trajectories& legs, Index first, Index last, double scale,
             const Converter& converter) {
  const Index start = legs.offsets()[first];
  const Index count = legs.offsets()[last + 1] - start;
  const SpatialPoints all =
      converter.in_space({legs.points().row(start).data(), count, legs.dimensions()});
  points.reserve(count);
  rows.reserve(count);
  along.reserve(count);
  times.reserve(count);
  for (Index k = 0; k < count; ++k) {
    const Point<3> point = all.row(k);
    const double step = k > 0 ? (point - points.back()).norm() : 0;
    if (k > 0 && step <= jitter_share * scale) continue;
    points.push_back(point);
    rows.push_back(start + k);
    along.push_back(k > 0 ? along.back() + step : 0);
    times.push_back(legs.has_times() ? legs.times()[start + k]
                                     : std::numeric_limits<double>::quiet_NaN());
  }
  headings.reserve(size());
  for (Index k = 0; k < size(); ++k) {
    headings.push_back(
        (points[std::min(k + 1, size() - 1)] - points[std::max<Index>(k - 1, 0)]).normalized());
  }
}

Track Track::thinned(Index count) const {
  Track thin;
  const double spacing = length() / static_cast<double>(count);
  for (Index k = 0; k < size(); ++k) {
    if (k > 0 && k + 1 < size() && along[k] - thin.length() < spacing) continue;
    thin.points.push_back(points[k]);
    thin.rows.push_back(rows[k]);
    thin.along.push_back(along[k]);
    thin.times.push_back(times[k]);
    thin.headings.push_back(headings[k]);
  }
  return thin;
}

std::vector<Point<3>> Track::evenly(Index count) const {
  std::vector<Point<3>> even(count, points.back());
  for (Index k = 0, to = 1; k + 1 < count && size() > 1; ++k) {
    const double goal = length() * static_cast<double>(k) / static_cast<double>(count - 1);
    while (to + 1 < size() && along[to] <= goal) ++to;
    const double share = step(to) > 0 ? (goal - along[to - 1]) / step(to) : 0;
    even[k] = points[to - 1] + (share * (points[to] - points[to - 1]));
  }
  return even;
}

}  // namespace trajkit::deviations
