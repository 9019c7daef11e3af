#include <algorithm>
#include <cmath>
#include <limits>

#include "motion/scene.hpp"

namespace trajkit::motion {
namespace {

constexpr Index sampled_lines = 6;
constexpr double min_steps = 8;

/// The mean square of the steps along a few lines, between seen points.
template <class Point>
double mean_square(Index lines, Index length, const Point& point) {
  double sum = 0, steps = 0;
  // Short lines hold few steps, so more of them are taken.
  const Index stride =
      1 + (lines / std::max(sampled_lines, 4 * sampled_lines / std::max<Index>(length, 1)));
  for (Index line = 0; line < lines; line += stride) {
    Eigen::RowVector2d last = point(line, 0);
    for (Index i = 1; i < length; ++i) {
      if (!std::isfinite(point(line, i).sum())) continue;
      if (const double square = (point(line, i) - last).squaredNorm(); std::isfinite(square)) {
        sum += square;
        ++steps;
      }
      last = point(line, i);
    }
  }
  return steps < min_steps ? std::numeric_limits<double>::quiet_NaN() : sum / steps;
}

}  // namespace

double step_ratio(const Tracks& tracks) {
  const auto by_track = [&](Index track, Index frame) {
    return tracks.row(track).segment<2>(2 * frame);
  };
  const auto by_frame = [&](Index frame, Index track) { return by_track(track, frame); };
  const Index frames = tracks.cols() / 2;
  return std::sqrt(mean_square(tracks.rows(), frames, by_track) /
                   mean_square(frames, tracks.rows(), by_frame));
}

}  // namespace trajkit::motion
