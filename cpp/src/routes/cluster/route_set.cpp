#include "routes/cluster/route_set.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/each_trajectory.hpp"
#include "routes/geometry/order.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/classical.hpp"
#include "routes/measures/prepare.hpp"
#include "routes/preprocess/resample.hpp"
#include "trajkit/distance.hpp"

namespace trajkit::clustering {
namespace {

// Two routes are alike within this many radii of the smaller: a fifth of the length of a straight
// route. Scores on the made junctions are level from here to 1.
constexpr double alike_radii = 0.75;
// `erp` also measures from its gap point, so its size says little. Under it, routes are alike if
// their middle points are within this many times that limit: about the length of a straight route.
constexpr double middle_slack = 5;

/// Each turned, if need be, to head along one fixed direction. That is oblique, since many roads
/// run at right angles to an axis.
Trajectories in_one_direction(const Trajectories& set, const Execution& execution) {
  const Point<3> direction(1, 0.618, 0.382);
  return gather(set, set.size(), execution, [&](Index i) {
    const Point<3> way = cartesian_point(set[i], set.count(i) - 1, set.frame()) -
                         cartesian_point(set[i], 0, set.frame());
    return Member{set, i, way.dot(direction) < 0};
  });
}

Vector radii_of(const Trajectories& set, const Execution& execution) {
  Vector radii(set.size());
  const Converter converter(set.frame(), set.dimensions(), execution);
  each_trajectory("clustering", set, 10, execution, [&](Index i, Checkpoint&) {
    Matrix room;
    const MatrixView points = converter(set[i], room);
    const Eigen::RowVectorXd centre = points.colwise().mean();
    radii[i] = (points.rowwise() - centre).norm() / std::sqrt(points.rows());
  });
  return radii;
}

Trajectories take_of(const Trajectories& set, const IndexList& chosen, const Execution& execution) {
  return gather(set, size_of(chosen), execution, [&](Index i) { return Member{set, chosen[i]}; });
}

void allow_for_laps(Matrix& distances, const RouteSet& a, const RouteSet& b,
                    const Execution& execution) {
  const IndexList rows = a.with_laps();
  const IndexList columns = b.with_laps();
  if (rows.empty() || columns.empty() || !a.signatures || !b.signatures) return;
  distances(rows, columns) = distances(rows, columns)
                                 .cwiseMin(cdist(take_of(*a.signatures, rows, execution),
                                                 take_of(*b.signatures, columns, execution),
                                                 {Metric::pbmed, NoStep{}}, execution));
}

double alike_limit(const RouteSet& a, Index i, const RouteSet& b, Index j) {
  return std::max(alike_radii * std::min(a.radii[i], b.radii[j]), a.routes.step().value_or(0));
}

}  // namespace

Trajectories points_of(const Trajectories& set, std::optional<double> step) {
  return Storage::unchecked({set.points().data(), set.offsets().data(), nullptr, set.size(),
                             set.dimensions(), set.frame(), step},
                            std::make_shared<Trajectories>(set));
}

RouteSet RouteSet::of(const Trajectories& trajectories, const ClusterOptions& options,
                      const Execution& execution) {
  Measure measure = options.measure;
  const Trajectories given = points_of(trajectories, trajectories.step());
  Trajectories routes = prepare(given, one_way(measure), execution).a;
  if (measure.either_direction) {
    const std::optional<double> step = routes.step();
    routes = in_one_direction(given, execution);
    if (step) routes = resample_to_compare(routes, *step, execution);
  }
  measure.step = NoStep{};
  RouteSet set{routes, radii_of(routes, execution), std::nullopt, measure};
  if (options.lanes_and_laps && measure.metric == Metric::pbmed && routes.step()) {
    set.signatures = lap_signatures(set, execution);
  }
  return set;
}

RouteSet RouteSet::take(const IndexList& chosen, const Execution& execution) const {
  RouteSet part{take_of(routes, chosen, execution), radii(chosen), std::nullopt, measure};
  if (signatures) part.signatures = take_of(*signatures, chosen, execution);
  return part;
}

IndexList RouteSet::with_laps() const {
  IndexList found;
  for (Index i = 0; i < size(); ++i) {
    if (has_laps(i)) found.push_back(i);
  }
  return found;
}

Matrix distances_between(const RouteSet& a, const RouteSet& b, const Execution& execution) {
  Matrix distances = cdist(a.routes, b.routes, a.measure, execution);
  allow_for_laps(distances, a, b, execution);
  return distances;
}

Matrix distances_within(const RouteSet& set, const Execution& execution) {
  const Index size = set.size();
  const Vector condensed = pdist(set.routes, set.measure, execution);
  auto distances = allocate<Matrix>(static_cast<double>(size), size, "a distance matrix",
                                    "take fewer trajectories");
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      distances(i, j) = i == j ? 0 : condensed[condensed_place(i, j, size)];
    }
  }
  allow_for_laps(distances, set, set, execution);
  return distances;
}

double distance_within(const RouteSet& set, Index i, Index j, const Execution& execution) {
  return distances_within(set.take({i, j}, execution), execution)(0, 1);
}

double as_length(double distance, const RouteSet& a, Index i, const RouteSet& b, Index j) {
  const double value =
      per_point(a.measure, distance, std::max(a.routes.count(i), b.routes.count(j)));
  if (unit_of(a.measure.metric) != kernels::Unit::unmatched_share) return value;
  // One matching point makes two routes alike, and none leaves them apart at the scale of either.
  const double limit = alike_limit(a, i, b, j);
  return value < 1 ? value * limit
                   : std::max(2 * limit, alike_radii * std::max(a.radii[i], b.radii[j]));
}

bool are_alike(double distance, const RouteSet& a, Index i, const RouteSet& b, Index j,
               double slack) {
  const double limit = slack * alike_limit(a, i, b, j);
  if (unit_of(a.measure.metric) != kernels::Unit::none)
    return as_length(distance, a, i, b, j) <= limit;
  const auto middle = [](const Trajectories& set, Index k) {
    return cartesian_point(set[k], set.count(k) / 2, set.frame());
  };
  return (middle(a.routes, i) - middle(b.routes, j)).norm() <= middle_slack * limit;
}

DistinctRoutes distinct_routes(const RouteSet& given, Index least, const Execution& execution) {
  const Trajectories& routes = given.routes;
  IndexList order;
  for (Index i = 0; i < routes.size(); ++i) {
    if (routes.count(i) > 1) order.push_back(i);
  }
  std::vector<bool> is_copy(order.size());
  run_serially("clustering", execution, [&](Checkpoint& checkpoint) {
    const auto before = [&](Index a, Index b) {
      checkpoint.spend(50);
      return precedes(routes[a], routes[b]);
    };
    std::sort(order.begin(), order.end(),
              [&](Index a, Index b) { return a < b ? !before(b, a) : before(a, b); });
    for (std::size_t k = 1; k < order.size(); ++k) is_copy[k] = !before(order[k - 1], order[k]);
  });
  Index missing = least - std::count(is_copy.begin(), is_copy.end(), false);

  IndexList position_of(routes.size(), -1);
  IndexList first;
  IndexList copies;
  for (std::size_t k = 0; k < order.size(); ++k) {
    if (!is_copy[k] || missing-- > 0) {
      first.push_back(order[k]);
      copies.push_back(0);
    }
    position_of[order[k]] = size_of(first) - 1;
    ++copies.back();
  }
  return {given.take(first, execution), position_of, first, copies};
}

}  // namespace trajkit::clustering
