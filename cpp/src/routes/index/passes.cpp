#include <algorithm>
#include <tuple>
#include <utility>

#include "routes/index/searches.hpp"

namespace trajkit::index {
namespace {

constexpr std::size_t fetched_ahead = 4;
constexpr Index fetched_numbers = 256;
// Edges follow the Earth to within this share of the tolerance, and these metres.
constexpr double sag_share = 0.01;
constexpr double max_sag = 1;

/// In the order driven. Of two that share over half of the shorter, the better stays.
std::vector<Fit> distinct(std::vector<Fit> fits, const Polyline& route) {
  std::sort(fits.begin(), fits.end(), [&](const Fit& a, const Fit& b) {
    return std::tuple(route.along(a.start), a.reversed, route.along(a.end)) <
           std::tuple(route.along(b.start), b.reversed, route.along(b.end));
  });
  const auto length = [&](const Fit& from, const Fit& to) {
    return route.along(to.end) - route.along(from.start);
  };
  std::vector<Fit> kept;
  for (const Fit& fit : fits) {
    if (kept.empty() || 2 * length(fit, kept.back()) <=
                            std::min(length(fit, fit), length(kept.back(), kept.back()))) {
      kept.push_back(fit);
    } else if (fit.gap < kept.back().gap) {
      kept.back() = fit;
    }
  }
  return kept;
}

}  // namespace

std::vector<Pass> find_passes(const SearchContext& context, const MatrixView& segment,
                              double tolerance, Checkpoint& checkpoint) {
  const Contents& contents = context.contents;
  Polyline line(contents.frame(), std::min(sag_share * tolerance, max_sag));
  Matrix scratch;
  std::vector<Segment> directions;
  std::vector<Index> candidates;
  const auto add_direction = [&](const MatrixView& points) {
    line.assign(context.converter(points, scratch), nullptr, checkpoint);
    directions.emplace_back(line, tolerance, checkpoint);
    const std::vector<Index> own = search_near(contents, directions.back(), checkpoint);
    candidates.insert(candidates.end(), own.begin(), own.end());
  };
  add_direction(segment);
  if (context.measure.either_direction && directions[0].size() > 1) {
    const Matrix reversed = segment.colwise().reverse();
    add_direction({reversed.data(), reversed.rows(), reversed.cols()});
    std::sort(candidates.begin(), candidates.end());
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  }

  const Polylines& routes = contents.as_given();
  std::vector<Pass> passes;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const auto coming = [&](std::size_t by) {
      return candidates[std::min(i + by, candidates.size() - 1)];
    };
    routes.offsets.prefetch(coming(2 * fetched_ahead), 2);
    const Range next = routes.rows(coming(fetched_ahead));
    routes.points.prefetch(next.begin * routes.dimensions,
                           std::min(next.count * routes.dimensions, fetched_numbers));
    const Range rows = routes.rows(candidates[i]);
    const MatrixView points = context.converter(routes.points_at(rows), scratch);
    checkpoint.spend(20 * rows.count);
    const auto may_pass = [&](const Segment& own) {
      return own.may_pass(points, contents.frame());
    };
    if (std::none_of(directions.begin(), directions.end(), may_pass)) continue;
    line.assign(points, routes.times_at(rows), checkpoint);
    std::vector<Fit> fits;
    for (const Segment& own : directions) {
      const std::size_t before = fits.size();
      add_fits(own, line, fits, checkpoint);
      for (std::size_t k = before; k < fits.size(); ++k)
        fits[k].reversed = &own != directions.data();
    }
    for (const Fit& fit : distinct(std::move(fits), line)) {
      passes.push_back({0, candidates[i], std::min(fit.gap, tolerance), line.along(fit.start),
                        line.along(fit.end), line.time(fit.start), line.time(fit.end),
                        fit.reversed});
      context.add_result_bytes(sizeof(Pass));
    }
  }
  return passes;
}

}  // namespace trajkit::index
