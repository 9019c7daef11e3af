#include "routes/deviations/centre_line.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trajkit::deviations {

CentreLine::CentreLine(std::vector<Point<3>> stations)
    : stations_(std::move(stations)),
      along_(stations_.size()),
      tree_(stations_, BoxTree::Items::edges) {
  for (Index k = 1; k < size_of(stations_); ++k) along_[k] = along_[k - 1] + edge(k - 1).norm();
}

CentreLine::Foot CentreLine::nearest(const Point<3>& point, const Point<3>& heading,
                                     Foot best) const {
  tree_.search(point, best.offset, [&](Index k) {
    const Point<3> way = edge(k);
    if (way.dot(heading) < 0) return;
    const Point<3> gap = point - stations_[k];
    const double ahead = gap.dot(way);
    const double share = ahead > 0 ? std::min(1.0, ahead / way.squaredNorm()) : 0;
    const double squared = (gap - (share * way)).squaredNorm();
    if (squared < best.offset) best = {k, share, squared, false};
  });
  return best;
}

std::vector<CentreLine::Foot> CentreLine::locate(const Track& track, double slack) const {
  std::vector<Foot> feet;
  feet.reserve(track.size());
  for (Index k = 0; k < track.size(); ++k) {
    Foot foot = nearest(track.points[k], Point<3>::Zero(), {0, 0, HUGE_VAL, false});
    const double offset = std::sqrt(foot.offset);
    if (edge(foot.edge).dot(track.headings[k]) < 0) {
      const double reach = offset + slack;
      foot =
          nearest(track.points[k], track.headings[k], {foot.edge, foot.share, reach * reach, true});
    }
    foot.offset = offset;
    feet.push_back(foot);
  }
  return feet;
}

}  // namespace trajkit::deviations
