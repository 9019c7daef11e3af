#include "routes/legs/places.hpp"

#include <algorithm>
#include <utility>

namespace trajkit::legs {
namespace {

// A place at which no route ends has this many closed ends.
constexpr double min_place_ends = 3;
// An end is that of its route within this share of the scale, or of the route's length if less.
constexpr double route_end_share = 0.1;

Index count_given(const Settings& settings) {
  return settings.places ? size_of(settings.places->all()) : 0;
}

}  // namespace

std::vector<Point<3>> gather_ends(std::vector<Leg>& legs, const Settings& settings,
                                  const Execution& execution) {
  std::vector<End*> ends;
  std::vector<Point<3>> points;
  for (Leg& leg : legs) {
    for (End& end : leg.ends) {
      if (end.place >= 0) continue;
      ends.push_back(&end);
      points.push_back(end.position);
    }
  }
  Peaks peaks;
  run_serially("finding places", execution, [&](Checkpoint& checkpoint) {
    peaks = find_peaks(points, settings.place_radius, checkpoint);
  });
  IndexList majority(peaks.centres.size(), 0);
  for (Index k = 0; k < size_of(ends); ++k)
    majority[peaks.labels[k]] += ends[k]->is_closed ? 1 : -1;
  for (Index k = 0; k < size_of(ends); ++k) {
    ends[k]->is_closed = ends[k]->is_closed || majority[peaks.labels[k]] > 0;
    ends[k]->place = count_given(settings) + peaks.labels[k];
  }
  peaks.centres.insert(peaks.centres.begin(), count_given(settings), Point<3>::Zero());
  return std::move(peaks.centres);
}

Areas settle_places(std::vector<Leg>& legs, const Groups& routes,
                    const std::vector<Point<3>>& centres, const Settings& settings) {
  if (settings.places) {
    for (Leg& leg : legs) {
      for (End& end : leg.ends) end.place = end.place < count_given(settings) ? end.place : -1;
    }
    return *settings.places;
  }
  std::vector<double> radii(centres.size(), settings.place_radius);
  std::vector<bool> ends_route(centres.size());
  for (const Group& route : routes) {
    const Leg& typical = legs[route.typical];
    const double reach = route_end_share * std::min(settings.scale, typical.shape.length);
    for (int side = 0; side < 2; ++side) {
      const Index place = typical.ends[side].place;
      ends_route[place] = true;
      for (const Index member : route.members) {
        End& end = legs[member].ends[side];
        const double distance = (end.position - centres[place]).norm();
        if (distance > reach) continue;
        end.place = place;
        radii[place] = std::max(radii[place], distance);
      }
    }
  }

  IndexList counts(centres.size(), 0);
  IndexList closed(centres.size(), 0);
  for (const Leg& leg : legs) {
    for (const End& end : leg.ends) {
      ++counts[end.place];
      closed[end.place] += end.is_closed ? 1 : 0;
    }
  }
  IndexList numbers(centres.size(), -1);
  std::vector<Area> areas;
  for (const Index place : by_falling(counts)) {
    if (!ends_route[place] && closed[place] < min_place_ends) continue;
    numbers[place] = size_of(areas);
    areas.push_back({centres[place], radii[place]});
  }
  for (Leg& leg : legs) {
    for (End& end : leg.ends) end.place = numbers[end.place];
  }
  return Areas(std::move(areas));
}

}  // namespace trajkit::legs
