#include "routes/legs/legs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "routes/legs/cuts.hpp"

namespace trajkit::legs {
namespace {

// A log that gets less far than the fleet's legs is judged at a scale between the two, with this
// weight on its own: it may be a short route, or a piece of a long one.
constexpr double own_scale_weight = 0.5;
// A leg gets at least this far, as a share of its log's scale and in radii of a place.
constexpr double min_leg_share = 0.08;
constexpr double min_leg_radii = 2;
// A wait of less evidence than this is no stay.
constexpr double min_stay_evidence = 0.2;
// The far side of a gap is part of the same stay within this share of the scale.
constexpr double same_stay_share = 0.15;
// A trip that is already cut has arrived if its end takes this many times as long as usual.
constexpr double arrival_ratio = 1.8;
constexpr double arrival_share = 0.01;
constexpr double spot_radius = 0.03;

/// The fixes between two legs.
struct Cut {
  Index arrival = 0, centre = 0, departure = 0;
  bool is_closed = true;
  Index place = -1;
};

Cut cut_at(const Fixes& fixes, const Path& path, Index node) {
  const Index centre = path.nodes[node].fix;
  const bool is_inner = node > 0 && node < path.size() - 1;
  const Index arrival = path.edge_of_stay(fixes, centre, -1);
  const Index departure = path.edge_of_stay(fixes, centre, 1);
  const double wait = (fixes.times[departure] - fixes.times[arrival]) / path.telling_wait();
  if (wait >= min_stay_evidence) return {arrival, centre, departure, is_inner || wait >= 1};
  const Index fix = is_inner ? centre : std::min<Index>(node, 1) * (fixes.size() - 1);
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

std::vector<Cut> visits_to(const Areas& places, const Fixes& fixes, std::optional<double> min_stay,
                           Checkpoint& checkpoint) {
  std::vector<Cut> visits;
  for (Index k = 0; k < fixes.size(); ++k) {
    checkpoint.spend(50);
    const Index place = places.find(fixes.points[k]);
    if (place < 0) continue;
    if (visits.empty() || visits.back().place != place || visits.back().departure < k - 1) {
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

double extent_of(const Fixes& fixes, Index from, Index first, Index last) {
  double squared = 0;
  for (Index k = first; k <= last; ++k) {
    squared = std::max(squared, (fixes.points[k] - fixes.points[from]).squaredNorm());
  }
  return std::sqrt(squared);
}

/// Joins cuts that have no leg between them.
std::vector<Cut> join_cuts(const Fixes& fixes, const std::vector<Cut>& cuts, double min_leg) {
  const auto rank = [&](const Cut& cut) {
    return std::tuple(cut.place >= 0, cut.is_closed,
                      fixes.times[cut.departure] - fixes.times[cut.arrival]);
  };
  std::vector<Cut> joined{cuts.front()};
  for (const Cut& next : cuts) {
    Cut& last = joined.back();
    const bool has_two_places = last.place >= 0 && next.place >= 0 && last.place != next.place;
    if (last.departure < next.arrival &&
        extent_of(fixes, last.departure, last.departure, next.arrival) > 0 &&
        (has_two_places ||
         extent_of(fixes, last.departure, last.departure, next.arrival) > min_leg)) {
      joined.push_back(next);
      continue;
    }
    const Cut best = rank(next) > rank(last) ? next : last;
    last = {best.place >= 0 && last.place < 0 ? next.arrival : last.arrival, best.centre,
            best.place >= 0 && next.place < 0 ? last.departure
                                              : std::max(last.departure, next.departure),
            best.is_closed, best.place};
  }
  return joined;
}

Cutting legs_between(Index log, const Fixes& fixes, const std::vector<Cut>& cuts, double scale) {
  const auto end_at = [&](const Cut& cut, Index fix) {
    if (cut.place < 0 && fixes.distance(cut.centre, fix) > same_stay_share * scale) {
      return End{fixes.points[fix], fixes.rows[fix]};
    }
    return End{fixes.points[cut.centre], fixes.rows[fix], cut.is_closed, cut.place};
  };
  Cutting found;
  for (Index k = 0; k < size_of(cuts); ++k) {
    const Cut& cut = cuts[k];
    // Where it was during a gap that leads far off is unknown.
    const auto time = [&](Index fix, Index inwards) {
      const bool is_near =
          cut.place >= 0 || fixes.distance(cut.centre, fix) <= same_stay_share * scale;
      return fixes.times[is_near ? fix : fix + inwards];
    };
    if (fixes.has_times) {
      const double start = time(cut.arrival, 1);
      found.halts.push_back({log, fixes.points[cut.centre], start, time(cut.departure, -1)});
    }
    if (k == 0) continue;
    const Index first = cuts[k - 1].departure;
    double length = 0;
    for (Index fix = first; fix < cut.arrival; ++fix) length += fixes.distance(fix, fix + 1);
    const double extent = extent_of(fixes, first, first, cut.arrival);
    found.legs.push_back({log,
                          {end_at(cuts[k - 1], first), end_at(cut, cut.arrival)},
                          length,
                          Shape::of(fixes, first, cut.arrival, extent)});
  }
  return found;
}

Cutting cut_log(Index log, const Fixes& fixes, const Path& path, const std::vector<Pass>& passes,
                const Settings& settings, Checkpoint& checkpoint) {
  if (path.size() == 0) {
    const Cut whole{0, fixes.size() / 2, fixes.size() - 1};
    return legs_between(log, fixes, {whole}, settings.scale > 0 ? settings.scale : HUGE_VAL);
  }
  std::vector<Cut> cuts;
  if (settings.places) cuts = visits_to(*settings.places, fixes, settings.min_stay, checkpoint);
  for (const Index node : choose_cuts(fixes, path, passes)) {
    if (settings.places && !(settings.min_stay && path.nodes[node].wait > 0)) continue;
    // A long stay is not walked again for each of its nodes.
    if (!settings.places && !cuts.empty() && path.nodes[node].fix <= cuts.back().departure)
      continue;
    cuts.push_back(cut_at(fixes, path, node));
    checkpoint.spend(10 * (cuts.back().departure - cuts.back().arrival));
  }
  std::sort(cuts.begin(), cuts.end(), [](const Cut& a, const Cut& b) {
    return std::pair(a.centre, a.place) < std::pair(b.centre, b.place);
  });
  cuts.insert(cuts.begin(), cut_at(fixes, path, 0));
  cuts.push_back(cut_at(fixes, path, path.size() - 1));
  cuts = join_cuts(fixes, cuts,
                   std::max(min_leg_share * path.scale, min_leg_radii * settings.place_radius));
  if (cuts.size() == 2) {
    cuts[0].is_closed = cuts[0].is_closed || is_slow_at_end(fixes, path, 1);
    cuts[1].is_closed = cuts[1].is_closed || is_slow_at_end(fixes, path, -1);
  }
  return legs_between(log, fixes, cuts, path.scale);
}

}  // namespace

Cutting cut_logs(const Logs& logs, const Scales& scales, const Settings& settings,
                 const Execution& execution) {
  std::vector<Path> paths(logs.size());
  std::vector<std::vector<Point<3>>> proposed(logs.size());
  logs.each("finding stays", 100, execution, [&](Index log, const Fixes& fixes, auto& checkpoint) {
    const double own = scales.logs[log];
    if (own == 0) return;
    const double scale = own * std::pow(std::max(scales.fleet / own, 1.0), 1 - own_scale_weight);
    paths[log] = Path::of(fixes, scale, settings.min_stay, checkpoint);
    for (const Index node : propose_cuts(fixes, paths[log])) {
      proposed[log].push_back(fixes.points[paths[log].nodes[node].fix]);
    }
  });

  std::vector<std::vector<Pass>> passes(logs.size());
  if (!settings.places && scales.fleet > 0) {
    std::vector<Point<3>> points;
    for (const auto& own : proposed) points.insert(points.end(), own.begin(), own.end());
    Peaks spots;
    run_serially("finding places", execution, [&](Checkpoint& checkpoint) {
      spots = find_peaks(points, spot_radius * scales.fleet, checkpoint);
    });
    passes = count_votes(logs, paths, spots.centres, spot_radius * scales.fleet, execution);
  }

  std::vector<Cutting> each(logs.size());
  logs.each("cutting logs", 50, execution, [&](Index log, const Fixes& fixes, auto& checkpoint) {
    each[log] =
        cut_log(log, fixes, std::exchange(paths[log], {}), passes[log], settings, checkpoint);
  });
  Cutting all;
  Index count = 0;
  for (const Cutting& own : each) count += size_of(own.legs);
  all.legs.reserve(count);
  for (Cutting& own : each) {
    all.legs.insert(all.legs.end(), own.legs.begin(), own.legs.end());
    all.halts.insert(all.halts.end(), own.halts.begin(), own.halts.end());
    own = {};
  }
  return all;
}

}  // namespace trajkit::legs
