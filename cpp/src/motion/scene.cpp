#include "motion/scene.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "core/parallel_for.hpp"
#include "core/text.hpp"
#include "trajkit/errors.hpp"
#include "trajkit/limits.hpp"

namespace trajkit::motion {
namespace {

// A point is an outlier if it is this many times farther from the median position than nine in ten
// are, as when a tracker diverges. No point of an image comes near that.
constexpr double outlier_distance_ratio = 20;
// Outliers are sought only if one lies this many scales away. Up to 2% of them always do.
constexpr double outlier_check_scales = 6;
// In scene units. It keeps the network's sums finite for an outlier.
constexpr double max_scene_units = 1000;

/// The mean and the spread of points. Sums are taken about the first, so a far origin costs no
/// digits.
class Spread {
 public:
  void add(const Eigen::RowVector2d& point) {
    if (count_++ == 0) first_ = point;
    const double square = (point - first_).squaredNorm();
    sum_ += point - first_;
    squares_ += square;
    max_square_ = std::max(max_square_, square);
  }

  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Eigen::RowVector2d centre() const { return first_ + mean(); }
  /// From the first point to the farthest.
  [[nodiscard]] double max_distance() const { return std::sqrt(max_square_); }

  [[nodiscard]] double scale() const {
    const double variance = (squares_ / static_cast<double>(count_)) - mean().squaredNorm();
    return variance > std::numeric_limits<double>::min() ? std::sqrt(variance) : 1;
  }

 private:
  [[nodiscard]] Eigen::RowVector2d mean() const { return sum_ / static_cast<double>(count_); }

  Eigen::RowVector2d first_ = Eigen::RowVector2d::Zero(), sum_ = Eigen::RowVector2d::Zero();
  double squares_ = 0, max_square_ = 0;
  Index count_ = 0;
};

/// The spread of the seen points that are not outliers.
Spread robust_spread(const Scene& scene, Checkpoint& checkpoint) {
  const auto for_each_point = [&](const auto& visit) {
    for (Index track = 0; track < scene.size(); ++track) {
      checkpoint.spend(5 * scene.frames());
      for (Index frame = 0; frame < scene.frames(); ++frame) {
        if (scene.seen(track, frame)) visit(scene.pixels(track).row(frame));
      }
    }
  };
  const auto quantile = [&](Index tenths, const auto& measure) {
    std::vector<double> values;
    for_each_point([&](const Eigen::RowVector2d& point) { values.push_back(measure(point)); });
    return value_at_rank(values, static_cast<Index>(values.size() - 1) * tenths / 10);
  };
  const Eigen::RowVector2d median(quantile(5, [](const auto& point) { return point[0]; }),
                                  quantile(5, [](const auto& point) { return point[1]; }));
  const auto distance = [&](const Eigen::RowVector2d& point) { return (point - median).norm(); };
  const double limit = outlier_distance_ratio * quantile(9, distance);
  Spread spread;
  for_each_point([&](const Eigen::RowVector2d& point) {
    if (limit == 0 || distance(point) <= limit) spread.add(point);
  });
  return spread;
}

void check_size(Index count, Index limit, const char* what, const char* advice) {
  require<TooLarge>(count <= limit, "the scene has ", count, " ", what, ", and the limit is ",
                    limit, "; ", advice);
}

std::optional<Matrix> check_and_mask(const Tracks& tracks, Index min_frames,
                                     const Execution& execution) {
  const Index frames = tracks.cols() / 2;
  require(tracks.cols() % 2 == 0, "tracks has ", tracks.cols(),
          " columns; it must have an x and a y for each frame");
  require(tracks.rows() > 0, "there are no tracks");
  require(frames >= min_frames, "too few frames: the tracks have ", frames,
          ", and this needs at least ", min_frames);
  check_size(frames, max_frames, "frames", "cut it into shorter clips");
  check_size(tracks.rows(), max_tracks, "tracks", "take a sample of them");
  return mask_placeholders(tracks, execution);
}

[[noreturn]] void throw_bad_point(Index track, Index frame, const Eigen::RowVector2d& point) {
  const std::string fault = point.array().isInf().any() ? "infinite" : "beyond " + text(max_pixel);
  throw std::invalid_argument(message("track ", track, ": frame ", frame, " is ", fault, " (",
                                      point[0], ", ", point[1], "); mark unseen points with NaN"));
}

}  // namespace

Scene::Scene(const Tracks& tracks, Index min_frames, const Execution& execution)
    : masked_(check_and_mask(tracks, min_frames, execution)),
      tracks_(masked_ ? Tracks(*masked_) : tracks) {
  seen_frames_.setZero(size());
  Spread spread;
  run_serially("checking", execution, [&](Checkpoint& checkpoint) {
    for (Index track = 0; track < size(); ++track) {
      // A copy that can stay in registers.
      Spread grown = spread;
      const auto points = pixels(track);
      for (Index frame = 0; frame < points.rows(); ++frame) {
        const Eigen::RowVector2d point = points.row(frame);
        if ((point.array().abs() > max_pixel).any())
          throw_bad_point(track, frame, points.row(frame));
        if (!std::isnan(point.sum())) grown.add(point);
      }
      seen_frames_[track] = grown.count() - spread.count();
      spread = grown;
      checkpoint.spend(3 * frames());
    }
    if (spread.count() == 0) return;
    if (spread.max_distance() > outlier_check_scales * spread.scale())
      spread = robust_spread(*this, checkpoint);
    centre_ = spread.centre();
    scale_ = spread.scale();
    unit_ = 1 / scale_;
  });
}

IndexList Scene::usable_tracks() const {
  IndexList usable;
  for (Index track = 0; track < size(); ++track) {
    if (seen_frames(track) >= frames_to_embed) usable.push_back(track);
  }
  require(!usable.empty(), "no track is seen in two frames or more");
  return usable;
}

IndexList Scene::frames_that_see(const IndexList& tracks) const {
  IndexList found;
  for (Index frame = 0; frame < frames(); ++frame) {
    if (std::any_of(tracks.begin(), tracks.end(), [&](Index track) { return seen(track, frame); }))
      found.push_back(frame);
  }
  return found;
}

void Scene::check_labels(const Eigen::Ref<const Indices>& labels) const {
  require(labels.size() == size() && labels.minCoeff() >= -1 && labels.maxCoeff() < size(),
          "labels must hold one for each of the ", size(), " tracks, from -1 to below that count");
}

void Scene::read(const Eigen::Map<const Track>& pixels, Track& into) const {
  into =
      ((pixels.rowwise() - centre_) * unit_).cwiseMin(max_scene_units).cwiseMax(-max_scene_units);
  for (Index frame = 0; frame < frames(); ++frame) {
    if (std::isnan(pixels.row(frame).sum()))
      into.row(frame).setConstant(std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace trajkit::motion
