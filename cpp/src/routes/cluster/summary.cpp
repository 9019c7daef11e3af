#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "routes/cluster/stages.hpp"

namespace trajkit::clustering {
namespace {

// Its matrix then costs each member less than its search for neighbours did.
constexpr Index medoid_sample_size = 256;
// With three, two outliers that lie close together still score high.
constexpr std::size_t scored_neighbours = 3;

/// By falling size, and then by their first given routes.
void sort_groups(const DistinctRoutes& routes, Groups& groups) {
  std::map<std::pair<Index, Index>, Group> sorted;
  for (Group& group : groups) {
    std::pair<Index, Index> key{0, std::numeric_limits<Index>::max()};
    for (const Index i : group.members) {
      key = {key.first - routes.copies[i], std::min(key.second, routes.first[i])};
    }
    sorted.emplace(key, std::move(group));
  }
  groups.clear();
  for (auto& entry : sorted) groups.push_back(std::move(entry.second));
}

/// A route in no cluster is set against that of its nearest neighbour that has one.
Vector outlier_scores(const NeighbourLists& neighbours, const Groups& groups,
                      const Indices& labels) {
  const Index size = labels.size();
  if (groups.empty()) return Vector::Constant(size, std::numeric_limits<double>::infinity());
  Vector gaps = Vector::Zero(size);
  std::vector<double> of_members;
  for (Index i = 0; i < size; ++i) {
    const std::size_t count = std::min(scored_neighbours, neighbours[i].size());
    for (std::size_t k = 0; k < count; ++k) gaps[i] += neighbours[i][k].distance;
    if (count > 0) gaps[i] /= static_cast<double>(count);
    if (labels[i] >= 0) of_members.push_back(gaps[i]);
  }
  // Under a measure that counts matches, most gaps may be 0.
  const double overall = std::max(quantile(of_members, 0.5), 1e-6 * gaps.maxCoeff());
  if (overall == 0) return gaps;
  std::vector<double> usual;
  for (const Group& group : groups) {
    Vector own = gaps(group.members);
    usual.push_back(std::max(quantile(own, 0.5), overall));
  }
  for (Index i = 0; i < size; ++i) {
    Index home = labels[i];
    for (const Neighbour& neighbour : neighbours[i])
      home = home < 0 ? labels[neighbour.index] : home;
    gaps[i] /= home < 0 ? overall : usual[home];
  }
  return gaps;
}

}  // namespace

Clustering summarise(const DistinctRoutes& routes, const NeighbourLists& neighbours, Groups groups,
                     const Execution& execution) {
  sort_groups(routes, groups);
  const auto count = size_of(groups);
  const auto given = size_of(routes.position_of);
  Clustering result{Indices::Constant(given, -1), Indices(count), Indices(count),
                    Vector::Constant(given, std::numeric_limits<double>::infinity()),
                    routes.set.routes.step()};
  each_task(count, execution, [&](Index g, const Execution& inner) {
    result.medoids[g] =
        routes.first[medoid_of(routes.set, groups[g].members, medoid_sample_size, inner)];
  });
  std::map<Index, Index> first_lanes;
  for (Index g = 0; g < count; ++g)
    result.roads[g] = first_lanes.emplace(groups[g].road, g).first->second;

  const Indices labels = labels_of(routes.set, groups);
  const Vector scores = outlier_scores(neighbours, groups, labels);
  for (Index i = 0; i < given; ++i) {
    if (const Index position = routes.position_of[i]; position >= 0) {
      result.labels[i] = labels[position];
      result.outlier_scores[i] = scores[position];
    } else {
      ++result.too_short;
    }
  }
  return result;
}

}  // namespace trajkit::clustering
