#include "routes/deviations/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trajkit::deviations {
namespace {

using Reason = Deviation::Reason;

// A fix is off its route beyond the first number of spreads, and odd beyond the second.
constexpr double off_spreads = 2;
constexpr double odd_spreads = 4;
// No spread is under this share of the typical one.
constexpr double min_typical_share = 1;
// The spread of a route of n legs is taken to be 1 + this / n times what they show.
constexpr double doubt_legs = 3;
// Beyond 1, a score grows with this power of the offset from the route, and with the rest of the
// power of that from all traffic. So a detour by a road that others take is less odd.
constexpr double route_power = 0.5;
// The most that a leg scores for starting or ending elsewhere, as on a trip to the depot; for
// having no route, and no part that others have driven; and for being slow.
constexpr double max_open_score = 1.5;
constexpr double max_undriven_score = 1.5;
constexpr double max_slow_score = 2;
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
constexpr double min_followed_share = 0.2;
constexpr Index max_candidates = 4;
// A leg is compared with the traffic at about so many points.
constexpr Index traffic_probes = 48;

/// As it is up to 1, and from there it rises towards `most`.
double saturated(double score, double most) {
  return score <= 1 ? score : most - ((most - 1) / score);
}

/// The fixes from `first` to `last`, both included, that are off a route.
struct Stretch {
  Index first = 0, last = 0;
  double score = -1;
};

/// The run of fixes with the highest `score_of(fix)`, among those for which `is_off(fix)` holds.
template <class IsOff, class Score>
Stretch oddest_stretch(Index size, IsOff is_off, Score score_of) {
  Stretch oddest;
  for (Index k = 0; k < size; ++k) {
    if (!is_off(k)) continue;
    Stretch run{k, k, 0};
    for (; k < size && is_off(k); ++k) run = {run.first, k, std::max(run.score, score_of(k))};
    if (run.first == 0 || run.last == size - 1) run.score = saturated(run.score, max_open_score);
    if (run.score > oddest.score) oddest = run;
  }
  return oddest;
}

/// One fix that leaps aside is a fault of the receiver, so none counts as more than a usual step
/// farther off than its neighbours.
std::vector<double> without_spikes(const Track& track, const std::vector<double>& offsets) {
  std::vector<double> steps(track.size());
  for (Index k = 0; k < track.size(); ++k) steps[k] = track.step(k);
  const double usual = quantile(steps, 0.75);
  std::vector<double> limited = offsets;
  for (Index k = 0; k < track.size(); ++k) {
    const double before = k > 0 ? offsets[k - 1] : 0;
    const double after = k + 1 < track.size() ? offsets[k + 1] : 0;
    limited[k] = std::min(offsets[k], std::max(before, after) + usual);
  }
  return limited;
}

/// Notes where the stretch lies if it is odd, and returns the farthest fix: of it, or else of all.
Index report(const Track& track, const std::vector<double>& offsets, Stretch stretch,
             Deviation& found) {
  if (stretch.score < 1) stretch = {0, track.size() - 1};
  const auto begin = offsets.begin();
  const Index farthest = std::max_element(begin + stretch.first, begin + stretch.last + 1) - begin;
  found.offset = offsets[farthest];
  found.farthest = track.rows[farthest];
  if (stretch.first > 0) found.left = track.rows[stretch.first - 1];
  if (stretch.last + 1 < track.size()) found.back = track.rows[stretch.last + 1];
  return farthest;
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
      traffic_(profiles, are_learned),
      routes_(profiles.routes.rows()),
      middles_({}) {
  parallel_each("indexing routes", size_of(routes_), 1e4, execution, [&](Index k, Checkpoint&) {
    const MatrixView stations = stations_of(profiles, k);
    const double legs = profiles.routes(k, legs_column);
    if (stations.rows() == 0 || legs < (are_learned ? 2 : 1)) return;
    Vector own = stations.col(spread_column);
    const double least = std::max(quantile(own, 0.5), min_typical_share * spread_);
    std::vector<Point<3>> points(stations.rows());
    std::vector<double> spreads(stations.rows());
    for (Index i = 0; i < stations.rows(); ++i) {
      points[i] = stations.row(i).head<3>();
      spreads[i] = std::max(stations(i, spread_column), least) * (1 + (doubt_legs / legs));
    }
    routes_[k] = {CentreLine(std::move(points)), std::move(spreads)};
  });
  std::vector<Point<3>> middles;
  for (Index k = 0; k < size_of(routes_); ++k) {
    if (!routes_[k]) continue;
    const auto& stations = routes_[k]->line.stations();
    middles.emplace_back((stations.front() + stations.back()) / 2);
    by_middle_.push_back(k);
  }
  BoxTree::arrange(middles, by_middle_);
  middles_ = BoxTree(middles);
}

Deviation Comparison::of(const Track& track, Index label) const {
  if (label < 0 || !routes_[label]) label = route_between_ends(track);
  return label < 0 ? against_traffic(track) : against_route(track, label);
}

Index Comparison::route_between_ends(const Track& track) const {
  const double reach = same_end_share * profiles_.scale;
  std::vector<std::pair<double, Index>> candidates;
  middles_.search((track.points.front() + track.points.back()) / 2, reach * reach, [&](Index item) {
    const Index k = by_middle_[item];
    const auto& stations = routes_[k]->line.stations();
    if ((stations.front() - track.points.front()).norm() <= reach &&
        (stations.back() - track.points.back()).norm() <= reach) {
      candidates.emplace_back(-profiles_.routes(k, legs_column), k);
    }
  });
  std::sort(candidates.begin(), candidates.end());
  candidates.resize(std::min(size_of(candidates), max_candidates));
  std::pair<double, Index> best{min_followed_share, -1};
  for (const auto& [legs, k] : candidates) {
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
  const std::vector<double> limited = without_spikes(track, offsets);
  const auto spread_at = [&](Index k) { return route.spreads[feet[k].station()]; };
  const auto is_off = [&](Index k) { return offsets[k] > off_spreads * spread_at(k); };
  const auto score_of = [&](Index k) {
    const double odd = odd_spreads * spread_at(k);
    const double score = limited[k] / odd;
    if (score <= 1) return score;
    const double apart = traffic_.distance(track.points[k], track.headings[k]) / odd;
    return std::pow(score, route_power) * std::pow(std::clamp(apart, 1.0, score), 1 - route_power);
  };
  const Stretch stretch = oddest_stretch(track.size(), is_off, score_of);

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
  found.spreads = 1 / spread_at(report(track, offsets, stretch, found));
  found.spreads *= found.offset;
  if (found.left >= 0 && found.back >= 0) {
    const Index left = stretch.first - 1;
    const Index back = stretch.last + 1;
    found.extra_length = track.along[back] - track.along[left] -
                         std::abs(line.along(feet[back]) - line.along(feet[left]));
  }
  if (against > 0) consider(against / (wrong_way_share * track.length()), Reason::wrong_way, found);

  const auto [taken, usual] =
      timing_of(track, feet, stations_of(profiles_, label), profiles_.scale);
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
  double driven = 0;
  double against = 0;
  for (Index k = 0; k < probes.size(); ++k) {
    const double ahead = traffic_.distance(probes.points[k], probes.headings[k]);
    offsets[k] =
        std::min(ahead, ahead > 0 ? traffic_.distance(probes.points[k], -probes.headings[k]) : 0);
    const double weight = (probes.step(k) + (k + 1 < probes.size() ? probes.step(k + 1) : 0)) / 2;
    if (ahead <= off_spreads * spread_) {
      driven += weight;
    } else if (offsets[k] == 0) {
      against += weight;
    }
  }
  found.driven = std::min(1.0, driven / probes.length());
  found.score = max_undriven_score * (1 - found.driven);
  consider(against / (wrong_way_share * probes.length()), Reason::wrong_way, found);
  if (std::isinf(*std::max_element(offsets.begin(), offsets.end()))) return found;
  const std::vector<double> limited = without_spikes(probes, offsets);
  const Stretch stretch = oddest_stretch(
      probes.size(), [&](Index k) { return offsets[k] > off_spreads * spread_; },
      [&](Index k) { return limited[k] / (odd_spreads * spread_); });
  consider(stretch.score, Reason::no_route, found);
  report(probes, offsets, stretch, found);
  found.spreads = found.offset / spread_;
  return found;
}

}  // namespace trajkit::deviations
