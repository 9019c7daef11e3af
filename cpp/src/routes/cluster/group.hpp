#pragma once

#include <vector>

#include "routes/cluster/route_set.hpp"

namespace trajkit::clustering {

/// A cluster in the making.
struct Group {
  /// Rising, and never empty.
  IndexList members;
  /// The medoid of a small sample of them.
  Index centre = 0;
  /// Lanes that were parted from one group share it.
  Index road = 0;
  /// It has been searched for lanes since it last changed.
  bool searched = false;

  [[nodiscard]] Index size() const { return size_of(members); }
};

using Groups = std::vector<Group>;

/// The one with the least sum of distances to the others, within a sample of at most that size.
Index medoid_of(const RouteSet& set, const IndexList& members, Index sample_size,
                const Execution& execution);

/// The members may be in any order. Its road is named after the first.
Group group_of(const RouteSet& set, IndexList members, const Execution& execution);

/// A group for each label that occurs, from the lowest. Labels are below the size of the set, and
/// -1 stands for none.
Groups groups_of(const RouteSet& set, const IndexList& labels, const Execution& execution);

/// For each route, the position of its group, or -1.
IndexList labels_of(const RouteSet& set, const Groups& groups);

IndexList centres_of(const Groups& groups);

}  // namespace trajkit::clustering
