// The continuous Frechet distance, on the free-space diagram of Alt and Godau.
//
// Cell (i, j) pairs segment i of the line with segment j of the bundle, and each of its edges pairs
// a vertex with a segment. Two bounds often meet: the discrete distance, and the least bottleneck
// of a monotone path through the cells. Between them the diagram is tested at a radius. A test that
// fails also gives the next radius at which any edge opens, so the search ends on a critical value.
// All distances are squared until the end.

#include "routes/measures/kernels/lanes.hpp"

namespace trajkit::kernels {
namespace {

/// A vertex beside a segment, on which places run from 0 to 1.
struct Projection {
  Doubles foot, height;
};

template <int D>
struct Segment {
  using Point = Lanes<(3 * D) + 1>;
  Point from, to;
  Doubles squared, inverse;

  /// The channels' own segments are not used, since they point the wrong way in a reversed route.
  template <class Side>
  Segment(const Side& side, Index i)
      : from(Point::of(side, i)),
        to(Point::of(side, min(i + 1, side.size - 1))),
        squared(squared_distance<D>(from, to)),
        inverse(choose(squared > 1e-290, 1 / squared, Doubles{})) {}

  [[nodiscard]] Projection project(const Point& vertex) const {
    Doubles dot{}, height{};
    for (int d = 0; d < D; ++d) dot += (vertex.at[d] - from.at[d]) * (to.at[d] - from.at[d]);
    const Doubles foot = dot * inverse;
    for (int d = 0; d < D; ++d) {
      const Doubles across = (vertex.at[d] - from.at[d]) - (foot * (to.at[d] - from.at[d]));
      height += across * across;
    }
    return {foot, height};
  }

  /// From the vertex to that place, or to the nearer end if it lies beyond.
  [[nodiscard]] Doubles gap(Projection vertex, Doubles place) const {
    const Doubles along = min(max(place, Doubles{}), all(1)) - vertex.foot;
    return vertex.height + (squared * along * along);
  }
  [[nodiscard]] Doubles gap(Projection vertex) const { return gap(vertex, vertex.foot); }

  /// The least radius at which one place is near both of two vertices that run against the segment.
  [[nodiscard]] Doubles shared_gap(Projection earlier, Projection later) const {
    const Doubles shift = (earlier.height - later.height) * inverse / (earlier.foot - later.foot);
    const Doubles bisector = 0.5 * (earlier.foot + later.foot + shift);
    const Doubles place = min(max(bisector, later.foot), earlier.foot);
    return max(gap(earlier, place), gap(later, place));
  }
};

struct Bounds {
  Doubles lower, upper;
};

template <int D>
Bounds first_bounds(const Comparison& job) {
  const Bounds none{all(infinity), all(infinity)};
  for (Index j = 0; j < job.bundle.size; ++j) store(cell_at<Bounds>(job, j), none);
  const Doubles start =
      squared_distance<D>(Segment<D>(job.line, 0).from, Segment<D>(job.bundle, 0).from);
  store(cell_at<Bounds>(job, 0), Bounds{start, start});
  in_strips<1>(job, [&](auto, Index i) {
    const Segment<D> p(job.line, i);
    Bounds left = none;
    Doubles diagonal = none.upper;
    for (Index j = 0; j < job.bundle.size; ++j) {
      const Segment<D> q(job.bundle, j);
      const auto up = load<Bounds>(cell_at<Bounds>(job, j));
      left = {
          min(max(up.lower, q.gap(q.project(p.from))), max(left.lower, p.gap(p.project(q.from)))),
          max(squared_distance<D>(p.from, q.from), min(min(diagonal, up.upper), left.upper))};
      diagonal = up.upper;
      store(cell_at<Bounds>(job, j), left);
    }
  });
  Bounds found = none;
  for (Index lane = 0; lane < double_lanes; ++lane) {
    const auto last = load<Bounds>(cell_at<Bounds>(job, job.bundle.sizes[lane] - 1));
    found.lower[lane] = last.lower[lane];
    found.upper[lane] = last.upper[lane];
  }
  return found;
}

/// The first place of an edge that a path can reach, or infinity, and the vertex that sets it.
struct Edge {
  Doubles first;
  Projection vertex;

  [[nodiscard]] Flags is_reached() const { return first < infinity; }
};

/// Whether a path leads through the diagram at a radius.
template <int D>
struct Decision {
  Doubles radius;
  Flags passes{};
  /// No further edge is reached at a radius below this.
  Doubles next_radius = all(infinity);

  /// The edge by which a path leaves a cell. From the side it can reach all that is free of it.
  /// From the opposite edge it cannot go back along the segment.
  Edge leave(const Segment<D>& segment, Projection vertex, const Edge& opposite, Flags from_side,
             Flags exists) {
    const Flags only_opposite = opposite.is_reached() & ~from_side;
    Doubles needed = segment.gap(vertex);
    if (const Flags against = only_opposite & (opposite.vertex.foot > vertex.foot);
        lane_bits(against) != 0) {
      needed = choose(against, max(needed, segment.shared_gap(opposite.vertex, vertex)), needed);
    }
    needed = choose(exists & (from_side | only_opposite), needed, all(infinity));
    const Flags opens = needed <= radius;
    next_radius = min(next_radius, choose(opens, all(infinity), needed));
    const Doubles first =
        vertex.foot - sqrt(max(radius - vertex.height, Doubles{}) * segment.inverse);
    const Flags stays = only_opposite & (opposite.first > first);
    return {choose(opens, choose(stays, opposite.first, first), all(infinity)),
            {choose(stays, opposite.vertex.foot, vertex.foot),
             choose(stays, opposite.vertex.height, vertex.height)}};
  }

  /// The first points are within the radius in the lanes that `start`.
  void run(const Comparison& job, Flags start) {
    const Edge closed{all(infinity), {}}, corner{choose(start, Doubles{}, all(infinity)), {}};
    for (Index j = 0; j < job.bundle.size; ++j)
      store(cell_at<Edge>(job, j), j == 0 ? corner : closed);
    const Doubles last = as_doubles(job.bundle.sizes) - 1;
    in_strips<1>(job, [&](auto, Index i) {
      const Segment<D> p(job.line, i);
      const Flags is_last_row = i + 1 == job.line.size ? ~Flags{} : Flags{};
      Edge left = i == 0 ? corner : closed;
      for (Index j = 0; j < job.bundle.size; ++j) {
        const auto up = load<Edge>(cell_at<Edge>(job, j));
        const Flags from_up = up.is_reached(), from_left = left.is_reached();
        if (lane_bits(from_up | from_left) == 0) continue;
        const Segment<D> q(job.bundle, j);
        const Doubles column = all(static_cast<double>(j));
        passes |= is_last_row & (column == last) & (from_up | from_left);
        store(cell_at<Edge>(job, j), leave(q, q.project(p.to), up, from_left, ~is_last_row));
        left = leave(p, p.project(q.to), left, from_up, column < last);
      }
    });
  }
};

template <int D>
void compare(const Comparison& job, double* values) {
  auto [lower, upper] = first_bounds<D>(job);
  // The lower bound is often the answer, and the middle keeps the count of tests logarithmic.
  for (bool halve = false; lane_bits(lower < upper) != 0; halve = !halve) {
    const Flags open = lower < upper;
    Decision<D> decision{halve ? 0.5 * (lower + upper) : lower};
    decision.run(job, open);
    upper = choose(decision.passes, decision.radius, upper);
    lower = choose(open & ~decision.passes, decision.next_radius, lower);
    job.spend(job.checkpoint, 10 * job.line.size * job.bundle.size);
  }
  store(values, sqrt(upper));
}

}  // namespace

const ClassicalMeasure table::continuous_frechet::TRAJKIT_INSTRUCTION_SET{
    double_lanes, compare<2>, compare<3>, Unit::length, Growth::none, uses_segments};

}  // namespace trajkit::kernels
