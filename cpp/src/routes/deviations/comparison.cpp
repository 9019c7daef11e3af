#include "routes/deviations/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "routes/deviations/stretch.hpp"

namespace trajkit::deviations {
namespace {

using Reason = Deviation::Reason;

// The constants of the scores were varied one at a time, on detours planted in the logs of
// benchmarks/deviations.py and two more bus logs, and set where the average precision is level.

// A fix is off its route beyond this many spreads.
constexpr double off_spreads = 2;
// The unit of the scores is this many spreads, and this share of the scale for a receiver's drift.
constexpr double odd_spreads = 1.5;
constexpr double drift_share = 0.002;
// A swerve is measured over this share of the scale to each side, and has this weight.
constexpr double swerve_share = 0.1;
constexpr double swerve_weight = 0.8;
// No spread is under this share of the typical one.
constexpr double min_typical_share = 0.5;
// Variants of a route widen its spread in places. So it is replaced by its geometric mean with the
// typical one, but keeps at least this share.
constexpr double min_own_share = 0.5;
// The spread of a route of n legs is taken to be 1 + this / n times what they show.
constexpr double doubt_legs = 2;
// A detour by a road that others take is less odd. The score for the offset from the route levels
// off at the first number. It is then multiplied by the distance from all traffic, in the same
// unit, plus the second, to the power of the third.
constexpr double max_driven_score = 3;
constexpr double apart_base = 0.25;
constexpr double apart_power = 0.6;
// That distance counts from this share of the scale on, since a cell's centre is beside its road.
constexpr double road_share = 0.004;
// It is also taken this share of a step to each side of a fix, where another leg may just cross.
constexpr double probe_share = 1.0 / 3;
// The most that a leg scores for having no route and no part that others have driven, and for being
// slow.
constexpr double max_undriven_score = 1.2;
constexpr double max_slow_score = 1.3;
// A leg goes the wrong way if it does so for this share of its length.
constexpr double wrong_way_share = 0.5;
// It is slow if it takes this many times as long as usual, and this many standard deviations more.
constexpr double slow_ratio = 1.5;
constexpr double slow_deviations = 3;
// It is cut short if it has less than this share of its route's length, and misses an end.
constexpr double whole_share = 0.9;
// A leg shares a route's end within this share of the scale.
constexpr double same_end_share = 0.1;
// A leg with no route is compared with one whose ends it shares, if it follows this share of it.
// The busiest so many are tried.
constexpr double min_followed_share = 0.1;
constexpr Index max_candidates = 4;
// Of two legs, each would be compared with itself or with one that may be the odd one.
constexpr double min_evidence_legs = 3;
// A route of fewer legs than this is taken for detours of one with the same ends that has this many
// times as many.
constexpr double min_own_legs = 5;
constexpr double busier_ratio = 5;
// Where no route is known, the score grows with this power of what it would be, and levels off. So
// a vessel that roams does not outrank all legs that have a route and leave it.
constexpr double traffic_power = 0.6;
constexpr double max_traffic_score = 4;
// A leg is compared with the traffic at about so many points.
constexpr Index traffic_probes = 48;

double own_spread(const MatrixView& stations, Index station, double typical) {
  return std::max(stations(station, spread_column), min_typical_share * typical);
}

/// To swerve is odder than to keep to one side. So each offset is blended with how far the fix is
/// from where the leg's own offsets before and after would put it.
std::vector<double> with_swerves(const Track& track, const CentreLine& line,
                                 const std::vector<CentreLine::Foot>& feet,
                                 const std::vector<double>& offsets, double scale) {
  const auto shift = [&](Index k) -> Point<3> {
    return offsets[k] * (track.points[k] - line.point(feet[k])).normalized();
  };
  std::vector<double> sizes = offsets;
  const double reach = swerve_share * scale;
  for (Index k = 0, before = 0, after = 0; k < track.size(); ++k) {
    while (before + 1 < k && track.along[k] - track.along[before + 1] >= reach) ++before;
    while (after + 1 < track.size() && track.along[after] - track.along[k] < reach) ++after;
    const double swerve = (shift(k) - ((shift(before) + shift(after)) / 2)).norm();
    // The limit is for fixes that are on the route beside a detour.
    sizes[k] += swerve_weight * (std::min(swerve, 2 * offsets[k]) - offsets[k]);
  }
  return sizes;
}

/// The largest distance from traffic with the track's heading, at a fix and just beside it.
double gap_around(const Track& track, Index fix, const Traffic& traffic, double most) {
  const Point<3>& point = track.points[fix];
  const Point<3> in = point - track.points[std::max<Index>(fix - 1, 0)];
  const Point<3> out = track.points[std::min(fix + 1, track.size() - 1)] - point;
  return std::max({traffic.distance(point - (probe_share * in), in, most),
                   traffic.distance(point, track.headings[fix], most),
                   traffic.distance(point + (probe_share * out), out, most)});
}

double wrong_way_score(double length_against, const Track& track) {
  return length_against > 0 ? length_against / (wrong_way_share * track.length()) : 0;
}

void consider(double score, Reason reason, Deviation& found) {
  if (score <= found.score) return;
  found.score = score;
  if (score >= 1) found.reason = reason;
}

}  // namespace

Comparison::Comparison(const RouteProfiles& profiles, bool are_learned, const Execution& execution)
    : profiles_(profiles),
      spread_(typical_spread(profiles)),
      margin_(std::max(road_share * profiles.scale, usual_gap(profiles))),
      traffic_(profiles, are_learned),
      routes_(profiles.routes.rows()),
      middles_({}) {
  parallel_each("indexing routes", size_of(routes_), 1e4, execution, [&](Index k, Checkpoint&) {
    const MatrixView stations = stations_of(profiles, k);
    const double legs = profiles.routes(k, legs_column);
    if (stations.rows() == 0 || legs < (are_learned ? min_evidence_legs : 1)) return;
    std::vector<Point<3>> points(stations.rows());
    std::vector<double> spreads(stations.rows());
    for (Index i = 0; i < stations.rows(); ++i) {
      points[i] = stations.row(i).head<3>();
      const double own = own_spread(stations, i, spread_);
      spreads[i] =
          std::max(std::sqrt(own * spread_), min_own_share * own) * (1 + (doubt_legs / legs));
    }
    routes_[k] = std::make_unique<Route>(Route{CentreLine(std::move(points)), std::move(spreads)});
  });
  std::vector<Point<3>> middles;
  for (Index k = 0; k < size_of(routes_); ++k) {
    if (!routes_[k]) continue;
    const auto& stations = routes_[k]->line.stations();
    middles.emplace_back((stations.front() + stations.back()) / 2);
    by_middle_.push_back(k);
  }
  middles_ = BoxTree(middles);
}

Deviation Comparison::of(const Track& track, Index label) const {
  const double legs = label < 0 ? 0 : profiles_.routes(label, legs_column);
  const bool is_evidence = label >= 0 && routes_[label];
  if (legs < min_own_legs) {
    const Index other =
        route_between_ends(track, is_evidence || legs > 1 ? busier_ratio * legs : 0);
    if (other >= 0) return against_route(track, other);
  }
  if (is_evidence) return against_route(track, label);
  Deviation found = against_traffic(track);
  if (legs > 1 && found.reason == Reason::no_route) {
    found.reason = found.score >= 1 ? Reason::detour : Reason::none;
  }
  return found;
}

bool Comparison::is_remote(const Point<3>& point) const {
  const double reach = std::max(off_spreads * spread_, margin_);
  return traffic_.distance(point, Point<3>::Zero(), 2 * reach) > reach;
}

Index Comparison::route_between_ends(const Track& track, double min_legs) const {
  const double reach = same_end_share * profiles_.scale;
  std::vector<std::pair<double, Index>> candidates;
  middles_.search((track.points.front() + track.points.back()) / 2, reach * reach, [&](Index item) {
    const Index k = by_middle_[item];
    const auto& stations = routes_[k]->line.stations();
    if (profiles_.routes(k, legs_column) >= min_legs &&
        (stations.front() - track.points.front()).norm() <= reach &&
        (stations.back() - track.points.back()).norm() <= reach) {
      candidates.emplace_back(-profiles_.routes(k, legs_column), k);
    }
  });
  std::sort(candidates.begin(), candidates.end());
  candidates.resize(std::min(size_of(candidates), max_candidates));
  std::pair<double, Index> best{min_followed_share, -1};
  for (const auto& [minus_legs, k] : candidates) {
    const double best_legs = best.second < 0 ? 0 : profiles_.routes(best.second, legs_column);
    if (best_legs >= busier_ratio * -minus_legs) break;
    const auto& [line, spreads] = *routes_[k];
    const auto feet = line.locate(track, same_road_share * profiles_.scale);
    double followed = 0;
    for (Index i = 0; i < track.size(); ++i) {
      if (feet[i].offset <= off_spreads * spreads[feet[i].station()]) followed += track.step(i);
    }
    if (followed > best.first * line.length()) best = {followed / line.length(), k};
  }
  return best.second;
}

Deviation Comparison::against_route(const Track& track, Index label) const {
  const Route& route = *routes_[label];
  const CentreLine& line = route.line;
  const auto feet = line.locate(track, same_road_share * profiles_.scale);
  std::vector<double> offsets(track.size());
  for (Index k = 0; k < track.size(); ++k) offsets[k] = feet[k].offset;
  const std::vector<double> limited = without_spikes(track, offsets, profiles_.scale);
  const std::vector<double> sizes = with_swerves(track, line, feet, limited, profiles_.scale);
  const auto spread_at = [&](Index k) { return route.spreads[feet[k].station()]; };
  const auto is_off = [&](Index k) { return offsets[k] > off_spreads * spread_at(k); };
  const auto score_of = [&](Index k) {
    const double odd = (odd_spreads * spread_at(k)) + (drift_share * profiles_.scale);
    const double score = sizes[k] / odd;
    const double gap = is_off(k) ? gap_around(track, k, traffic_, limited[k]) : 0;
    const double apart = std::max(gap - margin_, 0.0) / odd;
    // The line ends where a typical leg does, and others may go on.
    if (line.is_end(feet[k])) return saturated(apart, max_open_score);
    return saturated(score, max_driven_score) *
           std::pow((apart + apart_base) / (1 + apart_base), apart_power);
  };
  const Stretch stretch =
      oddest_stretch(track, offsets, profiles_.scale, is_off, [&](Index first, Index last) {
        double score = 0;
        for (Index k = first; k <= last; ++k) score = std::max(score, score_of(k));
        return score;
      });

  Deviation found{0, Reason::none, label};
  const double end_gap = std::max((track.points.front() - line.stations().front()).norm(),
                                  (track.points.back() - line.stations().back()).norm());
  if (track.length() < whole_share * line.length() &&
      end_gap > (1 - whole_share) / 2 * line.length()) {
    found.reason = Reason::cut_short;
  }
  double against = 0;
  for (Index k = 0; k < track.size(); ++k) {
    if (is_off(k)) continue;
    consider(score_of(k), Reason::detour, found);
    if (feet[k].is_against) against += track.step(k);
  }
  consider(stretch.score, Reason::detour, found);
  const Index farthest = report(track, offsets, stretch, found);
  const MatrixView stations = stations_of(profiles_, label);
  found.spreads = found.offset / own_spread(stations, feet[farthest].station(), spread_);
  if (found.left >= 0 && found.back >= 0) {
    const Index left = stretch.first - 1;
    const Index back = stretch.last + 1;
    const double length = track.along[back] - track.along[left];
    const double ahead = line.along(feet[back]) - line.along(feet[left]);
    // On a ring, a leg that is back near the end may seem to be at the start.
    const double across = (line.point(feet[back]) - line.point(feet[left])).norm();
    found.extra_length = length - (ahead < -length ? across : ahead);
  }
  consider(wrong_way_score(against, track), Reason::wrong_way, found);

  const auto [taken, usual] = timing_of(track, feet, stations, profiles_.scale);
  if (taken > 0 && usual > 0) {
    found.delay = taken - usual;
    // A wait weighs no more in a leg that is cut short than in a whole one.
    const double share = std::min(1.0, track.length() / line.length());
    const double slow =
        std::max(std::log(slow_ratio), slow_deviations * profiles_.routes(label, duration_column));
    consider(saturated(std::log1p(share * found.delay / usual) / slow, max_slow_score),
             Reason::slow, found);
  }
  return found;
}

Deviation Comparison::against_traffic(const Track& track) const {
  Deviation found;
  if (traffic_.is_empty() || track.size() < 2) return found;
  const Track probes = track.thinned(traffic_probes);
  std::vector<double> offsets(probes.size());
  // The length that each probe stands for, if no other leg has come near it in either direction.
  std::vector<double> undriven(probes.size());
  double driven = 0;
  double against = 0;
  const double reach = off_spreads * spread_;
  const double near = std::max(reach, margin_);
  // A search for a heading that is rare would otherwise go through all cells.
  const double horizon = near + profiles_.scale;
  for (Index k = 0; k < probes.size(); ++k) {
    const double weight = (probes.step(k) + (k + 1 < probes.size() ? probes.step(k + 1) : 0)) / 2;
    const Point<3>& point = probes.points[k];
    offsets[k] = traffic_.distance(point, probes.headings[k], horizon);
    if (offsets[k] <= reach) {
      driven += weight;
      continue;
    }
    offsets[k] = traffic_.distance(point, -probes.headings[k], offsets[k]);
    if (offsets[k] <= reach) against += weight;
    if (offsets[k] > near) undriven[k] = weight;
    if (offsets[k] < horizon) continue;
    offsets[k] = std::max(horizon, traffic_.distance(point, Point<3>::Zero(), HUGE_VAL));
  }
  found.driven = std::min(1.0, driven / probes.length());
  found.score =
      max_undriven_score * std::accumulate(undriven.begin(), undriven.end(), 0.0) / probes.length();
  consider(wrong_way_score(against, probes), Reason::wrong_way, found);
  const std::vector<double> limited = without_spikes(probes, offsets, profiles_.scale);
  const auto is_off = [&](Index k) { return offsets[k] > near; };
  const Stretch stretch =
      oddest_stretch(probes, offsets, profiles_.scale, is_off, [&](Index first, Index last) {
        const double far = *std::max_element(limited.begin() + first, limited.begin() + last + 1);
        const double length =
            std::accumulate(undriven.begin() + first, undriven.begin() + last + 1, 0.0);
        const double size = std::sqrt(std::max(far - margin_, 0.0) * length);
        return saturated(std::pow(size / near, traffic_power), max_traffic_score);
      });
  consider(stretch.score, Reason::no_route, found);
  report(probes, offsets, stretch, found);
  found.spreads = found.offset / spread_;
  return found;
}

}  // namespace trajkit::deviations
