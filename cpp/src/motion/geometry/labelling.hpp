#pragma once

#include <functional>
#include <vector>

#include "motion/geometry/survey.hpp"
#include "trajkit/motion/segment.hpp"

namespace trajkit::motion {

/// The motions of a sample.
struct Grouping {
  std::vector<Members> pieces;
  Indices motions;  ///< of each piece, from 0

  /// The tracks of each motion.
  [[nodiscard]] std::vector<Members> groups() const;
};

/// A row for each track, with a logit for each motion against none. All are -∞ if the frame pairs
/// of the batch say nothing about the track. Several threads may call it at once.
using Labeller = std::function<FloatMatrix(const Batch&)>;

/// Gives each of the `usable` tracks its likeliest label, a block at a time. For tracks that the
/// survey's frame pairs missed, it surveys the same sample in others. With `keep_all`, a motion
/// that would be left empty keeps its tracks of the sample.
Segmentation label_tracks(const Survey& survey, const Grouping& grouping, const Members& usable,
                          bool keep_all, const std::function<Labeller(const Survey&)>& labeller_for,
                          Random& random, const Execution& execution);

}  // namespace trajkit::motion
