#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "core/index_list.hpp"
#include "trajkit/execution.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

/// One track, with a row for each frame.
using Track = Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor>;

/// With fewer seen frames a track has no motion, and with fewer than three it fits any subspace.
inline constexpr Index frames_to_embed = 2;
inline constexpr Index frames_to_fit = 3;

/// Row by row, which is several times faster than Eigen's own indexing.
template <class Rows>
Rows rows_of(const Eigen::Ref<const Rows>& all, const std::vector<Index>& chosen) {
  Rows rows(chosen.size(), all.cols());
  for (Index i = 0; i < rows.rows(); ++i) rows.row(i) = all.row(chosen[i]);
  return rows;
}

/// A copy of the tracks with NaN for each placeholder, or nothing if they hold none.
///
/// A placeholder, such as (0, 0) or (-9999, -9999), stands for an unseen point. It is told from a
/// position by how tracks get there: they jump to exactly that value and back, or are padded with
/// it throughout. Tracks with none cost one comparison for each coordinate.
std::optional<Matrix> mask_placeholders(const Tracks& tracks, const Execution& execution);

/// The root mean square step from frame to frame over that from track to track, in a few of each.
/// It is large if frames and tracks have been swapped, and NaN if too little is seen to tell.
double step_ratio(const Tracks& tracks);

/// Checked tracks, with their one shift and scale. In scene units, the seen positions have a mean
/// of 0 and a root mean square distance of 1 from it. Outliers are left out of both.
class Scene {
 public:
  /// Views `tracks`, which must outlive it. Placeholders in them count as unseen.
  Scene(const Tracks& tracks, Index min_frames, const Execution& execution);
  Scene(const Scene&) = delete;
  Scene& operator=(const Scene&) = delete;

  [[nodiscard]] const Tracks& tracks() const { return tracks_; }
  [[nodiscard]] Index size() const { return tracks_.rows(); }
  [[nodiscard]] Index frames() const { return tracks_.cols() / 2; }
  [[nodiscard]] double scale() const { return scale_; }
  [[nodiscard]] Index seen_frames(Index track) const { return seen_frames_[track]; }

  /// Those that are seen in two frames or more. It throws if there are none.
  [[nodiscard]] IndexList usable_tracks() const;

  /// The frames in which any of the tracks is seen.
  [[nodiscard]] IndexList frames_that_see(const IndexList& tracks) const;

  /// Whether the track has gaps, and enough seen frames to fill them from.
  [[nodiscard]] bool can_fill(Index track) const {
    return seen_frames(track) >= frames_to_fit && seen_frames(track) < frames();
  }

  [[nodiscard]] bool has_gaps_to_fill() const {
    return (seen_frames_.array() >= frames_to_fit && seen_frames_.array() < frames()).any();
  }

  [[nodiscard]] Eigen::Map<const Track> pixels(Index track) const {
    return {tracks_.row(track).data(), frames(), 2};
  }

  [[nodiscard]] bool seen(Index track, Index frame) const {
    return !std::isnan(tracks_(track, 2 * frame) + tracks_(track, (2 * frame) + 1));
  }

  /// Throws unless there is one for each track, from -1 to below their count.
  void check_labels(const Eigen::Ref<const Indices>& labels) const;

  /// A track in scene units, with both coordinates NaN where it is unseen.
  void read(const Eigen::Map<const Track>& pixels, Track& into) const;

  [[nodiscard]] Eigen::RowVector2d to_units(const Eigen::RowVector2d& point) const {
    return (point - centre_) * unit_;
  }

  [[nodiscard]] double to_pixels(double value, Index axis) const {
    return (value * scale_) + centre_[axis];
  }

 private:
  std::optional<Matrix> masked_;  // a copy, only if there are placeholders
  Tracks tracks_;
  Indices seen_frames_;
  Eigen::RowVector2d centre_ = Eigen::RowVector2d::Zero();
  double scale_ = 1, unit_ = 1;  // the second is 1 over the first
};

}  // namespace trajkit::motion
