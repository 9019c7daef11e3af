#include <algorithm>
#include <utility>

#include "routes/cluster/stages.hpp"

namespace trajkit::clustering {
namespace {

// A centre need only be typical. Twice as many candidates change no score.
constexpr Index centre_sample_size = 24;

}  // namespace

Index medoid_of(const RouteSet& set, const IndexList& members, Index sample_size,
                const Execution& execution) {
  const IndexList sample = pick(members, evenly_spaced(size_of(members), sample_size));
  Index best = 0;
  if (sample.size() > 2) {
    distances_within(set.take(sample, execution), execution).rowwise().sum().minCoeff(&best);
  }
  return sample[best];
}

Groups with_centres(const RouteSet& set, Groups groups, const Execution& execution) {
  const auto is_empty = [](const Group& group) { return group.members.empty(); };
  groups.erase(std::remove_if(groups.begin(), groups.end(), is_empty), groups.end());
  each_task(size_of(groups), execution, [&](Index g, const Execution& inner) {
    Group& group = groups[g];
    if (!std::exchange(group.changed, false)) return;
    std::sort(group.members.begin(), group.members.end());
    group.centre = medoid_of(set, group.members, centre_sample_size, inner);
    group.searched = false;
  });
  return groups;
}

Groups groups_of(const RouteSet& set, const Indices& labels, const Execution& execution) {
  Groups groups;
  if (set.size() == 0) return groups;
  for (const IndexList& members : members_of(labels)) {
    if (!members.empty()) groups.push_back({members, members.front()});
  }
  return with_centres(set, std::move(groups), execution);
}

Indices labels_of(const RouteSet& set, const Groups& groups) {
  Indices labels = Indices::Constant(set.size(), -1);
  for (Index g = 0; g < size_of(groups); ++g) labels(groups[g].members).setConstant(g);
  return labels;
}

IndexList centres_of(const Groups& groups) {
  IndexList centres;
  for (const Group& group : groups) centres.push_back(group.centre);
  return centres;
}

}  // namespace trajkit::clustering
