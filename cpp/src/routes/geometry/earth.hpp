#pragma once

// Earth-centred coordinates on the WGS84 ellipsoid, in metres.

#include "routes/geometry/kernels/ellipsoid.hpp"
#include "routes/geometry/point.hpp"

namespace trajkit::earth {

inline constexpr double equatorial_radius = kernels::wgs84_a;
inline constexpr double polar_radius = kernels::wgs84_b;

/// A place given in degrees, at a height above the surface.
Point<3> position(double longitude, double latitude, double height);

/// The outward unit normal at the surface point nearest to `point`. It stands for the place.
Point<3> normal_under(const Point<3>& point);

/// The place with that normal, at a height above the surface.
Point<3> position(const Point<3>& normal, double height);

/// Longitude from -180 to 180 and latitude, in degrees, of the place with that normal.
Point<2> degrees(const Point<3>& normal);

/// The length of one degree along the meridian at that latitude.
double degree_of_latitude(double latitude);

/// The length of a degree of longitude over that of a degree of latitude, at that latitude.
double longitude_scale(double latitude);

/// No less than the way along the surface between two surface points that are `chord` apart.
double longest_way(double chord);

/// The power of two that cuts the way between two points into pieces of up to `longest`, or `most`.
Index pieces_of(const Point<3>& from, const Point<3>& to, double longest, Index most);

/// Sets the first three columns of the rows between `first` and `first + pieces` to places along
/// the surface between those two. `pieces` is a power of two.
void follow_surface(Matrix& rows, Index first, Index pieces);

}  // namespace trajkit::earth
