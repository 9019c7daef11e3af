#include "routes/legs/places.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace trajkit::legs {
namespace {

// A place at which no route ends has this many closed ends.
constexpr double min_place_ends = 3;
// An end is that of its route within this share of the scale, or of the route's length if less.
constexpr double route_end_share = 0.1;
// Two peaks are one place if they are within this many times the sum of their spreads.
constexpr double peak_spreads = 2.3;
constexpr double max_place_radii = 5;

/// A wide place comes out as several peaks that their points fill, and two small places as tight
/// peaks. Each peak joins the nearest denser one that it is close to for their spreads, which are
/// returned.
std::vector<double> join_peaks(const std::vector<Point<3>>& points, double radius, Peaks& peaks,
                               Checkpoint& checkpoint) {
  std::vector<double> squares(peaks.centres.size(), 0);
  std::vector<double> counts(peaks.centres.size(), 0);
  for (Index k = 0; k < size_of(points); ++k) {
    squares[peaks.labels[k]] += (points[k] - peaks.centres[peaks.labels[k]]).squaredNorm();
    ++counts[peaks.labels[k]];
  }
  const auto spread = [&](Index peak) { return std::sqrt(squares[peak] / counts[peak]); };
  const double reach = max_place_radii * radius;
  Grid grid(2 * reach);
  IndexList heads = numbers_below(size_of(counts));
  for (const Index peak : by_falling(counts)) {
    checkpoint.spend(500);
    double least = reach;
    for (const Index head : grid.near(peaks.centres[peak])) {
      const double distance = (peaks.centres[peak] - peaks.centres[head]).norm();
      if (distance > std::min(least, peak_spreads * (spread(peak) + spread(head)))) continue;
      least = distance;
      heads[peak] = head;
    }
    if (heads[peak] == peak) {
      grid.add(peak, peaks.centres[peak], reach);
    } else {
      squares[heads[peak]] += squares[peak] + (counts[peak] * least * least);
      counts[heads[peak]] += counts[peak];
    }
  }
  peaks.labels = pick(heads, peaks.labels);
  std::vector<double> spreads(counts.size());
  for (Index peak = 0; peak < size_of(counts); ++peak) spreads[peak] = spread(peak);
  return spreads;
}

/// The typical leg's place at that side. If the recording cut that leg short, it is instead the
/// place at which most legs are closed, or -1. But legs that all come into view at one spot begin
/// there.
Index place_of(const Cutting& cutting, const Group& route, int side, double reach) {
  const End& typical = cutting.legs[route.typical].ends[side];
  if (typical.is_closed) return typical.place;
  Index near = 0;
  std::map<Index, Index> closed;
  std::pair<Index, Index> best{0, -1};
  for (const Index member : route.members) {
    const End& end = cutting.legs[member].ends[side];
    near += (end.position - typical.position).norm() <= reach ? 1 : 0;
    if (end.is_closed) best = std::max(best, {++closed[end.place], end.place});
  }
  return near >= (cutting.are_trips ? 2 : min_place_ends) && near > best.first ? typical.place
                                                                               : best.second;
}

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
  std::vector<double> spreads(points.size(), 0);
  run_serially("finding places", execution, [&](Checkpoint& checkpoint) {
    peaks = find_peaks(points, settings.place_radius, checkpoint);
    if (!settings.is_radius_given)
      spreads = join_peaks(points, settings.place_radius, peaks, checkpoint);
  });
  IndexList majority(peaks.centres.size(), 0);
  for (Index k = 0; k < size_of(ends); ++k)
    majority[peaks.labels[k]] += ends[k]->is_closed ? 1 : -1;
  for (Index k = 0; k < size_of(ends); ++k) {
    ends[k]->is_closed = ends[k]->is_closed || majority[peaks.labels[k]] > 0;
    ends[k]->spread = spreads[peaks.labels[k]];
    ends[k]->place = count_given(settings) + peaks.labels[k];
  }
  peaks.centres.insert(peaks.centres.begin(), count_given(settings), Point<3>::Zero());
  return std::move(peaks.centres);
}

Areas settle_places(Cutting& cutting, Groups& routes, const std::vector<Point<3>>& centres,
                    const Settings& settings) {
  std::vector<Leg>& legs = cutting.legs;
  std::vector<double> radii(centres.size(), settings.place_radius);
  std::vector<bool> ends_route(centres.size());
  for (Group& route : routes) {
    const double extent = std::min(settings.scale, legs[route.typical].shape->length);
    const double reach =
        settings.is_radius_given ? settings.place_radius : route_end_share * extent;
    for (int side = 0; side < 2; ++side) {
      const Index place = route.places[side] = place_of(cutting, route, side, reach);
      if (place < 0 || settings.places) continue;
      ends_route[place] = true;
      for (const Index member : route.members) {
        End& end = legs[member].ends[side];
        const double distance = (end.position - centres[place]).norm();
        if (end.place != place && distance > reach) continue;
        end.place = place;
        if (std::exchange(end.is_closed, true)) radii[place] = std::max(radii[place], distance);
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
  std::iota(numbers.begin(), numbers.begin() + count_given(settings), 0);
  std::vector<Area> areas;
  for (const Index place : by_falling(counts)) {
    if (settings.places || (!ends_route[place] && closed[place] < min_place_ends)) continue;
    numbers[place] = size_of(areas);
    areas.push_back({centres[place], radii[place]});
  }
  for (Leg& leg : legs) {
    for (End& end : leg.ends) end.place = numbers[end.place];
  }
  for (Group& route : routes) {
    for (Index& place : route.places) place = place < 0 ? -1 : numbers[place];
  }
  return settings.places ? *settings.places : Areas(std::move(areas));
}

}  // namespace trajkit::legs
