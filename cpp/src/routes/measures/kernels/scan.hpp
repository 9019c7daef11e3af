#pragma once

// For a route that jumps about so much that no offset says anything of the next. E is summed at
// every offset in floats, an offset to each lane, and only those near the least are visited.

#include "routes/measures/kernels/costs.hpp"

namespace trajkit::kernels {
namespace {

/// Writes E, in the units of `Route::axes`, for up to `Block` vectors of offsets from `first` on.
template <int D, int Block>
void sum_offsets(const Minimum<D>& pair, Index first, Index vectors, float* sums) {
  if constexpr (Block > 1) {
    if (vectors < Block) return sum_offsets<D, Block - 1>(pair, first, vectors, sums);
  }
  const Route& route = *pair.route;
  const double scale = 1 / route.unit;
  // A small block keeps a sum for each axis, to hide the latency of the additions.
  constexpr int copies = Block <= 4 ? D : 1;
  Floats totals[copies][Block] = {};
  for (Index i = 0; i < pair.size; ++i) {
#pragma GCC unroll 3
    for (int d = 0; d < D; ++d) {
      const auto p = static_cast<float>((pair.part[(i * D) + d] - route.centre[d]) * scale);
      const float* q = route.axes + (d * (route.size + padding)) + first + i;
#pragma GCC unroll 8
      for (Index b = 0; b < Block; ++b) {
        const Floats gap = load<Floats>(q + (b * float_lanes)) - p;
        totals[d % copies][b] += gap * gap;
      }
    }
  }
  for (Index b = 0; b < Block; ++b) {
    for (int copy = 1; copy < copies; ++copy) totals[0][b] += totals[copy][b];
    // A sum that has overflowed is still a lower bound at the largest float.
    store(sums + first + (b * float_lanes), min(totals[0][b], Floats{} + __FLT_MAX__));
  }
}

template <int D>
void scan(Minimum<D>& minimum, const Workspace& workspace) {
  constexpr int block = 8;
  const Route& route = *minimum.route;
  const Index offsets = route.size - minimum.size + 1;
  float* sums = workspace.floats;
  for (Index s = 0; s < offsets; s += block * float_lanes) {
    sum_offsets<D, block>(minimum, s, (offsets - s + float_lanes - 1) / float_lanes, sums);
  }
  // Rounding moves a gap by 2^-23 and a share of itself, and (x - e)^2 >= (1 - h) x^2 - e^2 / h.
  constexpr double h = 1e-4;
  const auto terms = static_cast<double>(D * minimum.size);
  const double share = 1 - h - ((terms + 16) * 0x1p-23), slack = terms * 0x1p-46 / h;
  const auto bounds_from = [&](Index s) {
    const Doubles sum = __builtin_convertvector(load<HalfFloats>(sums + s), Doubles);
    const Doubles places = count_from(s);
    Doubles bound = ((share * sum) - slack) * route.unit * route.unit;
    if (const double weight = minimum.objective.weight; weight != 0)
      bound += (1 - h) * weight * overhang<D>(route, minimum.part, minimum.size, s, places);
    return choose(places < static_cast<double>(offsets), bound, Doubles{} + infinity);
  };

  Doubles lowest = Doubles{} + infinity, where{};
  for (Index s = 0; s < offsets; s += double_lanes) {
    const Doubles bounds = bounds_from(s);
    where = choose(bounds < lowest, count_from(s), where);
    lowest = min(lowest, bounds);
  }
  Index lane = 0;
  for (Index other = 1; other < double_lanes; ++other)
    lane = lowest[other] < lowest[lane] ? other : lane;
  const auto guess = static_cast<Index>(where[lane]);
  minimum.visit(guess);
  for (Index s = 0; s < offsets; s += double_lanes) {
    for (unsigned open = lane_bits(bounds_from(s) <= minimum.limit()); open != 0;
         open &= open - 1) {
      if (const Index offset = s + __builtin_ctz(open); offset != guess) minimum.visit(offset);
    }
  }
  workspace.spend(workspace.checkpoint, minimum.size * offsets / 8);
}

}  // namespace
}  // namespace trajkit::kernels
