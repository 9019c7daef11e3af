#include <algorithm>

#include "routes/legs/grid.hpp"

namespace trajkit::legs {
namespace {

/// Leader clustering: in that order, each point joins the nearest centre or becomes one.
Peaks leaders(const std::vector<Point<3>>& points, const IndexList& order, double radius,
              Checkpoint& checkpoint) {
  Peaks found{IndexList(points.size()), {}};
  Grid grid(2 * radius);
  for (const Index i : order) {
    checkpoint.spend(200);
    Index label = size_of(found.centres);
    double least = radius * radius;
    for (const Index centre : grid.near(points[i])) {
      const double squared = (found.centres[centre] - points[i]).squaredNorm();
      if (squared > least) continue;
      least = squared;
      label = centre;
    }
    found.labels[i] = label;
    if (label < size_of(found.centres)) continue;
    grid.add(label, points[i], radius);
    found.centres.push_back(points[i]);
  }
  return found;
}

}  // namespace

// Small groups estimate the density, and the densest of them lead the others.
Peaks find_peaks(const std::vector<Point<3>>& points, double radius, Checkpoint& checkpoint) {
  const Peaks small = leaders(points, numbers_below(size_of(points)), radius / 3, checkpoint);
  std::vector<Point<3>> means = small.centres;
  IndexList counts(means.size(), 0);
  for (Index i = 0; i < size_of(points); ++i) {
    const Index label = small.labels[i];
    means[label] += (points[i] - means[label]) / static_cast<double>(++counts[label]);
  }
  Peaks peaks = leaders(means, by_falling(counts), radius, checkpoint);
  peaks.labels = pick(peaks.labels, small.labels);
  return peaks;
}

}  // namespace trajkit::legs
