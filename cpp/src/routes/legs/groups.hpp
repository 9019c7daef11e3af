#pragma once

// The stages that group legs into routes.

#include <vector>

#include "routes/legs/legs.hpp"

namespace trajkit::legs {

/// Legs that go one way.
struct Group {
  IndexList members;
  /// The member that stands for all.
  Index typical = 0;

  [[nodiscard]] Index size() const { return size_of(members); }
};

using Groups = std::vector<Group>;

/// The one that is nearest to the others, within a sample of them.
Index typical_of(const std::vector<Leg>& legs, const IndexList& members);

/// Groups the legs that have the same two places, and parts those that take different roads.
Groups group_by_ends(const std::vector<Leg>& legs, const Execution& execution);

/// Joins groups that share most of their way, and adds the legs that are cut short to the one group
/// that they lie on. Those that lie on several are in none afterwards.
Groups join_by_overlap(const std::vector<Leg>& legs, Groups groups, const IndexList& vehicles,
                       double scale, const Execution& execution);

}  // namespace trajkit::legs
