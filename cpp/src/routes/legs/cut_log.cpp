#include "routes/legs/cut_log.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>

namespace trajkit::legs {
namespace {

// A leg gets at least this far, as a share of its log's scale and in radii of a place.
constexpr double min_leg_share = 0.08;
constexpr double min_leg_radii = 2.5;
// A wait of less evidence than this is no stay.
constexpr double min_stay_evidence = 0.3;
// A turn of this much evidence has a tip.
constexpr double min_tip_evidence = 0.5;
// The far side of a gap is part of the same stay within this share of the scale.
constexpr double same_stay_share = 0.15;
// A trip that is already cut has arrived if this share of the scale at its end takes this many
// times as long as usual.
constexpr double arrival_share = 0.01;
constexpr double arrival_ratio = 1.8;

/// The fixes between two legs.
struct Cut {
  Index arrival = 0, centre = 0, departure = 0;
  bool is_closed = true;
  Index place = -1;
  /// Where it is, if not at the centre.
  std::optional<Point<3>> spot = std::nullopt;
};

/// The fix about that node which lies farthest out, if the path turns there.
Index tip_at(const Fixes& fixes, const Path& path, Index node) {
  Index tip = path.nodes[node].fix;
  if (path.nodes[node].turn < min_tip_evidence) return tip;
  const Point<3> inside =
      (path.position(path.exit_from(node, -1)) + path.position(path.exit_from(node, 1))) / 2;
  const Index last = path.nodes[std::min(node + 2, path.size() - 1)].fix;
  for (Index k = path.nodes[std::max<Index>(node - 2, 0)].fix; k <= last; ++k) {
    if ((fixes.points[k] - inside).squaredNorm() > (fixes.points[tip] - inside).squaredNorm())
      tip = k;
  }
  return tip;
}

Cut cut_at(const Fixes& fixes, const Path& path, Index node) {
  const Index centre = path.nodes[node].fix;
  const bool is_inner = node > 0 && node < path.size() - 1;
  const Index arrival = path.edge_of_stay(fixes, centre, -1);
  const Index departure = path.edge_of_stay(fixes, centre, 1);
  const double wait = (fixes.times[departure] - fixes.times[arrival]) / path.sufficient_wait();
  if (wait >= min_stay_evidence || path.nodes[node].wait == certain_wait) {
    return {arrival, centre, departure, is_inner || wait >= 1};
  }
  const Index end = node == 0 ? 0 : fixes.size() - 1;
  const Index fix = is_inner ? tip_at(fixes, path, node) : end;
  return {fix, fix, fix, is_inner};
}

/// Whether the vehicle is slow at the first fix (`step` 1) or the last (`step` -1).
bool is_slow_at_end(const Fixes& fixes, const Path& path, Index step) {
  const Index end = step > 0 ? 0 : fixes.size() - 1;
  Index inner = end + step;
  while (inner > 0 && inner < fixes.size() - 1 &&
         fixes.distance(end, inner) < arrival_share * path.scale) {
    inner += step;
  }
  return std::abs(fixes.times[inner] - fixes.times[end]) >
         arrival_ratio * path.pace * fixes.distance(end, inner);
}

/// Whether any fix after `first`, up to `last`, is over that far from it.
bool gets_away(const Fixes& fixes, Index first, Index last, double distance) {
  for (Index k = last; k > first; --k) {
    if (fixes.distance(first, k) > distance) return true;
  }
  return false;
}

/// A fix that strays out of a place, but not by a leg, does not end the visit.
std::vector<Cut> visits_to(const Settings& settings, const Fixes& fixes, double min_leg,
                           Checkpoint& checkpoint) {
  const std::optional<double> min_stay = settings.min_stay;
  std::vector<Cut> visits;
  for (Index k = 0; k < fixes.size(); ++k) {
    checkpoint.spend(50 + settings.places.most_edges());
    const Index place = settings.places.find(fixes.points[k]);
    if (place < 0) continue;
    if (visits.empty() || visits.back().place != place ||
        (visits.back().departure < k - 1 &&
         gets_away(fixes, visits.back().departure, k - 1, min_leg))) {
      visits.push_back({k, k, k, true, place});
    }
    visits.back().departure = k;
    visits.back().centre = (visits.back().arrival + k) / 2;
  }
  const auto is_brief = [&](const Cut& visit) {
    return min_stay && visit.arrival > 0 && visit.departure < fixes.size() - 1 &&
           fixes.times[visit.departure] - fixes.times[visit.arrival] < *min_stay;
  };
  visits.erase(std::remove_if(visits.begin(), visits.end(), is_brief), visits.end());
  return visits;
}

/// Joins cuts that have no leg between them, which from one given place to another is `min_hop`. A
/// visit to a given place keeps its own bounds.
std::vector<Cut> join_cuts(const Fixes& fixes, const std::vector<Cut>& cuts, double min_leg,
                           double min_hop) {
  const auto rank = [&](const Cut& cut) {
    return std::tuple(cut.place >= 0, cut.is_closed,
                      fixes.times[cut.departure] - fixes.times[cut.arrival]);
  };
  std::vector<Cut> joined{cuts.front()};
  for (const Cut& next : cuts) {
    Cut& last = joined.back();
    const bool has_two_places = last.place >= 0 && next.place >= 0 && last.place != next.place;
    if (gets_away(fixes, last.departure, next.arrival, has_two_places ? min_hop : min_leg)) {
      joined.push_back(next);
      continue;
    }
    Cut best = rank(next) > rank(last) ? next : last;
    if ((last.place >= 0) == (next.place >= 0)) {
      best.arrival = last.arrival;
      best.departure = std::max(last.departure, next.departure);
    }
    last = best;
  }
  return joined;
}

Cutting legs_between(const Fixes& fixes, const std::vector<Cut>& cuts, double scale,
                     bool needs_shapes) {
  // Otherwise a gap leads to that fix, and where the vehicle was in between is unknown.
  const auto is_at = [&](const Cut& cut, Index fix) {
    return cut.place >= 0 || fixes.distance(cut.centre, fix) <= same_stay_share * scale;
  };
  const auto end_at = [&](const Cut& cut, Index fix) {
    if (!is_at(cut, fix)) return End{fixes.points[fix], fixes.row(fix)};
    // To lose the signal is not to arrive.
    const bool is_seen = is_at(cut, cut.arrival) && is_at(cut, cut.departure);
    const bool has_stood = cut.departure - cut.arrival > 2;
    return End{cut.spot.value_or(fixes.points[cut.centre]), fixes.row(fix),
               cut.is_closed && (is_seen || has_stood), cut.place};
  };
  Cutting found;
  found.legs.reserve(cuts.size() - 1);
  for (Index k = 1; k < size_of(cuts); ++k) {
    const Index first = cuts[k - 1].departure;
    const Index last = cuts[k].arrival;
    double length = 0;
    for (Index fix = first; fix < last; ++fix) length += fixes.distance(fix, fix + 1);
    found.legs.push_back(
        {fixes.log,
         fixes.vehicle,
         {end_at(cuts[k - 1], first), end_at(cuts[k], last)},
         length,
         needs_shapes ? std::make_shared<Shape>(Shape::of(fixes, first, last)) : nullptr});
  }
  if (!fixes.has_times) return found;
  for (const Cut& cut : cuts) {
    found.halts.push_back({fixes.log, fixes.vehicle, cut.spot.value_or(fixes.points[cut.centre]),
                           fixes.row(cut.arrival + (is_at(cut, cut.arrival) ? 0 : 1)),
                           fixes.row(cut.departure - (is_at(cut, cut.departure) ? 0 : 1))});
  }
  return found;
}

}  // namespace

Cutting cut_log(const Fixes& fixes, const Path& path, const std::vector<NodeCut>& nodes,
                const Settings& settings, bool needs_shapes, Checkpoint& checkpoint) {
  if (path.size() == 0) {
    return legs_between(fixes, {{0, fixes.size() / 2, fixes.size() - 1}}, HUGE_VAL, false);
  }
  const double min_leg = std::max(settings.asked_radius() ? 0 : min_leg_share * path.scale,
                                  min_leg_radii * settings.place_radius);
  std::vector<Cut> cuts;
  for (const auto& [node, spot] : nodes) {
    if (settings.are_places_given && path.nodes[node].wait < certain_wait) continue;
    // A long stay is not walked again for each of its nodes.
    if (!cuts.empty() && path.nodes[node].fix < cuts.back().departure) continue;
    cuts.push_back(cut_at(fixes, path, node));
    cuts.back().spot = spot;
    checkpoint.spend(10 * (cuts.back().departure - cuts.back().arrival));
  }
  if (settings.are_places_given) {
    const std::vector<Cut> visits = visits_to(settings, fixes, min_leg, checkpoint);
    cuts.insert(cuts.end(), visits.begin(), visits.end());
  }
  std::sort(cuts.begin(), cuts.end(), [](const Cut& a, const Cut& b) {
    return std::pair(a.centre, a.place) < std::pair(b.centre, b.place);
  });
  cuts.insert(cuts.begin(), cut_at(fixes, path, 0));
  cuts.push_back(cut_at(fixes, path, path.size() - 1));
  cuts = join_cuts(fixes, cuts, min_leg, settings.place_radius);
  if (cuts.size() == 2) {
    cuts[0].is_closed = cuts[0].is_closed || is_slow_at_end(fixes, path, 1);
    cuts[1].is_closed = cuts[1].is_closed || is_slow_at_end(fixes, path, -1);
  }
  return legs_between(fixes, cuts, path.scale, needs_shapes);
}

}  // namespace trajkit::legs
