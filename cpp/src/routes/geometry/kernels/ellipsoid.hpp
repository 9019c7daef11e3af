#pragma once

// Between degrees and Earth-centred metres, for the vector kernel and for scalar code alike. V is a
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

/// The outward unit normal at the nearest place on the surface. `any` tells if a lane is above 0.
///
/// The normal is parallel to (x / (u + a^2 - b^2), y / (u + a^2 - b^2), z / u), for the u > 0 at
/// which the foot lies on the ellipsoid. That condition is convex and falling in u, so Newton's
/// method climbs to it from any u that is too small.
template <class V, class Root, class Any>
[[gnu::always_inline]] inline Triple<V> normal_under(Triple<V> point, Root root, Any any) {
  constexpr double a_squared = wgs84_a * wgs84_a;
  constexpr double b_squared = wgs84_b * wgs84_b;
  constexpr double focal_squared = a_squared - b_squared;
  const V off_axis = (point.x * point.x) + (point.y * point.y);
  // In the equator's plane near the centre, north and south are equally near. Take north.
  const V z = off_axis < b_squared / 4 && point.z * point.z < 1e-18 ? V{} + 1e-9 : point.z;
  const V across = a_squared * off_axis;
  const V along = b_squared * z * z;
  const V low = root(along), high = root(across + along) - focal_squared;
  V u = low < high ? high : low;
  V moving = V{} + 1;
  for (int round = 0; round < 100 && any(moving); ++round) {
    const V per_across = 1 / (u + focal_squared);
    const V per_along = 1 / u;
    const V across_term = across * per_across * per_across;
    const V along_term = along * per_along * per_along;
    const V change = (across_term + along_term - 1) /
                     (2 * ((across_term * per_across) + (along_term * per_along)));
    u += moving * change;
    // The error that is left is about the square of the last change.
    moving = change < 1e-8 * u ? V{} : moving;
  }
  const V flatten = u / (u + focal_squared);
  const V x = flatten * point.x, y = flatten * point.y;
  const V size = root((x * x) + (y * y) + (z * z));
  return {x / size, y / size, z / size};
}

}  // namespace
}  // namespace trajkit::kernels
