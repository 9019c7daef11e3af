#pragma once

// The exact costs. Every result is one of these values: bounds only decide where to call them.
// They are never inlined, so that an offset gets the same bits from every caller.

#include "core/simd.hpp"
#include "routes/measures/kernels/offsets.hpp"

namespace trajkit::kernels {
namespace {

/// The sum of a(k) * b(k) over k < count. `factors(at)` returns both, where `at(pointer)` reads
/// either one value or a vector at k.
template <class Factors>
[[gnu::always_inline]] inline double sum_products(Index count, Factors factors) {
  if (count < double_lanes) {
    double sum = 0;
    for (Index k = 0; k < count; ++k) {
      const auto [a, b] = factors([k](const double* from) { return from[k]; });
      sum += a * b;
    }
    return sum;
  }
  const auto vectors = [&](Index k) {
    return factors([k](const double* from) { return load(from + k); });
  };
  const auto add = [&](Doubles& sum, Index k) {
    const auto [a, b] = vectors(k);
    sum += a * b;
  };
  // The first vector overlaps the next, and counts only for the lanes before it.
  static constexpr double ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0};
  Index k = ((count - 1) & (double_lanes - 1)) + 1;
  const auto [a, b] = vectors(0);
  Doubles sum0{};
  Doubles sum1{};
  Doubles sum2{};
  Doubles sum3 = a * load(ones + 8 - k) * b;
  for (; k + (4 * double_lanes) <= count; k += 4 * double_lanes) {
    add(sum0, k);
    add(sum1, k + double_lanes);
    add(sum2, k + (2 * double_lanes));
    add(sum3, k + (3 * double_lanes));
  }
  if (k < count) add(sum0, k);
  if (k + double_lanes < count) add(sum1, k + double_lanes);
  if (k + (2 * double_lanes) < count) add(sum2, k + (2 * double_lanes));
  return sum_lanes((sum0 + sum1) + (sum2 + sum3));
}

template <class V>
struct Product {
  V a, b;
};

template <class V>
Product<V> product(V a, V b) {
  return {a, b};
}

[[gnu::always_inline]] inline double squared_distance(const double* a, const double* b,
                                                      Index count) {
  return sum_products(count, [&](auto at) {
    const auto gap = at(a) - at(b);
    return product(gap, gap);
  });
}

/// AP at one offset, or at a vector of them. By Σ|q - p|² = Σ|q - mean|² + k |mean - p|², this
/// takes constant time and nothing in it cancels.
template <int D, class V>
[[gnu::always_inline]] inline V overhang(const Route& route, const double* part, Index size,
                                         Index offset, V heads) {
  const double* part_end = part + ((size - 1) * D);
  const double* route_end = route.points + ((route.size - 1) * D);
  const Index after = offset + size - route.tail_start;
  V head{};
  V tail{};
  for (int d = 0; d < D; ++d) {
    const V to_head = (part[d] - route.points[d]) - load<V>(route.head, d, offset);
    const V to_tail = (part_end[d] - route_end[d]) - load<V>(route.tail, d, after);
    head += to_head * to_head;
    tail += to_tail * to_tail;
  }
  const V tails = static_cast<double>(route.size - size) - heads;
  return ((heads * head) + load<V>(route.head, D, offset)) +
         ((tails * tail) + load<V>(route.tail, D, after));
}

template <int D>
[[gnu::noinline]] double cost_at(const Route& route, const double* part, Index size, double weight,
                                 Index offset) {
  const double cost = squared_distance(part, route.points + (offset * D), size * D);
  if (weight == 0) return cost;
  return cost + (weight * overhang<D>(route, part, size, offset, static_cast<double>(offset)));
}

/// E is a parabola between `offset` and the next. Its least value is summed afresh, because the
/// closed form cancels when the routes nearly coincide.
template <int D>
[[gnu::noinline]] FractionalMinimum cost_after(const Route& route, const double* part, Index size,
                                               Index offset) {
  const double* window = route.points + (offset * D);
  const auto gap = [&](auto at) { return at(part) - at(window); };
  const auto advance = [&](auto at) { return at(window + D) - at(window); };
  const double linear =
      sum_products(size * D, [&](auto at) { return product(gap(at), advance(at)); });
  if (linear <= 0) return {infinity, 0};
  const double quadratic =
      sum_products(size * D, [&](auto at) { return product(advance(at), advance(at)); });
  if (linear >= quadratic) return {infinity, 1};
  const double fraction = linear / quadratic;
  const double cost = sum_products(size * D, [&](auto at) {
    const auto rest = gap(at) - (fraction * advance(at));
    return product(rest, rest);
  });
  return {cost, fraction};
}

/// The least cost found so far for one pair.
template <int D>
struct Minimum {
  const Route* route;
  const double* part;
  Index size;
  Objective objective;
  double least;

  /// An offset that costs more than this cannot lead to a new minimum. Between two offsets, E dips
  /// below the lower of them by at most a quarter of the window's squared segment lengths.
  [[nodiscard]] double limit() const {
    if (!objective.continuous) return least;
    return least + (0.25 * static_cast<double>(size) * route->longest_squared);
  }

  double visit(Index offset) {
    const double cost = cost_at<D>(*route, part, size, objective.weight, offset);
    least = min(least, cost);
    if (objective.continuous && cost <= limit() * (1 + 1e-6)) {
      if (offset > 0) refine(offset - 1);
      if (offset < route->size - size) refine(offset);
    }
    return cost;
  }

  void refine(Index offset) { least = min(least, cost_after<D>(*route, part, size, offset).cost); }
};

}  // namespace
}  // namespace trajkit::kernels
