#include "routes/cluster/group.hpp"

#include <algorithm>
#include <utility>

#include "routes/cluster/tasks.hpp"

namespace trajkit::clustering {
namespace {

// A centre need only be typical. Twice as many candidates change no score.
constexpr Index centre_sample_size = 24;

}  // namespace

Index medoid_of(const RouteSet& set, const Positions& members, Index sample_size,
                const Execution& execution) {
  const Positions sample = sample_of(members, sample_size);
  Index best = 0;
  if (sample.size() > 2) {
    distances_within(set.take(sample, execution), execution).rowwise().sum().minCoeff(&best);
  }
  return sample[best];
}

Group group_of(const RouteSet& set, Positions members, const Execution& execution) {
  std::sort(members.begin(), members.end());
  const Index centre = medoid_of(set, members, centre_sample_size, execution);
  const Index first = members.front();
  return {std::move(members), centre, first};
}

Groups groups_of(const RouteSet& set, const Positions& labels, const Execution& execution) {
  std::vector<Positions> members(set.size());
  for (Index i = 0; i < set.size(); ++i) {
    if (labels[i] >= 0) members[labels[i]].push_back(i);
  }
  members.erase(std::remove(members.begin(), members.end(), Positions{}), members.end());
  Groups groups(members.size());
  each_task(groups.size(), execution, [&](Index g, const Execution& inner) {
    groups[g] = group_of(set, std::move(members[g]), inner);
  });
  return groups;
}

Positions labels_of(const RouteSet& set, const Groups& groups) {
  Positions labels(set.size(), -1);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (const Index i : groups[g].members) labels[i] = static_cast<Index>(g);
  }
  return labels;
}

Positions centres_of(const Groups& groups) {
  Positions centres;
  for (const Group& group : groups) centres.push_back(group.centre);
  return centres;
}

}  // namespace trajkit::clustering
