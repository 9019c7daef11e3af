#pragma once

// From degrees to Earth-centred metres, for the vector kernel and for scalar code alike. V is a
// double or a vector. Without fused multiply-adds, every processor gets the same bits.

namespace trajkit::kernels {
namespace {

constexpr double wgs84_a = 6378137.0;
constexpr double wgs84_b = wgs84_a * (1 - (1 / 298.257223563));

template <class V>
struct Bearing {
  V cos, sin;
};

template <class V>
struct Triple {
  V x, y, z;
};

/// 1 / First! - x / (First + 2)! + ..., as far as it counts for an eighth of a turn.
template <int First, class V>
[[gnu::always_inline]] inline V series(V x) {
  constexpr double term = [] {
    double factorial = 1;
    for (int i = 2; i <= First; ++i) factorial *= i;
    return 1 / factorial;
  }();
  if constexpr (First >= 16) {
    return V{} + term;
  } else {
    return term - (x * series<First + 2>(x));
  }
}

/// Right angles are taken off exactly, so 190 and -170 degrees are the same to the last bit.
template <class V>
[[gnu::always_inline]] inline Bearing<V> bearing_of(V degrees) {
  const auto nearest_whole = [](V x) { return (x + 0x1.8p52) - 0x1.8p52; };
  const V quarters = nearest_whole(degrees / 90);
  const V angle = (degrees - (90 * quarters)) * (3.14159265358979323846 / 180);
  const V squared = angle * angle;
  const V cos = series<0>(squared);
  const V sin = angle - (angle * squared * series<3>(squared));
  const V turn = quarters - (4 * nearest_whole(0.25 * quarters));
  const V size = turn < 0 ? -turn : turn;
  const Bearing<V> whole{1 - size, turn * (2 - size)};
  return {(cos * whole.cos) - (sin * whole.sin), (sin * whole.cos) + (cos * whole.sin)};
}

/// The place with that outward unit normal, at a height above the surface.
template <class V, class Root>
[[gnu::always_inline]] inline Triple<V> place_over(Triple<V> normal, V height, Root root) {
  constexpr double a_squared = wgs84_a * wgs84_a;
  constexpr double b_squared = wgs84_b * wgs84_b;
  const V prime = a_squared / root(a_squared - ((a_squared - b_squared) * normal.z * normal.z));
  return {(prime + height) * normal.x, (prime + height) * normal.y,
          ((prime * (b_squared / a_squared)) + height) * normal.z};
}

template <class V, class Root>
[[gnu::always_inline]] inline Triple<V> place_at(V longitude, V latitude, V height, Root root) {
  const Bearing<V> east = bearing_of(longitude);
  const Bearing<V> north = bearing_of(latitude);
  return place_over<V>({north.cos * east.cos, north.cos * east.sin, north.sin}, height, root);
}

}  // namespace
}  // namespace trajkit::kernels
