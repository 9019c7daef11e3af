#include "trajkit/match.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/dispatch.hpp"
#include "core/text.hpp"
#include "routes/geometry/cartesian.hpp"
#include "routes/geometry/storage.hpp"
#include "routes/measures/prepare.hpp"
#include "routes/measures/scoring.hpp"
#include "routes/measures/tables.hpp"
namespace trajkit {
namespace {

/// The costs of one direction, and the least of them at `offset + fraction`.
struct Profile {
  Vector costs;
  Index offset = 0;
  double fraction = 0;
  double least = 0;
};

Profile profile_of(const MatrixView& part, const kernels::Route& route, const Measure& measure,
                   const Execution& execution) {
  const kernels::OffsetSearch& kernels =
      kernel_for<kernels::OffsetKernels>(execution).in(static_cast<int>(part.cols()));
  const kernels::Objective objective = objective_of(measure);
  const Index m = part.rows();
  const Index offsets = route.size - m + 1;
  const double work = static_cast<double>(m) + 10;
  Profile profile{Vector(offsets)};
  parallel_each("matching", offsets, work, execution, [&](Index s, auto&) {
    profile.costs[s] = kernels.cost_at(route, part.data(), m, objective.weight, s);
  });
  profile.offset =
      std::min_element(profile.costs.begin(), profile.costs.end()) - profile.costs.begin();
  profile.least = profile.costs[profile.offset];
  if (!objective.continuous) return profile;

  std::vector<kernels::FractionalMinimum> dips(offsets - 1);
  parallel_each("matching", offsets - 1, 2 * work, execution,
                [&](Index s, auto&) { dips[s] = kernels.cost_after(route, part.data(), m, s); });
  for (Index s = 0; s < offsets - 1; ++s) {
    if (dips[s].cost >= profile.least) continue;
    profile.offset = s;
    profile.fraction = dips[s].fraction;
    profile.least = dips[s].cost;
  }
  return profile;
}

/// Fills in the deviations and the distances along the route. `part` runs as it was matched.
template <int D>
void locate(const MatrixView& part, const MatrixView& route, const Profile& profile, Match& match,
            Checkpoint& checkpoint) {
  const Index m = part.rows();
  const auto segment = [&](Index j) -> Point<D> {
    checkpoint.spend(5);
    return point<D>(route, std::min(j + 1, route.rows() - 1)) - point<D>(route, j);
  };
  const auto along = [&](Index vertex) {
    double length = profile.fraction * segment(vertex).norm();
    for (Index j = 0; j < vertex; ++j) length += segment(j).norm();
    return length;
  };
  match.start = along(profile.offset);
  match.end = along(profile.offset + m - 1);
  match.deviations.resize(m);
  for (Index i = 0; i < m; ++i) {
    const Index j = profile.offset + i;
    match.deviations[match.reversed ? m - 1 - i : i] =
        (point<D>(part, i) - point<D>(route, j) - (profile.fraction * segment(j))).norm();
  }
}

/// Of two that are at their step.
Match match_resampled(const Trajectories& a, const Trajectories& b, const Measure& measure,
                      const Execution& execution) {
  Match result;
  result.swapped = a.count() > b.count();
  const Trajectories& shorter = result.swapped ? b : a;
  const Trajectories& longer = result.swapped ? a : b;
  result.shorter_points = shorter.points();
  result.longer_points = longer.points();
  const Trajectories route = to_cartesian(longer, execution);
  Trajectories part = to_cartesian(shorter, execution);
  const Index m = part.count();

  require_table_memory(route.count(), 1);
  std::unique_ptr<RouteTables> tables;
  run_serially("matching", execution, [&](Checkpoint& checkpoint) {
    tables = std::make_unique<RouteTables>(route[0], m, 0, false, checkpoint);
  });
  Profile profile = profile_of(part[0], tables->route(), measure, execution);
  if (measure.either_direction) {
    const Trajectories turned = reverse_each(part, execution);
    Profile other = profile_of(turned[0], tables->route(), measure, execution);
    result.reversed = other.least < profile.least;
    if (result.reversed) {
      profile = std::move(other);
      part = turned;
    }
  }

  const kernels::Scale scale = scale_of(measure, m, route.count());
  result.distance = distance_of(profile.least, scale);
  result.costs = profile.costs.unaryExpr([&](double cost) { return distance_of(cost, scale); });
  result.offset = static_cast<double>(profile.offset) + profile.fraction;
  if (longer.has_times()) {
    result.start_time = value_after(longer.times().data() + profile.offset, profile.fraction);
    result.end_time = value_after(longer.times().data() + profile.offset + m - 1, profile.fraction);
  }
  run_serially("matching", execution, [&](Checkpoint& checkpoint) {
    (part.dimensions() == 2 ? locate<2> : locate<3>)(part[0], route[0], profile, result,
                                                     checkpoint);
  });
  return result;
}

/// Restates a match of a backward SIT in the direction of the route that `forward` is of.
void turn_round(Match& match, bool is_longer, const Trajectories& forward) {
  match.reversed = !match.reversed;
  Matrix& points = is_longer ? match.longer_points : match.shorter_points;
  points.colwise().reverseInPlace();
  if (!is_longer) {
    match.deviations.reverseInPlace();
    return;
  }
  const Point<3> first = cartesian_point(forward[0], 0, forward.frame());
  const Point<3> kept = cartesian_point({points.data(), 1, points.cols()}, 0, forward.frame());
  const double length =
      (kept - first).norm() + (static_cast<double>(points.rows() - 1) * forward.step().value_or(0));
  match.start = length - std::exchange(match.end, length - match.start);
  std::swap(match.start_time, match.end_time);
  match.offset = static_cast<double>(match.costs.size() - 1) - match.offset;
  match.costs.reverseInPlace();
}

}  // namespace

Match match(const Trajectories& a, const Trajectories& b, const Measure& measure,
            const Execution& execution) {
  require(!is_classical(measure.metric),
          "match slides one route along another, so its metric must be pbmed, bmed or cbmed");
  const Prepared pair = prepare_pair(a, b, measure, execution);
  Match best = match_resampled(pair.a, pair.b, pair.forward(measure), execution);
  // The shorter is turned first, and so wins a tie.
  const bool a_is_longer = best.swapped;
  for (const auto& [turn_a, turn_b] :
       {std::pair(!a_is_longer, a_is_longer), std::pair(a_is_longer, !a_is_longer),
        std::pair(true, true)}) {
    const std::optional<Trajectories> first = turn_a ? pair.backward_a : pair.a;
    const std::optional<Trajectories> second = turn_b ? pair.backward_b : pair.b;
    if (!first || !second) continue;
    Match other = match_resampled(*first, *second, one_way(measure), execution);
    if (other.distance >= best.distance) continue;
    if (turn_a) turn_round(other, other.swapped, pair.a);
    if (turn_b) turn_round(other, !other.swapped, pair.b);
    best = std::move(other);
  }
  best.step = pair.step;
  return best;
}

}  // namespace trajkit
