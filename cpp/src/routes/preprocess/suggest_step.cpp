// Too coarse a step misplaces near neighbours along their route by up to half a step. Too fine a
// step follows the jitter, which lengthens each route by its own amount, so that they drift apart.
// Both show as a larger distance between neighbours, so that is measured at a few steps.

#include "trajkit/suggest_step.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "core/order_statistics.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/preprocess/movement.hpp"
#include "trajkit/distance.hpp"
#include "trajkit/resample.hpp"

namespace trajkit {
namespace {

// Steps in a median route where nothing speaks for another number: enough to show its turns.
constexpr double default_steps = 32;
// That step is doubled and halved this often, for 8 to 512 steps in a median route.
constexpr int coarser_steps = 2;
constexpr int finer_steps = 4;
// The mean number of points that the step may give the moving trajectories.
constexpr double max_mean_points = 2000;
// The share of moving trajectories that may be left with fewer than four points.
constexpr double short_share = 0.05;
// Neighbours may be this much farther apart than at the best step. Under it, a finer step stopped
// paying in nearest-neighbour accuracy on synthetic lanes and junctions.
constexpr double max_distance_ratio = 1.2;
// The sample: routes, and the routes among which each finds its neighbour.
constexpr Index max_queries = 64;
constexpr Index max_references = 512;

/// A sample of the moving trajectories in Earth-centred or planar coordinates, shortest first.
Trajectories sample_of(const Trajectories& set, const std::vector<MovingTrajectory>& moving,
                       const Execution& execution) {
  std::vector<Index> sample = evenly_spaced(static_cast<Index>(moving.size()), max_references);
  for (Index& i : sample) i = moving[i].index;
  return to_cartesian(set, sample, execution);
}

/// Pairs of a route and its nearest other. Exact copies are passed over. Under `cbmed`, the choice
/// does not favour routes whose points happen to fall together at this step.
std::vector<std::pair<Index, Index>> find_neighbours(const Trajectories& routes,
                                                     const Execution& execution) {
  const std::vector<Index> queries = evenly_spaced(routes.size(), max_queries);
  const Matrix distances =
      cdist(to_cartesian(routes, queries, execution), routes, {Metric::cbmed}, execution);
  std::vector<std::pair<Index, Index>> pairs;
  for (Index row = 0; row < distances.rows(); ++row) {
    const Index query = queries[row];
    Index nearest = -1;
    double least = std::numeric_limits<double>::infinity();
    for (Index other = 0; other < routes.size(); ++other) {
      // A short route would otherwise match all that pass by.
      const double ratio =
          static_cast<double>(routes.count(query)) / static_cast<double>(routes.count(other));
      const double score = distances(row, other) * std::max(ratio, 1 / ratio);
      if (score > 0 && score < least) std::tie(nearest, least) = std::pair(other, score);
    }
    if (nearest >= 0 &&
        std::find(pairs.begin(), pairs.end(), std::pair(nearest, query)) == pairs.end()) {
      pairs.emplace_back(query, nearest);
    }
  }
  return pairs;
}

/// The mean logarithm of the distance between neighbours at each step. In that mean, no scale of
/// route outweighs another.
std::vector<double> mean_log_distances(const std::vector<double>& steps, const Trajectories& sample,
                                       const std::vector<std::pair<Index, Index>>& pairs,
                                       const Execution& execution) {
  // Gaps well under the finest step count alike.
  const double distance_floor = 0.1 * steps.back();
  std::vector<double> log_distances(steps.size());
  run_serially("choosing a step", execution, [&](Checkpoint& checkpoint) {
    for (const auto& [first, second] : pairs) {
      const Trajectories a = to_cartesian(sample, {first}, execution);
      const Trajectories b = to_cartesian(sample, {second}, execution);
      double gap = 0;
      for (std::size_t i = 0; i < steps.size(); ++i) {
        // The limits on the step often make several candidates equal.
        if (i == 0 || steps[i] != steps[i - 1])
          gap = distance(a, b, {Metric::bmed, steps[i]}, execution);
        log_distances[i] +=
            std::log(std::hypot(gap, distance_floor)) / static_cast<double>(pairs.size());
        checkpoint.spend(Checkpoint::interval);
      }
    }
  });
  return log_distances;
}

/// The median length of the routes, without the jitter that is finer than their step.
double median_length(const Trajectories& routes, double step) {
  std::vector<double> counts(routes.size());
  for (Index i = 0; i < routes.size(); ++i) counts[i] = static_cast<double>(routes.count(i));
  // Half a step is dropped from the end on average.
  return (quantile(counts, 0.5) - 0.5) * step;
}

/// Down to two significant digits, as the double that a person would get by typing them.
double round_down(double value) {
  const double exponent = std::floor(std::log10(value)) - 1;
  const double unit = std::pow(10.0, std::abs(exponent));
  // A value that is round but for rounding stays as it is.
  const double nudged = value * (1 + 1e-9);
  return exponent < 0 ? std::floor(nudged * unit) / unit : std::floor(nudged / unit) * unit;
}

}  // namespace

double suggest_step(const Trajectories& trajectories, const Execution& execution) {
  if (const auto step = trajectories.step()) return *step;
  const std::vector<MovingTrajectory> moving = find_moving(trajectories, execution);
  if (moving.empty()) return 1;

  std::vector<double> displacements;
  double total_length = 0;
  for (const MovingTrajectory& one : moving) {
    displacements.push_back(one.displacement);
    total_length += one.length;
  }
  const auto count = static_cast<double>(moving.size());
  // A route that gets three steps from its start has four points. Rounding down takes up to a
  // tenth off the finest step.
  const double finest =
      std::max(1.1 * total_length / (count * max_mean_points), 2 / max_coordinate);
  const double coarsest = quantile(displacements, short_share) / 3 * (1 - 1e-6);
  const auto allowed = [&](double step) { return std::max(std::min(step, coarsest), finest); };

  const Trajectories sample = sample_of(trajectories, moving, execution);
  const double raw_length = moving[(moving.size() - 1) / 2].length;
  const double pilot = allowed(raw_length / default_steps);
  const Trajectories routes = resample(sample, pilot, execution);
  // The ends aside, a SIT is as long as its route unless there is jitter.
  const double smooth_length = median_length(routes, pilot);
  const double length = smooth_length + pilot < raw_length ? smooth_length : raw_length;
  // Laps add to the length, but bring no new shape.
  const double default_step =
      allowed(std::min(length, 2 * quantile(displacements, 0.5)) / default_steps);

  std::vector<double> steps;
  for (int power = coarser_steps; power >= -finer_steps; --power) {
    steps.push_back(round_down(allowed(std::ldexp(default_step, power))));
  }
  const std::vector<double> log_distances =
      mean_log_distances(steps, sample, find_neighbours(routes, execution), execution);
  const double limit =
      *std::min_element(log_distances.begin(), log_distances.end()) + std::log(max_distance_ratio);
  // The first good step from the usual one down, or failing that from there up.
  std::size_t chosen = coarser_steps;
  while (chosen < steps.size() && log_distances[chosen] > limit) ++chosen;
  if (chosen < steps.size()) return steps[chosen];
  for (chosen = coarser_steps; log_distances[chosen] > limit;) --chosen;
  return steps[chosen];
}

}  // namespace trajkit
