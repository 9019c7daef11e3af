#include "routes/cluster/group.hpp"

#include <algorithm>
#include <utility>

#include "routes/cluster/tasks.hpp"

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

Group group_of(const RouteSet& set, IndexList members, const Execution& execution) {
  std::sort(members.begin(), members.end());
  const Index centre = medoid_of(set, members, centre_sample_size, execution);
  const Index first = members.front();
  return {std::move(members), centre, first};
}

Groups groups_of(const RouteSet& set, const IndexList& labels, const Execution& execution) {
  std::vector<IndexList> members(set.size());
  for (Index i = 0; i < set.size(); ++i) {
    if (labels[i] >= 0) members[labels[i]].push_back(i);
  }
  members.erase(std::remove(members.begin(), members.end(), IndexList{}), members.end());
  Groups groups(members.size());
  each_task(groups.size(), execution, [&](Index g, const Execution& inner) {
    groups[g] = group_of(set, std::move(members[g]), inner);
  });
  return groups;
}

IndexList labels_of(const RouteSet& set, const Groups& groups) {
  IndexList labels(set.size(), -1);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const Index i : groups[g].members) labels[i] = static_cast<Index>(g);
  }
  return labels;
}

IndexList centres_of(const Groups& groups) {
  IndexList centres;
  for (const Group& group : groups) centres.push_back(group.centre);
  return centres;
}

}  // namespace trajkit::clustering
