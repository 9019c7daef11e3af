#include "routes/legs/places.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace trajkit::legs {
namespace {

// A place at which no route ends has this many closed ends.
constexpr Index min_place_ends = 3;
// An end is that of its route within this share of the scale, or of the route's length if less.
constexpr double route_end_share = 0.1;
// Two peaks are one place if they are within this many times the sum of their spreads.
constexpr double peak_spreads = 2.3;
constexpr double max_place_radii = 5;
// A place takes in this share of its ends, and then those of its routes that are in no other.
constexpr double radius_quantile = 0.95;
constexpr double rounding = 1e-9;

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
Index place_of(const std::vector<Leg>& legs, const Group& route, int side, double reach,
               bool are_trips) {
  const End& typical = legs[route.typical].ends[side];
  if (typical.is_closed) return typical.place;
  Index near = 0;
  std::map<Index, Index> closed;
  std::pair<Index, Index> best{0, -1};
  for (const Index member : route.members) {
    const End& end = legs[member].ends[side];
    near += (end.position - typical.position).norm() <= reach ? 1 : 0;
    if (end.is_closed) best = std::max(best, {++closed[end.place], end.place});
  }
  return near >= (are_trips ? 2 : min_place_ends) && near > best.first ? typical.place
                                                                       : best.second;
}

/// Adds an area for each provisional place that ends a route or many legs, from the busiest, unless
/// it lies in a busier one. Returns the number of each one's area, or -1.
IndexList add_areas(const std::vector<Leg>& legs, const std::vector<Point<3>>& centres,
                    const std::vector<bool>& ends_route, const Settings& settings,
                    std::vector<Area>& areas) {
  std::vector<std::vector<double>> distances(centres.size());
  IndexList counts(centres.size(), 0);
  IndexList closed(centres.size(), 0);
  for (const Leg& leg : legs) {
    for (const End& end : leg.ends) {
      distances[end.place].push_back((end.position - centres[end.place]).norm());
      ++counts[end.place];
      closed[end.place] += end.is_closed ? 1 : 0;
    }
  }
  const Index known = size_of(areas);
  IndexList numbers(centres.size(), -1);
  std::iota(numbers.begin(), numbers.begin() + known, 0);
  const double widest = max_place_radii * settings.place_radius;
  Grid grid(2 * widest);
  for (const Index place : by_falling(counts)) {
    if (place < known || (!ends_route[place] && closed[place] < min_place_ends)) continue;
    const double spread =
        settings.is_radius_given ? 0 : quantile(distances[place], radius_quantile);
    const double radius = std::clamp(spread * (1 + rounding), settings.place_radius, widest);
    numbers[place] = settings.places.find(centres[place]);
    for (const Index other : grid.near(centres[place])) {
      const double distance = (areas[other].centre - centres[place]).norm();
      if (numbers[place] >= 0 || distance > std::max(radius, areas[other].radius)) continue;
      numbers[place] = other;
      if (!settings.is_radius_given)
        areas[other].radius = std::clamp(distance + spread, areas[other].radius, widest);
    }
    if (numbers[place] >= 0) continue;
    numbers[place] = size_of(areas);
    grid.add(numbers[place], centres[place], widest);
    areas.push_back({centres[place], radius});
  }
  return numbers;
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
  std::vector<Point<3>> centres;
  for (const Area& area : settings.places.all()) centres.push_back(area.centre);
  IndexList majority(peaks.centres.size(), 0);
  for (Index k = 0; k < size_of(ends); ++k)
    majority[peaks.labels[k]] += ends[k]->is_closed ? 1 : -1;
  for (Index k = 0; k < size_of(ends); ++k) {
    ends[k]->is_closed = ends[k]->is_closed || majority[peaks.labels[k]] > 0;
    ends[k]->spread = spreads[peaks.labels[k]];
    ends[k]->place = size_of(centres) + peaks.labels[k];
  }
  centres.insert(centres.end(), peaks.centres.begin(), peaks.centres.end());
  return centres;
}

void settle_places(std::vector<Leg>& legs, Groups& routes, const std::vector<Point<3>>& centres,
                   Settings& settings) {
  const auto reach_of = [&](const Group& route) {
    const double extent = std::min(settings.scale, legs[route.typical].shape->length);
    return settings.is_radius_given ? settings.place_radius : route_end_share * extent;
  };
  std::vector<bool> ends_route(centres.size());
  for (Group& route : routes) {
    for (int side = 0; side < 2; ++side) {
      route.places[side] = place_of(legs, route, side, reach_of(route), settings.are_trips);
      if (route.places[side] >= 0) ends_route[route.places[side]] = true;
    }
  }
  const Index known = size_of(settings.places.all());
  if (settings.are_places_given) {
    for (Group& route : routes) {
      for (Index& place : route.places) place = place < known ? place : -1;
    }
    for (Leg& leg : legs) {
      for (End& end : leg.ends) end.place = end.place < known ? end.place : -1;
    }
    return;
  }

  std::vector<Area> areas = settings.places.all();
  const IndexList numbers = add_areas(legs, centres, ends_route, settings, areas);
  const Areas before(areas);
  for (Group& route : routes) {
    for (int side = 0; side < 2; ++side) {
      if (route.places[side] < 0) continue;
      const Index place = route.places[side] = numbers[route.places[side]];
      for (const Index member : route.members) {
        End& end = legs[member].ends[side];
        const double distance = (end.position - areas[place].centre).norm();
        if (distance > std::max(reach_of(route), before.all()[place].radius)) continue;
        end.is_closed = true;
        if (place < known || before.find(end.position) >= 0) continue;
        areas[place].radius = std::max(areas[place].radius, distance * (1 + rounding));
      }
    }
  }
  settings.places = Areas(std::move(areas));
  for (Leg& leg : legs) {
    for (End& end : leg.ends) end.place = settings.places.find(end.position);
  }
}

}  // namespace trajkit::legs
