#include "routes/geometry/kernels/places.hpp"

#include "core/simd.hpp"
#include "routes/geometry/kernels/ellipsoid.hpp"

namespace trajkit::kernels {
namespace {

void convert(const double* degrees, Index rows, Index columns, bool heights, double* places) {
  for (Index first = 0; first < rows; first += double_lanes) {
    Doubles longitude{};
    Doubles latitude{};
    Doubles height{};
    // Lanes past the end repeat the last row.
    const auto row = [&](Index lane) { return min(first + lane, rows - 1); };
    for (Index lane = 0; lane < double_lanes; ++lane) {
      const double* from = degrees + (row(lane) * columns);
      longitude[lane] = from[0];
      latitude[lane] = from[1];
    }
    for (Index lane = 0; heights && lane < double_lanes; ++lane) {
      height[lane] = degrees[(row(lane) * columns) + 2];
    }
    const auto place = place_at(longitude, latitude, height, [](Doubles x) { return sqrt(x); });
    for (Index lane = 0; lane < double_lanes; ++lane) {
      double* to = places + (3 * row(lane));
      to[0] = place.x[lane];
      to[1] = place.y[lane];
      to[2] = place.z[lane];
    }
  }
}

void to_normals(double* x, double* y, double* z, Index count) {
  for (Index i = 0; i < count; i += double_lanes) {
    const auto normal = normal_under<Doubles>(
        {load(x + i), load(y + i), load(z + i)}, [](Doubles value) { return sqrt(value); },
        [](Doubles lanes) { return lane_bits(lanes > 0) != 0; });
    store(x + i, normal.x);
    store(y + i, normal.y);
    store(z + i, normal.z);
  }
}

}  // namespace

const PlaceKernel PlaceKernel::TRAJKIT_INSTRUCTION_SET{kernels::convert, kernels::to_normals};

}  // namespace trajkit::kernels
