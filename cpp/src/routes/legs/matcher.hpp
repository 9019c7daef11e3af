#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "routes/legs/lines.hpp"

namespace trajkit::legs {

struct KnownRoute {
  std::array<Index, 2> places = {-1, -1};
  /// Of all logs that the model has learnt from.
  double legs = 0;
};

/// One of the ways that the legs of a route take.
struct KnownRoad {
  Index route = 0;
  double width = 0;
  Leg typical;
};

/// Finds the known route of a leg, by the rules that group legs. It borrows the roads.
class Matcher {
 public:
  Matcher(const std::vector<KnownRoute>& routes, const std::vector<KnownRoad>& roads);

  /// A route or -1 for each leg, whose ends get their places.
  [[nodiscard]] IndexList assign(std::vector<Leg>& legs, const Settings& settings,
                                 const Execution& execution) const;

  /// The chance of each route that the leg may be the beginning of.
  [[nodiscard]] std::map<Index, double> chances(const Leg& leg, const Settings& settings,
                                                LineIndex::Hits& hits) const;

 private:
  [[nodiscard]] Index route_of_whole(const Line& line, const Settings& settings,
                                     LineIndex::Hits& hits) const;

  /// For each road.
  std::vector<Line> lines_;
  IndexList routes_;
  std::map<std::pair<Index, Index>, IndexList> by_ends_;
  LineIndex index_;
};

}  // namespace trajkit::legs
