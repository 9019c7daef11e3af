#pragma once

// The geometry of one SIT step, for the vector kernel and the scalar walker alike. Both must be
// compiled without fused multiply-adds, so that they round the same way.

namespace trajkit::kernels {
namespace {

/// With this many steps left on a segment, they are counted off in one go, so that rounding cannot
/// add up along it.
constexpr double long_run = 8;

template <int D, class V>
V dot(const V* a, const V* b) {
  V sum = a[0] * b[0];
  for (int d = 1; d < D; ++d) sum += a[d] * b[d];
  return sum;
}

/// Where the line of a segment leaves the circle about an anchor. V is a double or a vector.
template <class V>
struct Exit {
  /// The place is the end of the segment plus `scaled` times this, on each axis.
  [[nodiscard]] V direction(V along) const { return inverse * along; }
  /// The share of the segment that lies behind the place.
  [[nodiscard]] V fraction() const { return 1 + (scaled * inverse); }
  /// Whether what is left of the segment is at least this long.
  [[nodiscard]] auto leaves(V length_squared) const {
    return scaled * scaled >= length_squared * squared;
  }

  V squared;
  V inverse;
  V scaled;  ///< what is left of the segment, times its length, negated
};

/// The anchor lies at `scale * direction` from either end of the segment, and at `anchor` from its
/// end. Given in two factors, it spares the next root the wait for their product. `root` gives 0
/// for a negative number.
template <int D, class V, class Root>
Exit<V> find_exit(V scale, const V* direction, const V* anchor, const V* along, double step_squared,
                  Root root) {
  const auto cross = [&](int i, int j) {
    const V area = scale * ((direction[i] * along[j]) - (direction[j] * along[i]));
    return area * area;
  };
  V aside = cross(0, 1);
  if constexpr (D == 3) aside += cross(1, 2) + cross(2, 0);
  const V squared = dot<D>(along, along);
  return {squared, 1 / squared, dot<D>(anchor, along) + root((squared * step_squared) - aside)};
}

/// Exact at both ends.
template <class V>
V interpolate(V from, V to, V fraction) {
  return fraction >= 1 ? to : from + (fraction * (to - from));
}

}  // namespace
}  // namespace trajkit::kernels
