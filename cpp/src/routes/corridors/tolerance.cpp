#include <algorithm>
#include <cmath>

#include "routes/corridors/sample.hpp"

namespace trajkit::corridors {
namespace {

// As shares of the scale: how far apart trips are looked for, and the least tolerance.
constexpr double search_share = 0.1;
constexpr double least_share = 0.01;
// The size of the sample, and how many of its windows the others are compared with.
constexpr Index probe_points = 30'000;
constexpr Index probe_windows = 128;
// The spread is the least distance that has this share of the followers, and whose double has no
// more than so many times as many. Distances are tried at this ratio.
constexpr double min_follower_share = 0.1;
constexpr double max_growth = 1.25;
constexpr double spread_ratio = 1.05;
// The tolerance, as a multiple of the spread.
constexpr double spread_factor = 1.5;

/// From a point to the two steps of the sample that meet at point k.
double offset_from(const Point<3>& point, const Line& points, Index k) {
  double least = (point - points[k]).norm();
  for (const Index other : {k - 1, k + 1}) {
    const Point<3> step = points[other] - points[k];
    const double foot = (point - points[k]).dot(step);
    if (!step.allFinite() || foot <= 0) continue;
    const double share = std::min(foot / step.squaredNorm(), 1.0);
    least = std::min(least, (point - points[k] - (share * step)).norm());
  }
  return least;
}

/// For each run along a window but its own, the largest offset in each `min_steps` steps.
std::vector<double> offsets_along(const Sample& sample, std::pair<Index, Index> window,
                                  Checkpoint& checkpoint) {
  const Line line = sample.line_of(window);
  const Runs runs = sample.runs_along(line, checkpoint);
  std::vector<double> offsets;
  for (const Run& run : runs.runs) {
    // The points at which it joins and leaves do not count.
    for (int first = run.first + 2; first + min_steps + 2 <= run.last; first += min_steps) {
      if (runs.at(run, first) == window.first + first) break;
      double largest = 0;
      for (int i = first; i <= first + min_steps; ++i) {
        largest = std::max(largest, offset_from(line[i], sample.points(), runs.at(run, i)));
      }
      offsets.push_back(largest);
    }
  }
  return offsets;
}

/// To two digits.
double rounded(double value) {
  const double power = std::pow(10.0, std::abs(std::floor(std::log10(value)) - 1));
  return value >= 10 ? std::round(value / power) * power : std::round(value * power) / power;
}

}  // namespace

// The number of followers within a distance rises steeply up to the spread of one road, and then
// levels off until the next road is reached.
double choose_tolerance(const Trips& trips, double scale, const Execution& execution) {
  const double radius = search_share * scale;
  const Sample sample(trips, measure_parts(trips, radius, execution), radius, probe_points,
                      execution);
  std::vector<std::vector<double>> found(std::min(size_of(sample.windows()), probe_windows));
  parallel_each("choosing the tolerance", size_of(found), 2e5, execution,
                [&](Index k, Checkpoint& checkpoint) {
                  found[k] = offsets_along(sample, sample.windows()[k], checkpoint);
                });
  std::vector<double> offsets;
  for (const auto& some : found) offsets.insert(offsets.end(), some.begin(), some.end());
  std::sort(offsets.begin(), offsets.end());
  const auto within = [&](double distance) {
    return static_cast<double>(std::upper_bound(offsets.begin(), offsets.end(), distance) -
                               offsets.begin());
  };
  double spread = least_share * scale;
  while (within(spread) < min_follower_share * within(radius) ||
         within(2 * spread) > max_growth * within(spread)) {
    spread *= spread_ratio;
  }
  return rounded(spread_factor * spread);
}

}  // namespace trajkit::corridors
