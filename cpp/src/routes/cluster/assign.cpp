#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "routes/cluster/nearest_routes.hpp"
#include "routes/cluster/offsets.hpp"
#include "routes/geometry/checks.hpp"
#include "trajkit/cluster.hpp"

namespace trajkit {

using namespace clustering;

struct ClusterAssigner::Members {
  ClusterOptions options;
  NearestRoutes nearest;
  /// For each member: its cluster, and its road.
  Indices labels;
  Indices roads;
  /// For each road, the medoids of its lanes.
  std::map<Index, IndexList> lanes;

  /// The nearest member may be too small a route to be alike, while the next one is.
  static constexpr Index candidates = 12;

  [[nodiscard]] Index label_of(const RouteSet& queries, Index i, const std::vector<Neighbour>& near,
                               const Execution& execution) const {
    const RouteSet& set = nearest.set();
    const auto first = std::find_if(near.begin(), near.end(), [&](const Neighbour& member) {
      return are_alike(member.distance, queries, i, set, member.index);
    });
    if (first == near.end()) return -1;
    const Index road = roads[first->index];
    IndexList rivals = lanes.at(road);
    if (rivals.size() == 1 || first->distance == 0 || !queries.has_sides(i))
      return labels[first->index];
    // Where ends differ by more than lanes do, none of the nearest need be in the right lane.
    for (const Neighbour& member : near) {
      if (roads[member.index] == road) rivals.push_back(member.index);
    }
    const ReferenceLine line(queries, i, execution);
    std::pair<double, Index> best{std::numeric_limits<double>::infinity(), -1};
    for (const Index rival : rivals)
      best = std::min(best, {line.separation_of(set, rival), labels[rival]});
    return best.second;
  }
};

ClusterAssigner::ClusterAssigner(const Trajectories& trajectories, const ClusterOptions& options,
                                 const Clustering& clustering, const Execution& execution) {
  const Indices& labels = clustering.labels;
  const Index count = clustering.medoids.size();
  const char* mismatch = "the clustering is not that of these trajectories";
  require(labels.size() == trajectories.size() && clustering.roads.size() == count &&
              (labels.array() < count).all(),
          mismatch);
  ClusterOptions fitted{std::nullopt, options.measure, options.lanes_and_laps};
  fitted.measure.step = clustering.step ? Step(*clustering.step) : NoStep{};

  IndexList members;
  for (Index i = 0; i < labels.size(); ++i) {
    if (labels[i] >= 0) members.push_back(i);
  }
  std::map<Index, IndexList> lanes;
  for (Index label = 0; label < count; ++label) {
    const auto medoid = std::lower_bound(members.begin(), members.end(), clustering.medoids[label]);
    require(medoid != members.end(), mismatch);
    lanes[clustering.roads[label]].push_back(medoid - members.begin());
  }
  const Indices own = labels(members);
  members_ = std::make_shared<const Members>(
      Members{fitted,
              NearestRoutes(RouteSet::of(trajectories, fitted, execution).take(members, execution),
                            execution),
              own, clustering.roads(own), lanes});
}

Indices ClusterAssigner::assign(const Trajectories& trajectories,
                                const Execution& execution) const {
  const Trajectories& members = members_->nearest.set().routes;
  check_comparable(trajectories, members);
  Indices labels = Indices::Constant(trajectories.size(), -1);
  if (members.size() == 0) return labels;
  // If the members were taken as they are, so is a query that has been resampled.
  const Trajectories given = members.step() ? trajectories : points_of(trajectories, std::nullopt);
  const RouteSet queries = RouteSet::of(given, members_->options, execution);
  const NeighbourLists near = members_->nearest.search(queries, Members::candidates, execution);
  each_task(queries.size(), execution, [&](Index i, const Execution& inner) {
    if (queries.routes.count(i) > 1) labels[i] = members_->label_of(queries, i, near[i], inner);
  });
  return labels;
}

}  // namespace trajkit
