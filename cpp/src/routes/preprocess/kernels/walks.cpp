// One walk is a chain of square roots and of branches that nobody can predict. Several trajectories
// are therefore walked side by side, without branches, a turn of `Walker::walk`'s loop at a time.

#include "routes/preprocess/kernels/walks.hpp"

#include "core/simd.hpp"
#include "routes/geometry/kernels/exit.hpp"

namespace trajkit::kernels {
namespace {

// The processor does not follow this many streams by itself.
constexpr Index rows_ahead = 16;

static_assert(walk_lanes % double_lanes == 0);

/// `from[rows[lane] * stride]` in each lane.
inline Doubles gather(const double* from, const Index* rows, Index stride) {
  Doubles values{};
  for (Index lane = 0; lane < double_lanes; ++lane) values[lane] = from[rows[lane] * stride];
  return values;
}

/// The first half of a turn, for one vector of lanes.
template <int D>
struct Intersection {
  Doubles to[D];
  Doubles along[D];
  Doubles anchor[D];
  Doubles anchor_squared;
  Exit<Doubles> exit;
};

template <int D>
[[gnu::always_inline]] inline void intersect(const Walks& walks, const WalkBuffers& buffers,
                                             Index first, Intersection<D>& next) {
  const Index* rows = walks.row + first;
  const auto entered = load<Flags>(walks.entered + first);
  const Doubles scale = load(walks.scale + first);
  Doubles direction[D];
  for (int d = 0; d < D; ++d) {
    direction[d] = load(walks.direction[d] + first);
    next.to[d] = gather(buffers.points + d, rows, D);
    next.along[d] = next.to[d] - gather(buffers.points + d - D, rows, D);
    next.anchor[d] = (scale * direction[d]) - choose(entered, Doubles{}, next.along[d]);
  }
  next.anchor_squared = dot<D>(next.anchor, next.anchor);
  next.exit = find_exit<D>(scale, direction, next.anchor, next.along, buffers.step_squared,
                           [](Doubles x) { return sqrt(max(x, Doubles{})); });
}

/// The second half. If any of the lanes needs the scalar walker, it does nothing and returns their
/// bits.
template <int D, bool timed>
[[gnu::always_inline]] inline unsigned commit(Walks& walks, const WalkBuffers& buffers, Index first,
                                              const Intersection<D>& next) {
  const Index* rows = walks.row + first;
  const auto& [to, along, anchor, anchor_squared, exit] = next;
  const Doubles inner = load(walks.inner + first);
  const Flags emits = anchor_squared >= inner;
  const Flags rare = emits & ((anchor_squared <= load(walks.outer + first)) |
                              exit.leaves(long_run * long_run * inner));
  const Flags stays = emits & exit.leaves(inner);
  const Flags next_rows = load<Flags>(rows) + (~stays & load<Flags>(walks.active + first));
  // The last segment is left to the scalar walker too, so that no lane reads past its end.
  const unsigned needs_scalar = lane_bits(rare | (load<Flags>(walks.last_row + first) - next_rows));
  if (needs_scalar != 0) return needs_scalar << first;

  const Doubles scale = choose(emits, exit.scaled, Doubles{} + 1);
  store(walks.scale + first, scale);
  Doubles places[D];
  for (int d = 0; d < D; ++d) {
    const Doubles direction = choose(emits, exit.direction(along[d]), anchor[d]);
    store(walks.direction[d] + first, direction);
    places[d] = to[d] + (scale * direction);
  }
  Doubles times{};
  if constexpr (timed) {
    times = interpolate(gather(buffers.times - 1, rows, 1), gather(buffers.times, rows, 1),
                        exit.fraction());
  }
  // A point is always written, and kept only if it is emitted.
  for (Index lane = 0; lane < double_lanes; ++lane) {
    const Index out_row = walks.out_row[first + lane];
    __builtin_prefetch(buffers.points + ((rows[lane] + rows_ahead) * D));
    __builtin_prefetch(buffers.out_points + ((out_row + rows_ahead) * D), 1);
    for (int d = 0; d < D; ++d) buffers.out_points[(out_row * D) + d] = places[d][lane];
    if constexpr (timed) buffers.out_times[out_row] = times[lane];
  }
  store(walks.out_row + first, load<Flags>(walks.out_row + first) - emits);
  store(walks.row + first, next_rows);
  store(walks.entered + first, stays);
  return 0;
}

template <int D, bool timed>
unsigned run(Walks& walks, const WalkBuffers buffers, Index turns) {
  constexpr Index vectors = walk_lanes / double_lanes;
  unsigned needs_scalar = 0;
  for (; turns > 0 && needs_scalar == 0; --turns) {
    // All roots are under way before the first is needed.
    Intersection<D> intersections[vectors];
    for (Index i = 0; i < vectors; ++i)
      intersect(walks, buffers, i * double_lanes, intersections[i]);
    for (Index i = 0; i < vectors; ++i) {
      needs_scalar |= commit<D, timed>(walks, buffers, i * double_lanes, intersections[i]);
    }
  }
  return needs_scalar;
}

unsigned walk(Walks& walks, const WalkBuffers& buffers, Index turns) {
  const bool timed = buffers.times != nullptr;
  if (buffers.dimensions == 2) return (timed ? run<2, true> : run<2, false>)(walks, buffers, turns);
  return (timed ? run<3, true> : run<3, false>)(walks, buffers, turns);
}

}  // namespace

const WalkKernel WalkKernel::TRAJKIT_INSTRUCTION_SET{kernels::walk};

}  // namespace trajkit::kernels
