#include "routes/legs/matcher.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace trajkit::legs {
namespace {

// The odds that an unfinished leg is on a route are the route's legs. These are the falls in their
// logarithm. For each tolerance of mean offset:
constexpr double offset_cost = 8;
// For each tolerance that its last fix lies off the line:
constexpr double end_cost = 1;
// For each tenth of the scale between its start and the line's:
constexpr double start_cost = 1;
// Those two distances count up to this.
constexpr double max_misfit = 3;
// At least this share of it lies on the line, which is at least this share as long.
constexpr double min_seen_share = 0.4;
constexpr double min_line_share = 0.8;
// Any other route, or none, has these odds.
constexpr double other_odds = 0.03;

Line line_of(const Leg& leg) { return {{{0}}, &leg, {}}; }

}  // namespace

Matcher::Matcher(const std::vector<KnownRoute>& routes, const std::vector<KnownRoad>& roads) {
  for (const auto& [route, width, typical] : roads) {
    by_ends_[{typical.ends[0].place, typical.ends[1].place}].push_back(size_of(lines_));
    lines_.push_back({{{}, 0, width}, &typical, {}, routes[route].legs});
    routes_.push_back(route);
    index_.add(*typical.shape);
  }
}

Index Matcher::route_of_whole(const Line& line, const Settings& settings,
                              LineIndex::Hits& hits) const {
  const auto& [from, to] = line.typical->ends;
  const auto same = by_ends_.find({from.place, to.place});
  if (same != by_ends_.end() && from.place >= 0 && to.place >= 0) {
    std::pair<double, Index> nearest{max_road_separation, -1};
    for (const Index k : same->second) {
      nearest = std::min(nearest, {separation(*line.typical->shape, *lines_[k].typical->shape), k});
    }
    if (nearest.second >= 0) return routes_[nearest.second];
  }
  std::pair<double, Index> best{0, 0};
  for (const Index k : lines_like(line, index_, hits)) {
    best = std::max(best, {variant_fit(line, lines_[k], settings), -k});
  }
  return best.first > 0 ? routes_[-best.second] : -1;
}

IndexList Matcher::assign(std::vector<Leg>& legs, const Settings& settings,
                          const Execution& execution) const {
  IndexList labels(legs.size(), -1);
  // The legs as they were cut, if that may have been short.
  std::vector<std::optional<Leg>> pieces(legs.size());
  parallel_ranges("assigning legs", size_of(legs), 5000, execution,
                  [&](Index begin, Index end, Checkpoint&) {
                    LineIndex::Hits hits;
                    for (Index i = begin; i < end; ++i) {
                      for (End& own : legs[i].ends) {
                        if (own.place < 0) own.place = settings.places.find(own.position);
                      }
                      if (!legs[i].is_closed()) pieces[i] = legs[i];
                      for (End& own : legs[i].ends) own.is_closed = own.is_closed || own.place >= 0;
                      labels[i] = route_of_whole(line_of(legs[i]), settings, hits);
                    }
                  });

  std::set<std::pair<Index, Index>> taken;
  std::set<Shuttle> shuttles;
  for (Index i = 0; i < size_of(legs); ++i) {
    taken.emplace(legs[i].log, labels[i]);
    if (legs[i].is_closed()) shuttles.insert(shuttle_of(legs[i].log, legs[i]));
  }
  parallel_ranges(
      "assigning legs", size_of(legs), 1000, execution, [&](Index begin, Index end, Checkpoint&) {
        LineIndex::Hits hits;
        for (Index i = begin; i < end; ++i) {
          if (labels[i] >= 0 || !pieces[i]) continue;
          const Line piece = line_of(*pieces[i]);
          std::map<Index, double> odds;
          std::set<Index> own_routes;
          for (const Index k : lines_under(piece, index_, hits)) {
            const double own = piece_odds(piece, lines_[k], lines_[k].legs(), settings.scale);
            if (shuttles.count(shuttle_of(legs[i].log, *lines_[k].typical)) > 0)
              own_routes.insert(routes_[k]);
            if (own > 0) odds[routes_[k]] = std::max(odds[routes_[k]], own);
          }
          const auto has_taken = [&](Index route) {
            return taken.count({legs[i].log, route}) + own_routes.count(route) > 0;
          };
          labels[i] = choose_line(odds, has_taken, settings).line;
          if (labels[i] >= 0) legs[i] = *pieces[i];
        }
      });
  return labels;
}

std::map<Index, double> Matcher::chances(const Leg& leg, const Settings& settings,
                                         LineIndex::Hits& hits) const {
  const Line seen = line_of(leg);
  std::map<Index, double> odds;
  for (const Index k : lines_under(seen, index_, hits)) {
    const Line& line = lines_[k];
    if (line.length() < min_line_share * seen.length()) continue;
    const Overlay overlay = overlay_of(seen, line, settings.scale);
    const auto [share, offset] = overlay.overlap(min_seen_share);
    if (share == 0) continue;
    const double start = (leg.ends[0].position - line.typical->ends[0].position).norm();
    const double cost = (offset_cost * offset) +
                        (end_cost * std::min<double>(overlay.end_offset(1), max_misfit)) +
                        (start_cost * std::min<double>(10 * start / settings.scale, max_misfit));
    odds[routes_[k]] = std::max(odds[routes_[k]], line.legs() * std::exp(-cost));
  }
  double total = other_odds;
  for (const auto& [route, own] : odds) total += own;
  for (auto& [route, own] : odds) own /= total;
  return odds;
}

}  // namespace trajkit::legs
