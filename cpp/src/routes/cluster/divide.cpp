#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "routes/cluster/offsets.hpp"
#include "routes/cluster/stages.hpp"

namespace trajkit::clustering {
namespace {

// Differences in place part nothing if they are under this many radii, or under this share of how
// far members lie off the line. The second keeps handwriting whole, and leaves lanes alone.
constexpr double resolution_radii = 0.0002;
constexpr double resolution_of_residual = 0.3;
// The ends of the line are at this quantile of distance, so that neither is an outlier.
constexpr double pivot_quantile = 0.9;
// Two on each side of a valley.
constexpr Index min_divided_size = 4;

/// The members of a group in their order on a line.
struct Projection {
  IndexList members;
  Vector places;
  double resolution = 0;
};

Projection sorted_by(const Vector& places, Vector residuals, const Group& group, double radius) {
  IndexList order = numbers_below(group.size());
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(places[a], a) < std::pair(places[b], b); });
  return {pick(group.members, order), places(order),
          std::max(resolution_radii * radius, resolution_of_residual * quantile(residuals, 0.5))};
}

/// Sideways, and upwards if there are heights. A place is the interquartile mean of the offsets,
/// since sparse fixes cut corners.
std::vector<Projection> across_road(const RouteSet& set, const Group& group,
                                    const Execution& execution) {
  const ReferenceLine line(set, group.centre, execution);
  const bool has_heights = set.routes.dimensions() == 3 && set.routes.frame() != Frame::lonlat;
  std::vector<Matrix> axes(has_heights ? 2 : 1, Matrix(group.size(), stretches));
  run_serially("clustering", execution, [&](Checkpoint& checkpoint) {
    for (Index k = 0; k < group.size(); ++k) {
      const Offsets offsets = line.offsets_of(set, group.members[k]);
      for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        axes[axis].row(k) = offsets.col(static_cast<Index>(axis));
      }
      checkpoint.spend(20 * set.routes.count(group.members[k]));
    }
  });
  std::vector<Projection> projections;
  for (Matrix& offsets : axes) {
    offsets.rowwise() -= offsets.colwise().mean().eval();
    for (auto row : offsets.rowwise()) std::sort(row.begin(), row.end());
    const Vector places = offsets.middleCols(stretches / 4, stretches / 2).rowwise().mean();
    const Vector residuals = (offsets.colwise() - places).rowwise().norm() / std::sqrt(stretches);
    projections.push_back(sorted_by(places, residuals, group, set.radii[group.centre]));
  }
  return projections;
}

/// From distances alone, by the law of cosines.
Projection between_pivots(const RouteSet& set, const Group& group, const Execution& execution) {
  const RouteSet members = set.take(group.members, execution);
  const auto lengths_from = [&](Index i) {
    Vector lengths = distances_between(set.take({i}, execution), members, execution).transpose();
    for (Index k = 0; k < group.size(); ++k) lengths[k] = as_length(lengths[k], set, i, members, k);
    return lengths;
  };
  const auto far_one = [&](const Vector& lengths) {
    Vector copy = lengths;
    const auto rank = static_cast<Index>(pivot_quantile * static_cast<double>(group.size()));
    return std::find(lengths.begin(), lengths.end(), value_at_rank(copy, rank)) - lengths.begin();
  };
  const Vector first = lengths_from(group.members[far_one(lengths_from(group.centre))]);
  const Index pivot = far_one(first);
  const Vector second = lengths_from(group.members[pivot]);
  const double span = first[pivot] > 0 ? first[pivot] : 1;
  const Vector places =
      (first.array().square() - second.array().square() + (span * span)) / (2 * span);
  const Vector residuals = (first.array().square() - places.array().square()).abs().sqrt();
  return sorted_by(places, residuals, group, set.radii[group.centre]);
}

std::vector<Projection> projections_of(const RouteSet& set, const Group& group,
                                       const Execution& execution) {
  if (set.has_sides(group.centre)) return across_road(set, group, execution);
  return {between_pivots(set, group, execution)};
}

/// They have no centres yet.
Groups halves_of(const Group& group, const Projection& line, Index cut) {
  const auto middle = line.members.begin() + cut;
  return {{{line.members.begin(), middle}, group.road}, {{middle, line.members.end()}, group.road}};
}

}  // namespace

Groups divide_at_valleys(const RouteSet& set, Groups groups, const Execution& execution) {
  Groups done;
  while (!groups.empty()) {
    std::vector<Groups> halves(groups.size());
    each_task(size_of(groups), execution, [&](Index g, const Execution& inner) {
      Group& group = groups[g];
      if (std::exchange(group.searched, true) || group.size() < min_divided_size) return;
      // It would be cut by the number of its laps.
      if (set.has_laps(group.centre)) return;
      for (const Projection& line : projections_of(set, group, inner)) {
        if (const auto cut = find_valley(line.places, line.resolution)) {
          halves[g] = halves_of(group, line, *cut);
          return;
        }
      }
    });
    Groups next;
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (halves[g].empty()) done.push_back(std::move(groups[g]));
      next.insert(next.end(), halves[g].begin(), halves[g].end());
    }
    groups = with_centres(set, std::move(next), execution);
  }
  return done;
}

Groups divide_to_count(const RouteSet& set, Groups groups, Index count,
                       const Execution& execution) {
  // The best division of each group that has two members, by its gain and the group's position.
  std::map<std::pair<double, Index>, Groups> divisions;
  IndexList changed = numbers_below(size_of(groups));
  while (size_of(groups) < count) {
    std::vector<std::pair<double, Groups>> best(changed.size());
    each_task(size_of(changed), execution, [&](Index k, const Execution& inner) {
      const Group& group = groups[changed[k]];
      if (group.size() < 2) return;
      for (const Projection& line : projections_of(set, group, inner)) {
        const auto [gain, cut] = best_cut(line.places, line.resolution);
        if (best[k].second.empty() || gain > best[k].first) {
          best[k] = {gain, halves_of(group, line, cut)};
        }
      }
    });
    for (std::size_t k = 0; k < changed.size(); ++k) {
      if (!best[k].second.empty()) divisions[{-best[k].first, changed[k]}] = best[k].second;
    }
    const auto division = divisions.extract(divisions.begin());
    changed = {division.key().second, size_of(groups)};
    const Groups halves = with_centres(set, division.mapped(), execution);
    groups[changed[0]] = halves[0];
    groups.push_back(halves[1]);
  }
  return groups;
}

}  // namespace trajkit::clustering
