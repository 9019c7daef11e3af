#include "motion/scene.hpp"

#include <limits>
#include <stdexcept>
#include <string>

#include "parallel_for.hpp"
#include "text.hpp"

namespace trajkit::motion {
namespace {

// Far beyond any image, and far below where sums of squares overflow.
constexpr double largest_pixel = 1e12;

void check_shape(const Tracks& tracks, Index least_frames) {
  if (tracks.cols() % 2 != 0) {
    throw std::invalid_argument("tracks has " + std::to_string(tracks.cols()) +
                                " columns; it must have an x and a y for each frame");
  }
  if (tracks.rows() == 0) throw std::invalid_argument("there are no tracks");
  if (tracks.cols() / 2 < least_frames) {
    throw std::invalid_argument("too few frames: the tracks have " +
                                std::to_string(tracks.cols() / 2) + ", and this needs at least " +
                                std::to_string(least_frames));
  }
}

[[noreturn]] void refuse_point(Index track, Index frame, const Eigen::RowVector2d& point) {
  const bool infinite = point.array().isInf().any();
  throw std::invalid_argument(
      "track " + std::to_string(track) + ": frame " + std::to_string(frame) + " is " +
      (infinite ? "infinite" : "beyond " + text(largest_pixel)) + " (" + text(point[0]) + ", " +
      text(point[1]) + "); mark unseen points with NaN");
}

}  // namespace

Scene::Scene(const Tracks& tracks, Index least_frames, const Execution& execution)
    : tracks_(tracks) {
  check_shape(tracks, least_frames);
  seen_frames_.setZero(size());
  // Sums are taken about the first seen point, so that a far origin costs no digits.
  Eigen::RowVector2d sum = Eigen::RowVector2d::Zero();
  double squares = 0;
  Index count = 0;
  run_serially("checking", execution, [&](Checkpoint& checkpoint) {
    for (Index track = 0; track < size(); ++track) {
      const Index before = count;
      for (Index frame = 0; frame < frames(); ++frame) {
        const Eigen::RowVector2d point = pixels(track).row(frame);
        if ((point.array().abs() > largest_pixel).any()) refuse_point(track, frame, point);
        if (!seen(track, frame)) continue;
        if (count++ == 0) centre_ = point;
        sum += point - centre_;
        squares += (point - centre_).squaredNorm();
      }
      seen_frames_[track] = count - before;
      checkpoint.spend(3 * frames());
    }
  });
  if (count == 0) return;
  const Eigen::RowVector2d mean = sum / static_cast<double>(count);
  const double variance = (squares / static_cast<double>(count)) - mean.squaredNorm();
  centre_ += mean;
  if (variance > std::numeric_limits<double>::min()) scale_ = std::sqrt(variance);
}

void Scene::read(Index track, Track& into) const {
  into = (pixels(track).rowwise() - centre_) * (1 / scale_);
  if (seen_frames(track) == frames()) return;
  for (Index frame = 0; frame < frames(); ++frame) {
    if (!seen(track, frame)) into.row(frame).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace trajkit::motion
