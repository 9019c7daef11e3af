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
struct Look {
  Doubles to[D];
  Doubles along[D];
  Doubles anchor[D];
  Doubles reach;
  Exit<Doubles> exit;
};

template <int D>
[[gnu::always_inline]] inline void look_ahead(const Walks& walks, const WalkBuffers& buffers,
                                              Index first, Look<D>& look) {
  const Index* rows = walks.row + first;
  const auto entered = load<Flags>(walks.entered + first);
  const Doubles scale = load(walks.scale + first);
  Doubles bearing[D];
  for (int d = 0; d < D; ++d) {
    bearing[d] = load(walks.bearing[d] + first);
    look.to[d] = gather(buffers.points + d, rows, D);
    look.along[d] = look.to[d] - gather(buffers.points + d - D, rows, D);
    look.anchor[d] = (scale * bearing[d]) - choose(entered, Doubles{}, look.along[d]);
  }
  look.reach = dot<D>(look.anchor, look.anchor);
  look.exit = find_exit<D>(scale, bearing, look.anchor, look.along, buffers.step_squared,
                           [](Doubles x) { return sqrt(max(x, Doubles{})); });
}

/// The second half. If any of the lanes needs the scalar walker, it does nothing and returns their
/// bits.
template <int D, bool timed>
[[gnu::always_inline]] inline unsigned move_on(Walks& walks, const WalkBuffers& buffers,
                                               Index first, const Look<D>& look) {
  const Index* rows = walks.row + first;
  const auto& [to, along, anchor, reach, exit] = look;
  const Doubles inner = load(walks.inner + first);
  const Flags emits = reach >= inner;
  const Flags rare =
      emits & ((reach <= load(walks.outer + first)) | exit.leaves(long_run * long_run * inner));
  const Flags stays = emits & exit.leaves(inner);
  const Flags next_rows = load<Flags>(rows) + (~stays & load<Flags>(walks.pace + first));
  // The last segment is left to the scalar walker too, so that no lane reads past its end.
  const unsigned stuck = lane_bits(rare | (load<Flags>(walks.last_row + first) - next_rows));
  if (stuck != 0) return stuck << first;

  const Doubles scale = choose(emits, exit.scaled, Doubles{} + 1);
  store(walks.scale + first, scale);
  Doubles places[D];
  for (int d = 0; d < D; ++d) {
    const Doubles bearing = choose(emits, exit.bearing(along[d]), anchor[d]);
    store(walks.bearing[d] + first, bearing);
    places[d] = to[d] + (scale * bearing);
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
  unsigned stuck = 0;
  for (; turns > 0 && stuck == 0; --turns) {
    // All roots are under way before the first is needed.
    Look<D> looks[vectors];
    for (Index i = 0; i < vectors; ++i) look_ahead(walks, buffers, i * double_lanes, looks[i]);
    for (Index i = 0; i < vectors; ++i) {
      stuck |= move_on<D, timed>(walks, buffers, i * double_lanes, looks[i]);
    }
  }
  return stuck;
}

unsigned walk(Walks& walks, const WalkBuffers& buffers, Index turns) {
  const bool timed = buffers.times != nullptr;
  if (buffers.dimensions == 2) return (timed ? run<2, true> : run<2, false>)(walks, buffers, turns);
  return (timed ? run<3, true> : run<3, false>)(walks, buffers, turns);
}

}  // namespace

const WalkKernel WalkKernel::TRAJKIT_INSTRUCTION_SET{kernels::walk};

}  // namespace trajkit::kernels
