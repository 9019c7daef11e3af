#pragma once

// The stages that group legs into routes.

#include <array>
#include <vector>

#include "routes/legs/legs.hpp"

namespace trajkit::legs {

/// Legs between the same two places that take the same road.
struct Road {
  Index typical = 0, legs = 0;
  double width = 0;
};

/// Legs that go one way.
struct Group {
  IndexList members;
  /// The member that stands for all.
  Index typical = 0;
  /// The median distance of its legs from the middle of their road.
  double width = 0;
  /// Those that it was joined from, its own first.
  std::vector<Road> roads = {};  // NOLINT(readability-redundant-member-init)
  /// Where it begins and ends, once the places are settled.
  std::array<Index, 2> places = {-1, -1};

  [[nodiscard]] Index size() const { return size_of(members); }
  void add(const Group& other) {
    members.insert(members.end(), other.members.begin(), other.members.end());
    roads.insert(roads.end(), other.roads.begin(), other.roads.end());
  }
};

using Groups = std::vector<Group>;

/// Between the same places, fewer legs than this are detours of a road that is within this
/// `separation`. Legs that are farther apart never take one road.
inline constexpr Index min_road_legs = 3;
inline constexpr double max_road_separation = 0.1;

/// Groups the legs that have the same two places, and parts those that take different roads.
Groups group_by_ends(const std::vector<Leg>& legs, const Execution& execution);

/// Joins groups that share most of their way, and adds the legs that are cut short to the one group
/// that they lie on. Those that lie on several are in none afterwards.
Groups join_by_overlap(const std::vector<Leg>& legs, Groups groups, const Settings& settings,
                       const Execution& execution);

/// The groups that are routes, from the busiest down.
Groups select_routes(const std::vector<Leg>& legs, Groups groups, const Settings& settings);

}  // namespace trajkit::legs
