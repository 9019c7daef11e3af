#include "routes/geometry/earth.hpp"

#include <algorithm>
#include <cmath>

namespace trajkit::earth {
namespace {

constexpr double radians_a_degree = 3.14159265358979323846 / 180;
constexpr double a = equatorial_radius;
constexpr double b = polar_radius;
constexpr double focal_squared = (a * a) - (b * b);

double root(double x) { return std::sqrt(x); }

}  // namespace

Point<3> position(double longitude, double latitude, double height) {
  const auto [x, y, z] = kernels::place_at(longitude, latitude, height, root);
  return {x, y, z};
}

Point<3> position(const Point<3>& normal, double height) {
  const auto [x, y, z] = kernels::place_over({normal.x(), normal.y(), normal.z()}, height, root);
  return {x, y, z};
}

// The normal is parallel to (x / (u + a^2 - b^2), y / (u + a^2 - b^2), z / u), for the u > 0 at
// which the foot lies on the ellipsoid. That condition is convex and falling in u, so Newton's
// method climbs to it from any u that is too small.
Point<3> normal_under(const Point<3>& point) {
  // In the equator's plane near the centre, north and south are equally near. Take north.
  const double z = std::abs(point.z()) < 1e-9 && point.norm() < b / 2 ? 1e-9 : point.z();
  const double across = a * a * point.head<2>().squaredNorm();
  const double along = b * b * z * z;
  const double size = std::sqrt(across + along);
  double u = std::max(std::sqrt(along), size - focal_squared);
  for (int round = 0; round < 100; ++round) {
    const double per_across = 1 / (u + focal_squared);
    const double per_along = 1 / u;
    const double across_term = across * per_across * per_across;
    const double along_term = along * per_along * per_along;
    const double change = (across_term + along_term - 1) /
                          (2 * ((across_term * per_across) + (along_term * per_along)));
    u += change;
    // The error that is left is about the square of the last change.
    if (change < 1e-8 * u) break;
  }
  const double flatten = u / (u + focal_squared);
  return Point<3>(flatten * point.x(), flatten * point.y(), z).normalized();
}

Point<2> degrees(const Point<3>& normal) {
  return {std::atan2(normal.y(), normal.x()) / radians_a_degree,
          std::atan2(normal.z(), normal.head<2>().norm()) / radians_a_degree};
}

double degree_of_latitude(double latitude) {
  const double sin = kernels::bearing_of(latitude).sin;
  return radians_a_degree * a * a * b * b / std::pow((a * a) - (focal_squared * sin * sin), 1.5);
}

double longitude_scale(double latitude) {
  return radians_a_degree * position(0, latitude, 0).x() / degree_of_latitude(latitude);
}

double longest_way(double chord) {
  // On a sphere the ratio is asin(x) / x, which is at most 1 + 0.571 x^2.
  const double x = chord / (2 * b);
  return chord * (1 + (0.6 * x * x));
}

Index pieces_of(const Point<3>& from, const Point<3>& to, double longest, Index most) {
  const double way = longest_way((to - from).norm());
  Index pieces = 1;
  while (pieces < most && way > longest * static_cast<double>(pieces)) pieces *= 2;
  return pieces;
}

void follow_surface(Matrix& rows, Index first, Index pieces) {
  const auto place = [&](Index k) { return rows.row(first + k).head<3>(); };
  const auto height = [&](const Point<3>& point) {
    const Point<3> normal = normal_under(point);
    return (point - position(normal, 0)).dot(normal);
  };
  for (Index half = pieces / 2; half > 0; half /= 2) {
    for (Index k = half; k < pieces; k += 2 * half) {
      const Point<3> from = place(k - half);
      const Point<3> to = place(k + half);
      place(k) = position(normal_under(0.5 * (from + to)), 0.5 * (height(from) + height(to)));
    }
  }
}

}  // namespace trajkit::earth
