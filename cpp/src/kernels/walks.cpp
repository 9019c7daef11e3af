// One walk is a chain of square roots and of branches that nobody can predict. Several trajectories
// are therefore walked side by side, without branches, a turn of `Walker::walk`'s loop at a time.

#include "kernels/walks.hpp"

#include "kernels/exit.hpp"
#include "kernels/simd.hpp"

namespace trajkit::kernels {
namespace {

static_assert(walk_lanes % double_lanes == 0);

/// `from[rows[lane] * stride]` in each lane.
inline Doubles gather(const double* from, const Index* rows, Index stride) {
  Doubles values{};
  for (Index lane = 0; lane < double_lanes; ++lane) values[lane] = from[rows[lane] * stride];
  return values;
}

/// One turn in the lanes from `first` on. If any of them needs the scalar walker, it does nothing
/// and returns their bits.
template <int D, bool timed>
[[gnu::always_inline]] inline unsigned turn(Walks& walks, const WalkBuffers& buffers, Index first) {
  const Index* rows = walks.row + first;
  const auto entered = load<Flags>(walks.entered + first);
  Doubles to[D];
  Doubles along[D];
  Doubles anchor[D];
  for (int d = 0; d < D; ++d) {
    to[d] = gather(buffers.points + d, rows, D);
    along[d] = to[d] - gather(buffers.points + d - D, rows, D);
    anchor[d] = load(walks.anchor[d] + first) - choose(entered, Doubles{}, along[d]);
  }
  const Doubles reach = dot<D>(anchor, anchor);
  const Exit<D, Doubles> exit(anchor, along, buffers.step_squared,
                              [](Doubles x) { return sqrt(max(x, Doubles{})); });
  const Doubles inner = load(walks.inner + first);
  const Flags emits = reach >= inner;
  const Flags rare = emits & ((reach <= load(walks.outer + first)) | exit.leaves(long_run * long_run * inner));
  const Flags stays = emits & exit.leaves(inner);
  const Flags next_rows = load<Flags>(rows) + (~stays & load<Flags>(walks.pace + first));
  // The last segment is left to the scalar walker too, so that no lane reads past its end.
  const unsigned stuck = lane_bits(rare | (load<Flags>(walks.last_row + first) - next_rows));
  if (stuck != 0) return stuck << first;

  for (int d = 0; d < D; ++d) {
    anchor[d] = choose(emits, exit.offset(along[d]), anchor[d]);
    store(walks.anchor[d] + first, anchor[d]);
    to[d] += anchor[d];
  }
  Doubles times{};
  if constexpr (timed) {
    times = interpolate(gather(buffers.times - 1, rows, 1), gather(buffers.times, rows, 1), exit.fraction());
  }
  // A point is always written, and kept only if it is emitted.
  for (Index lane = 0; lane < double_lanes; ++lane) {
    const Index out_row = walks.out_row[first + lane];
    for (int d = 0; d < D; ++d) buffers.out_points[(out_row * D) + d] = to[d][lane];
    if constexpr (timed) buffers.out_times[out_row] = times[lane];
  }
  store(walks.out_row + first, load<Flags>(walks.out_row + first) - emits);
  store(walks.row + first, next_rows);
  store(walks.entered + first, stays);
  return 0;
}

template <int D, bool timed>
unsigned run(Walks& walks, const WalkBuffers buffers, Index turns) {
  unsigned stuck = 0;
  for (; turns > 0 && stuck == 0; --turns) {
    for (Index first = 0; first < walk_lanes; first += double_lanes) {
      stuck |= turn<D, timed>(walks, buffers, first);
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

extern const WalkKernel TRAJKIT_KERNEL(walks){walk};

}  // namespace trajkit::kernels
