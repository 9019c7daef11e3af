// The constants were set on made routes with noise, waits and hairpins, and checked on ships and
// taxis against `cbmed` at a fine step.

#include <algorithm>
#include <cmath>
#include <utility>

#include "routes/index/segment.hpp"

namespace trajkit::index {
namespace {

using Place = Polyline::Place;

// The route is cut into pieces of this share of the segment's step, and a piece takes one point at
// most. So the segment may be a quarter longer, as jitter or the outside of a bend makes it.
constexpr double piece_share = 0.8;
// But a whole route that is shorter than this share of the segment has no pass.
constexpr double min_length_share = 0.95;
// Between two points the route may pass over one piece, or any number within these tolerances.
constexpr double wait_tolerances = 2;
// Each of the latter has a small penalty, so that a pass leaves out a wait at its ends. These are
// shares of the squared tolerance or step, for one piece and for all.
constexpr double piece_penalty = 1e-3;
constexpr double max_penalty = 1e-2;
// Two fits are separate passes if the distance between them rises above the tolerance, or above
// both of theirs by these shares of the segment's extent and of the tolerance.
constexpr double separation_extent = 1.0 / 8;
constexpr double separation_tolerance = 1.0 / 3;
// Far from the segment, pieces grow until a fit spans this share of the distance. Otherwise a tiny
// segment with a large tolerance would cut a long edge into any number of them.
constexpr double far_share = 1.0 / 64;
// A piece is at least this share of the route, or rounding would keep it from moving on.
constexpr double min_piece_share = 1e-13;

/// For a wait of so many pieces, to be added to a squared gap.
double wait_penalty(const Segment& segment, double pieces) {
  const double unit = std::min(segment.tolerance(), segment.step());
  return std::min(piece_penalty * pieces, max_penalty) * unit * unit;
}

/// The nearest place on each edge. A pass ends at a vertex that is out of reach.
void add_point_fits(const Segment& segment, const Polyline& route, std::vector<Fit>& fits,
                    Checkpoint& checkpoint) {
  Fit best;
  for (Index edge = 0; edge < route.edges(); ++edge) {
    const Place nearest = route.nearest(segment[0], edge, 0, route.length(edge));
    const double gap = (segment[0] - route.position(nearest)).norm();
    if (gap < best.gap) best = {gap, nearest, nearest};
    const Point<3> end = route.position({edge, route.length(edge)});
    if (edge + 1 == route.edges() || (segment[0] - end).norm() > segment.tolerance()) {
      if (best.gap <= segment.tolerance()) fits.push_back(best);
      best = {};
    }
    checkpoint.spend(10);
  }
}

/// Picks the best fit of each pass from those that end at one piece after another.
class Minima {
 public:
  Minima(const Segment& segment, std::vector<Fit>& fits)
      : segment_(segment),
        fits_(fits),
        separation_(std::max(separation_extent * segment.extent(),
                             separation_tolerance * segment.tolerance())) {}

  /// With an infinite gap where none ends.
  void add(const Fit& fit) {
    if (std::isfinite(best_.gap) && !(fit.gap < best_.gap + separation_)) {
      fits_.push_back(std::exchange(best_, {}));
      peak_ = 0;
    }
    peak_ = std::max(peak_, fit.gap);
    // As within a pass, one piece is passed over for nothing.
    const double penalty = wait_penalty(segment_, std::max(since_best_++ - 1, 0.0));
    const bool is_better = (fit.gap * fit.gap) + penalty < best_.gap * best_.gap;
    if (is_better && (std::isinf(peak_) || fit.gap <= peak_ - separation_)) {
      best_ = fit;
      since_best_ = 0;
    }
  }

 private:
  const Segment& segment_;
  std::vector<Fit>& fits_;
  double separation_;
  double peak_ = INFINITY;
  double since_best_ = 0;  ///< in pieces
  Fit best_;
};

class Matcher {
 public:
  Matcher(const Segment& segment, const Polyline& route, Checkpoint& checkpoint)
      : segment_(segment),
        route_(route),
        checkpoint_(checkpoint),
        piece_(std::max(piece_share * segment.step(), min_piece_share * route.length())),
        wait_gap_((wait_tolerances * segment.tolerance()) + segment.step()),
        rows_(segment.size()) {}

  void run(Minima& minima) {
    for (double from = 0; from <= route_.length();) {
      if (end_ == 0) from = next_start(from);
      if (from > route_.length()) break;
      first_ = route_.place_at(from, first_.edge);
      from += piece_from(first_);
      last_ = route_.place_at(from, first_.edge);
      // Of repeated points, the first begins a piece.
      while (first_.offset == 0 && first_.edge > 0 && route_.length(first_.edge - 1) == 0) {
        --first_.edge;
      }
      minima.add(match_piece());
    }
    minima.add({});
  }

 private:
  /// The segment up to one of its points, matched from `start` on.
  struct Prefix {
    double squares = INFINITY;
    double waits = 0;  ///< in pieces
    Place start;
  };

  /// Those whose last point took the piece before this one, and an earlier piece.
  struct Row {
    Prefix fresh;
    Prefix waiting;

    [[nodiscard]] bool is_alive() const {
      return std::min(fresh.squares, waiting.squares) < INFINITY;
    }
  };

  /// The fresh one wins a tie, since it starts later.
  [[nodiscard]] Prefix better(const Prefix& fresh, const Prefix& waiting) const {
    const auto cost = [&](const Prefix& own) {
      return own.squares + wait_penalty(segment_, own.waits);
    };
    return cost(fresh) <= cost(waiting) ? fresh : waiting;
  }

  [[nodiscard]] double piece_from(Place place) const {
    const double far = far_share * (route_.position(place) - segment_[0]).norm();
    const auto points = static_cast<double>(segment_.size());
    return std::max(piece_, piece_share * std::min(far, route_.length()) / points);
  }

  /// Passes over what is too far from the segment's first point to begin a pass.
  double next_start(double from) {
    for (Index edge = route_.place_at(from, first_.edge).edge; edge < route_.edges(); ++edge) {
      const Point<3> gap = segment_[0] - route_.position({edge, 0});
      const double foot = gap.dot(route_.direction(edge));
      const double aside = (gap - (foot * route_.direction(edge))).squaredNorm();
      const double half = std::sqrt((segment_.max_gap(0) * segment_.max_gap(0)) - aside);
      const double begin = route_.along({edge, 0});
      if (foot - half <= route_.length(edge) && begin + foot + half >= std::max(from, begin)) {
        return std::max(from, begin + std::max(foot - half, 0.0));
      }
      checkpoint_.spend(10);
    }
    return INFINITY;
  }

  /// On the current piece, and its squared distance.
  [[nodiscard]] std::pair<Place, double> nearest(Index i) const {
    std::pair<Place, double> best{first_, INFINITY};
    for (Index edge = first_.edge; edge <= last_.edge; ++edge) {
      const Place place = route_.nearest(segment_[i], edge, edge == first_.edge ? first_.offset : 0,
                                         edge == last_.edge ? last_.offset : route_.length(edge));
      const double square = (segment_[i] - route_.position(place)).squaredNorm();
      if (square < best.second || (square == best.second && i == 0)) best = {place, square};
    }
    return best;
  }

  /// Returns the fit that ends there.
  Fit match_piece() {
    Fit fit;
    const Index top = std::min(end_, segment_.size() - 1);
    Index count = 0;
    end_ = 0;
    for (Index i = top; i >= 0; --i) {
      Row& row = rows_[i];
      if (i > 0 && !row.is_alive() && !rows_[i - 1].is_alive()) continue;
      const auto [place, square] = nearest(i);
      const Prefix before =
          i == 0 ? Prefix{0, 0, place} : better(rows_[i - 1].fresh, rows_[i - 1].waiting);
      ++count;
      // The last chord stands for up to two steps.
      const double wait_gap = wait_gap_ + (i + 2 == segment_.size() ? segment_.step() : 0);
      ++row.waiting.waits;
      row.waiting = square <= wait_gap * wait_gap ? better(row.fresh, row.waiting) : row.fresh;
      row.fresh = {before.squares + (segment_.weight(i) * square), before.waits, before.start};
      if (square > segment_.max_gap(i) * segment_.max_gap(i) ||
          row.fresh.squares > segment_.tolerance() * segment_.tolerance()) {
        row.fresh = {};
      }
      if (i + 1 == segment_.size()) {
        fit = {std::sqrt(row.fresh.squares), row.fresh.start, place};
        row = {};
      }
      if (end_ == 0 && row.is_alive()) end_ = i + 1;
    }
    checkpoint_.spend(top + (5 * count * (last_.edge - first_.edge + 1)));
    return fit;
  }

  const Segment& segment_;
  const Polyline& route_;
  Checkpoint& checkpoint_;
  double piece_;
  double wait_gap_;
  std::vector<Row> rows_;
  Index end_ = 0;  ///< no row from here on has a prefix
  Place first_;    ///< the ends of the current piece
  Place last_;
};

}  // namespace

void add_fits(const Segment& segment, const Polyline& route, std::vector<Fit>& fits,
              Checkpoint& checkpoint) {
  if (segment.size() == 1) return add_point_fits(segment, route, fits, checkpoint);
  if (route.length() < min_length_share * segment.length()) return;
  Minima minima(segment, fits);
  Matcher(segment, route, checkpoint).run(minima);
}

}  // namespace trajkit::index
