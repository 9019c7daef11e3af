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

Point<3> normal_under(const Point<3>& point) {
  const auto [x, y, z] = kernels::normal_under<double>({point.x(), point.y(), point.z()}, root,
                                                       [](double lane) { return lane > 0; });
  return {x, y, z};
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
