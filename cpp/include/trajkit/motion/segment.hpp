#pragma once

#include <cstdint>
#include <optional>

#include "trajkit/execution.hpp"
#include "trajkit/motion/model.hpp"
#include "trajkit/motion/tracks.hpp"

namespace trajkit::motion {

enum class Method : std::uint8_t {
  /// Two-frame geometry, with the scene network deciding what belongs together.
  hybrid,
  /// The same geometry with a spectral cut, and nothing learned. It rejects no track.
  geometry,
  /// Ward's method on the embedding. It rejects no track, and its confidence is NaN.
  embedding
};

struct SegmentOptions {
  /// With the background, and at most 100. It is estimated if not given.
  std::optional<Index> n_motions;
  /// Picks the samples. The same seed gives the same result at any thread count, and in any order
  /// of the tracks.
  std::uint64_t seed = 0;
  Method method = Method::hybrid;
  Model model = Model::shipped();
};

struct Segmentation {
  /// 0 for the background, and then from the largest motion down. -1 for a track that fits none, or
  /// that cannot be tested: one that is seen in fewer than two frames, or only when no grouped
  /// track is.
  Indices labels;
  /// The probability of each label, -1 too. 0 for an untested track.
  Vector confidence;
};

/// Groups the tracks by rigid motion. Two frames are enough. It groups up to 1,200 tracks and
/// assigns the others to those, so time is linear in the input. It holds one copy of the tracks.
/// A clip that is much longer than its tracks last is segmented in overlapping windows.
Segmentation segment(const Tracks& tracks, const SegmentOptions& options = {},
                     const Execution& execution = {});

/// The labels of `Method::embedding`. With no `n_motions`, it takes the count of `Method::hybrid`.
Indices segment(const Tracks& tracks, std::optional<Index> n_motions, const Model& model,
                const Execution& execution = {});

}  // namespace trajkit::motion
