#pragma once

#include <deque>

#include "motion/linker.hpp"
#include "motion/scene.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// Some frames of a clip, with the tracks that they see.
struct Window {
  Index first_frame;
  Indices ids;  ///< rising
  Matrix tracks;
  Segmentation found;
};

/// Segments a stream of frames in windows that overlap by half, of which each labels its middle.
/// None spans a cut, where nearly all tracks end. The last of a shot is up to half as long again.
class WindowSegmenter {
 public:
  WindowSegmenter(Index length, SegmentOptions options)
      : length_(length), options_(std::move(options)), linker_(options_.n_motions) {}

  /// Takes the tracks of the next frame by rising id, with a row of `points` for each.
  std::optional<Window> push(Indices ids, Track points, const Execution& execution);

  /// The frames that are left.
  Window finish(const Execution& execution);

 private:
  struct Frame {
    Indices ids;
    Track points;
  };

  /// Segments the first `count` frames that are held, and labels them up to the frame `stop`.
  Window label(Index count, Index stop, const Execution& execution);

  Index length_;
  SegmentOptions options_;
  Linker linker_;
  std::deque<Frame> held_;
  Index start_ = 0, done_ = 0;  // the first frame that is held, and the first with no label
};

/// Nothing if the clip is short enough for its tracks to be segmented at once. Otherwise each track
/// gets the label that it had longest, and frames with another count as a confidence of 0.
std::optional<Segmentation> segment_in_windows(const Scene& scene, const IndexList& usable,
                                               const SegmentOptions& options,
                                               const Execution& execution);

}  // namespace trajkit::motion
