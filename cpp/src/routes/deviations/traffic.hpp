#pragma once

#include <vector>

#include "routes/deviations/box_tree.hpp"
#include "routes/deviations/track.hpp"
#include "trajkit/deviations.hpp"

namespace trajkit::deviations {

/// No coordinate of a cell is larger. Cells beyond it are one.
inline constexpr Index max_cell = Index{1} << 44;
inline constexpr Index all_headings = 255;

/// The cells of `known`, with those that the legs cross.
RouteProfiles::Cells add_traffic(const Trajectories& legs, const RouteProfiles& known,
                                 const Execution& execution);

/// Where other legs than the one in question have gone.
class Traffic {
 public:
  Traffic(const RouteProfiles& profiles, bool are_learned);

  [[nodiscard]] bool is_empty() const { return centres_.empty(); }
  /// About how far the nearest traffic with that heading is, or `most` if that is less. It is 0 if
  /// traffic passes there. A heading of 0 stands for any.
  [[nodiscard]] double distance(const Point<3>& point, const Point<3>& heading, double most) const;

 private:
  Frame frame_;
  double cell_;
  std::vector<Point<3>> centres_;
  IndexList headings_;
  BoxTree tree_;
};

/// How far from all other traffic an ordinary leg may get. It is 0 unless much of the travelled
/// length was driven only once, as in one day's flights.
double usual_gap(const RouteProfiles& profiles);

}  // namespace trajkit::deviations
