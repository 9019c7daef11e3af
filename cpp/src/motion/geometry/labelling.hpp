#pragma once

#include <functional>
#include <vector>

#include "motion/geometry/preferences.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// The motions of a sample.
struct Grouping {
  std::vector<IndexList> pieces;
  Indices motions;  ///< of each piece, from 0, or -1

  /// The tracks of each motion.
  [[nodiscard]] std::vector<IndexList> groups() const;
};

/// A row for each track, with a logit for each motion against none. All are -∞ if the frame pairs
/// of the batch say nothing about the track. Several threads may call it at once.
using Labeller = std::function<FloatMatrix(const TrackBatch&)>;

/// Gives each of the `usable` tracks its likeliest label, a block at a time. For tracks that no
/// frame pair of the analysis sees, it analyses the same sample in other pairs. With `keep_all`, a
/// motion that would be left empty keeps its tracks of the sample.
Segmentation label_tracks(const PreferenceAnalysis& analysis, const Grouping& grouping,
                          const IndexList& usable, bool keep_all,
                          const std::function<Labeller(const PreferenceAnalysis&)>& labeller_for,
                          Random& random, const Execution& execution);

}  // namespace trajkit::motion
